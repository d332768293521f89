// The buttons and fields above the graph.

import { byId, part } from "./dom";
import type { Scene } from "./scene";
import { ALL_TIME, NO_ZOOM, type Change, type State } from "./state";

/** Each is a button and a part of the state. The first three change which boxes there are. */
const RESHAPING_TOGGLES = ["invert", "fold", "own"] as const;
const TOGGLES = [...RESHAPING_TOGGLES, "compact", "filter", "shares", "threads"] as const;

function choices(key: "view" | "order"): HTMLButtonElement[] {
  return [...part(key).querySelectorAll("button")];
}

export function wireControls(change: Change, state: () => State): void {
  for (const button of choices("view")) button.onclick = () => change({ view: button.value });
  for (const button of choices("order")) {
    button.onclick = () => {
      // A box in time order is one run of calls, which the other orders have no box for.
      const keepsZoom = (state().order === "time") === (button.value === "time");
      change({ ...(keepsZoom ? { span: "" } : NO_ZOOM), order: button.value });
    };
  }
  for (const key of TOGGLES) {
    const reshapes = RESHAPING_TOGGLES.some((other) => other === key);
    part(key).onclick = () => change({ ...(reshapes && NO_ZOOM), [key]: !state()[key] });
  }
  const onSelect = (id: string, effect: (value: string) => Partial<State>): void => {
    const select = byId(id, HTMLSelectElement);
    select.onchange = () => change(effect(select.value));
  };
  onSelect("event", (event) => ({ event }));
  onSelect("process", (process) => ({ process, thread: "" }));
  onSelect("thread", (thread) => ({ thread }));
  onSelect("label", (label) => ({ label, value: "" }));
  onSelect("value", (value) => ({ value }));
  onSelect("latest", (seconds) => ({ ...ALL_TIME, latest: Number(seconds) }));

  const search = byId("search", HTMLInputElement);
  let typing = Symbol("typing");
  search.onfocus = () => (typing = Symbol("typing"));
  search.oninput = () => change({ search: search.value }, typing);
  const badge = part("quality");
  badge.onclick = () => {
    if (badge.ariaDisabled !== "true") change({ ...NO_ZOOM, truncated: !state().truncated });
  };
}

export function showControls({ model, state, selection }: Scene): void {
  for (const key of ["view", "order"] as const) {
    for (const button of choices(key)) button.ariaPressed = String(button.value === state[key]);
  }
  for (const key of TOGGLES) part(key).ariaPressed = String(state[key]);
  const { comparison, events, mode } = model.header;
  part("show-code").hidden = comparison !== undefined;
  part("time-order").hidden = !model.hasTimes;
  part("own").hidden = !state.own && !model.code.sites.some((site) => site.isSystem);
  part("shares").hidden = !comparison || comparison.per === "share";
  part("empty").hidden = !selection.isEmpty;

  const latest = byId("latest", HTMLSelectElement);
  latest.hidden = !["live", "ended"].includes(mode) || events[selection.event].isSnapshot;
  const search = byId("search", HTMLInputElement);
  // Setting a field to the value that it has would still move its caret, or shut its list.
  if (search.value !== state.search) search.value = state.search;
  if (Number(latest.value) !== state.latest) latest.value = String(state.latest);
}

/** Wires the bar that shares the height between the graph and the tables. */
export function wireDivider(): void {
  const divider = part("divider");
  const moveTo = (y: number): void => {
    const share = Math.max(8, Math.min(75, 100 - (100 * y) / innerHeight));
    document.body.style.setProperty("--lower", `${share}vh`);
  };
  divider.onpointerdown = (event) => divider.setPointerCapture(event.pointerId);
  divider.onpointermove = (event) => {
    if (divider.hasPointerCapture(event.pointerId)) moveTo(event.clientY);
  };
  divider.onkeydown = (event) => {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    moveTo(divider.getBoundingClientRect().bottom + (event.key === "ArrowUp" ? -40 : 40));
  };
}
