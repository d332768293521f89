// What the page does when `unspool serve` is behind it. Its addresses are relative to the page's,
// which holds the token.

import { byId, part } from "./dom";
import { Model } from "./model";
import { Reader } from "./wire";

const POLL_MS = 1000;
const PERFETTO = "https://ui.perfetto.dev";

async function get(address: string): Promise<Response> {
  const response = await fetch(address, { cache: "no-store" });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response;
}

/** What the server has that `model` lacks. */
export async function fetchUpdate(model: Model | null): Promise<Reader> {
  const query = Object.entries(model?.cursor() ?? {}).map(([key, count]) => `${key}=${count}`);
  return Reader.unpack(await (await get(`data?${query.join("&")}`)).blob());
}

/** Calls `show` whenever a live profile has grown, until it ends. */
export async function follow(model: Model, show: (model: Model) => void): Promise<void> {
  const pause = byId("pause", HTMLButtonElement);
  const status = part("status");
  let paused = false;
  const isPaused = (): boolean => paused;
  const say = (text: string): void => {
    status.textContent = status.className = text;
  };
  pause.onclick = () => {
    paused = !paused;
    pause.textContent = paused ? "Resume" : "Pause";
    say(paused ? "paused" : "live");
  };
  part("live").hidden = false;
  say("live");
  while (model.header.mode === "live") {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (isPaused() || document.hidden) continue;
    try {
      const update = await fetchUpdate(model);
      if (isPaused()) continue;
      // The server starts its tables afresh when it drops old samples.
      if (update.header.generation !== model.header.generation) model = new Model(update.header);
      model.add(update);
      show(model);
      say("live");
    } catch {
      say("disconnected");
    }
  }
  pause.hidden = true;
  say("ended");
}

/** Perfetto's page may not fetch from other hosts, so it is handed the trace once it answers. */
async function openInPerfetto(): Promise<void> {
  const viewer = window.open(PERFETTO);
  if (!viewer) return;
  const buffer = await (await get("profile.pftrace")).arrayBuffer();
  const timer = setInterval(() => {
    if (viewer.closed) clearInterval(timer);
    else viewer.postMessage("PING", PERFETTO);
  }, 100);
  const onMessage = (event: MessageEvent): void => {
    if (event.source !== viewer || event.data !== "PONG") return;
    clearInterval(timer);
    removeEventListener("message", onMessage);
    viewer.postMessage({ perfetto: { buffer, title: document.title } }, PERFETTO);
  };
  addEventListener("message", onMessage);
}

export function showLinks(): void {
  const firefox = encodeURIComponent(new URL("profile.firefox.json", location.href).href);
  byId("firefox", HTMLAnchorElement).href = `https://profiler.firefox.com/from-url/${firefox}`;
  part("perfetto").onclick = () => void openInPerfetto();
  part("links").hidden = false;
}
