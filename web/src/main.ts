import { part } from "./dom";
import { Model } from "./model";
import { Page } from "./page";
import { fetchUpdate, Follower } from "./server";
import { Reader } from "./wire";

function readEmbedded(base64: string): Promise<Reader> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return Reader.unpack(new Blob([bytes]));
}

async function main(): Promise<void> {
  const data = part("data").textContent.trim();
  const reader = await (data ? readEmbedded(data) : fetchUpdate({}));
  const model = new Model(reader.header);
  model.add(reader);
  // The notice goes first, so that the views are laid out at the size that they will keep.
  part("loading").hidden = true;
  const page = new Page(model);
  if (!data) await new Follower(model, (grown) => page.showModel(grown)).run();
}

main().catch((error: unknown) => {
  part("loading").hidden = false;
  part("loading").textContent = `Can't show the profile: ${String(error)}`;
});
