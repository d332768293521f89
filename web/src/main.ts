import { showControls, wireControls } from "./controls";
import { showDetails } from "./details";
import { part } from "./dom";
import { Flame } from "./flame";
import { wireKeys } from "./keys";
import { Model } from "./model";
import { Scene } from "./scene";
import { fetchUpdate, follow, showLinks } from "./server";
import { readState, writeState, type Change, type State } from "./state";
import { Table } from "./table";
import { Timeline } from "./timeline";
import { Reader } from "./wire";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = (state: State): boolean =>
  state.theme ? state.theme === "dark" : prefersDark.matches;

function stage(model: Model, state: State, last: Scene | null): Scene {
  document.documentElement.dataset.theme = isDark(state) ? "dark" : "light";
  document.body.dataset.view = state.view;
  return new Scene(model, state, isDark(state), last);
}

/** Wires the views to one state. Returns the function that shows a model that has grown. */
function start(first: Model): (model: Model) => void {
  let scene = stage(first, readState(location.hash), null);
  let saving = 0;
  const state = (): State => scene.state;
  const change: Change = (effect) => {
    show(stage(scene.model, { ...state(), ...effect }, scene));
    // Browsers refuse a burst of changes to the address, as from a drag.
    clearTimeout(saving);
    saving = setTimeout(() => history.replaceState(null, "", writeState(state())), 100);
  };
  const flame = new Flame(scene, change);
  const timeline = new Timeline(scene, change);
  const table = new Table(scene, change);

  function show(next: Scene): void {
    scene = next;
    showControls(scene, change);
    timeline.update(scene);
    flame.update(scene);
    if (state().view === "flame") return;
    table.update(scene);
    showDetails(scene, table.current, change);
  }

  wireControls(change, state);
  wireKeys(flame, table, change, state);
  wireDivider();
  part("theme").onclick = () => change({ theme: isDark(state()) ? "light" : "dark" });
  prefersDark.onchange = () => change({});
  window.onhashchange = () => change(readState(location.hash));
  show(scene);
  return (model) =>
    show(stage(model, model === scene.model ? state() : { ...state(), zoom: "" }, null));
}

function wireDivider(): void {
  const divider = part("divider");
  divider.onpointerdown = (event) => divider.setPointerCapture(event.pointerId);
  divider.onpointermove = (event) => {
    if (!divider.hasPointerCapture(event.pointerId)) return;
    const share = Math.max(8, Math.min(75, 100 - (100 * event.clientY) / innerHeight));
    document.body.style.setProperty("--lower", `${share}vh`);
  };
}

function readEmbedded(base64: string): Promise<Reader> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return Reader.unpack(new Blob([bytes]));
}

async function main(): Promise<void> {
  const data = part("data").textContent.trim();
  const reader = await (data ? readEmbedded(data) : fetchUpdate(null));
  const model = new Model(reader.header);
  model.add(reader);
  const show = start(model);
  part("loading").hidden = true;
  if (data) return;
  showLinks();
  if (model.header.mode !== "served") await follow(model, show);
}

main().catch((error: unknown) => {
  part("loading").hidden = false;
  part("loading").textContent = `Can't show the profile: ${String(error)}`;
});
