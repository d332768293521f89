import type { Annotation } from "./annotation";
import type { Details } from "./details";
import { byId, isShown, part } from "./dom";
import type { Flame } from "./flame";
import type { Direction } from "./flame_layout";
import type { Scene } from "./scene";
import { ALL_TIME, NO_ZOOM, showsGraph, type Change } from "./state";
import type { Table } from "./table";
import type { Timeline } from "./timeline";

export interface Panes {
  timeline: Timeline;
  flame: Flame;
  table: Table;
  details: Details;
  annotation: Annotation;
}

type Actions = Partial<Record<string, () => void>>;

const ROWS_IN_A_PAGE = 10;
const MAGNIFICATION = 1.5;

/** Each of these keys presses the button that its selector finds, if that is on the screen. */
const BUTTONS = {
  f: "#filter",
  i: "#invert",
  r: "#fold",
  c: "#compact",
  o: "#own",
  s: "#shares",
  w: "#threads",
  n: "#next",
  N: "#previous",
  e: "#export",
  p: "#pause",
  t: "#theme",
  "1": "#view [value=both]",
  "2": "#view [value=flame]",
  "3": "#view [value=table]",
  "4": "#view [value=code]",
  "?": "#show-help",
};

const DIRECTIONS: Partial<Record<string, Direction>> = {
  ArrowLeft: "left",
  ArrowDown: "down",
  ArrowUp: "up",
  ArrowRight: "right",
  h: "left",
  j: "down",
  k: "up",
  l: "right",
};

/** The pane that moves go to: the one with the focus, or else the first of the two large ones. */
function activePane(): HTMLElement {
  const focused = document.activeElement?.closest<HTMLElement>(".pane");
  return focused ?? part(isShown(part("flame")) ? "flame" : "functions");
}

function move(panes: Panes, direction: Direction): void {
  const { timeline, flame, table, details, annotation } = panes;
  const pane = activePane();
  const step = direction === "up" || direction === "left" ? -1 : 1;
  if (pane.id === "details") {
    details.moveFocus(step);
    return;
  }
  pane.focus();
  if (pane.id === "flame") flame.moveCursor(direction);
  else if (pane.id === "code") annotation.move(step, direction === "left" || direction === "right");
  else if (pane.id === "timeline") timeline.moveRange(direction);
  else if (direction === "up" || direction === "down") table.moveSelection(step);
}

/** The keys that mean something in one pane only. */
function paneActions({ flame, table, details, annotation }: Panes): Actions {
  const byPane: Partial<Record<string, Actions>> = {
    flame: {
      Enter: () => flame.zoomToCursor(),
      Backspace: () => flame.zoomOut(),
      "+": () => flame.magnify(MAGNIFICATION),
      "-": () => flame.magnify(1 / MAGNIFICATION),
    },
    code: { Enter: () => annotation.followJump() },
    functions: {
      Enter: () => details.moveFocus(1),
      PageUp: () => table.moveSelection(-ROWS_IN_A_PAGE),
      PageDown: () => table.moveSelection(ROWS_IN_A_PAGE),
      Home: () => table.moveSelection(-Infinity),
      End: () => table.moveSelection(Infinity),
    },
  };
  return byPane[activePane().id] ?? {};
}

/** Esc takes back one kind of choice at a time. It skips those that can't be seen. */
function retreat({ state, zoom, freeZoom, selected }: Scene, change: Change): void {
  const unzoomed = { ...NO_ZOOM, selected: "" };
  const unpicked = { process: "", thread: "", value: "" };
  const unfiltered = { ...ALL_TIME, ...unpicked, root: "", hide: [], truncated: false };
  const isZoomed = showsGraph(state) && (zoom.parent ?? freeZoom) !== null;
  if (state.search) change({ search: "" });
  else if (isShown(part("wait"))) change({ wait: "" });
  else if (isZoomed || selected >= 0) change(unzoomed);
  else change({ ...unzoomed, ...unfiltered });
}

function press(selector: string): void {
  const button = document.querySelector<HTMLElement>(selector);
  if (button && isShown(button)) button.click();
}

/** Whether the element with the focus has a use of its own for the key. */
function isNative({ key, target }: KeyboardEvent): boolean {
  if (target instanceof HTMLSelectElement) return key.length > 1 && key !== "Escape";
  return key === "Enter" && target instanceof Element && target.matches("button, a");
}

/** The keyboard. page.html lists these keys in its help. */
export function wireKeys(panes: Panes, change: Change, scene: () => Scene): void {
  const search = byId("search", HTMLInputElement);
  const everywhere: Actions = {
    ...Object.fromEntries(
      Object.entries(BUTTONS).map(([key, button]) => [key, () => press(button)]),
    ),
    Escape: () => retreat(scene(), change),
    "/": () => {
      search.focus();
      search.select();
    },
  };
  addEventListener("keydown", (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (document.querySelector("dialog[open]") || isNative(event)) return;
    if (event.target === search) {
      if (event.isComposing || (key !== "Enter" && key !== "Escape")) return;
      if (key === "Escape") change({ search: "" });
      activePane().focus();
      return;
    }
    const direction = DIRECTIONS[key];
    const action = paneActions(panes)[key] ?? everywhere[key];
    if (!direction && !action) return;
    event.preventDefault();
    if (direction) move(panes, direction);
    // A key that is held down would flood the browser's history with steps.
    else if (!event.repeat || key.startsWith("Page")) action?.();
  });
}
