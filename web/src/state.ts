/** Everything that the user has chosen. It lives in the URL, so a link shows the same view. */
export const DEFAULTS = {
  view: "both",
  order: "heaviest",
  invert: false,
  /** Draw a function that calls itself once. */
  fold: false,
  /** In a graph taller than the screen, let frames that hardly fork share a box. */
  compact: true,
  /** Give the cost of system code to its callers. */
  own: false,
  /** In a comparison, show each side as percentages of its whole. */
  shares: false,
  /** Show a track for each thread, if there are waits. */
  threads: true,
  /** The sample that is chosen on those tracks, by TrackRows.keyOf. */
  wait: "",
  event: "",
  /** A PID, or empty for all. */
  process: "",
  thread: "",
  /** A label's key, and the value that samples must have for it; an empty value is any. */
  label: "",
  value: "",
  /** Microseconds; -1 is no bound. */
  from: -1,
  to: -1,
  /** In a live view, show only this many of the latest seconds; 0 is all. */
  latest: 0,
  search: "",
  /** Keep only the stacks that the search matches. */
  filter: false,
  truncated: false,
  /** Functions, by Func.key: the one to merge at the root, and those whose stacks are hidden. */
  root: "",
  hide: [] as string[],
  selected: "",
  /** The box that fills the graph's width, and any free zoom from there. See addresses.ts. */
  zoom: "",
  span: "",
  sort: "self",
  ascending: false,
  theme: "",
};

export type State = typeof DEFAULTS;

/**
 * Each change is a step that Back undoes, except that those in a row with the same `gesture`, such
 * as the letters of a search or the moves of a drag, are one step together.
 */
export type Change = (effect: Partial<State>, gesture?: symbol) => void;

export const showsGraph = ({ view }: State): boolean => view !== "table" && view !== "code";

export const NO_ZOOM = { zoom: "", span: "" };
export const ALL_TIME = { from: -1, to: -1, latest: 0 };

/** A filter goes off with its search, or it would wait unseen for the next one. */
export function changed(state: State, effect: Partial<State>): State {
  const next = { ...state, ...effect };
  return { ...next, filter: next.filter && next.search !== "" };
}

export function readState(hash: string): State {
  const parameters = new URLSearchParams(hash.slice(1));
  const entries = Object.entries(DEFAULTS).map(([key, fallback]) => {
    const text = parameters.get(key);
    if (text === null) return [key, fallback];
    if (Array.isArray(fallback)) return [key, parameters.getAll(key)];
    if (typeof fallback === "number")
      return [key, isFinite(Number(text)) ? Number(text) : fallback];
    return [key, typeof fallback === "boolean" ? text === "true" : text];
  });
  return changed(DEFAULTS, Object.fromEntries(entries) as State);
}

export function writeState(state: State): string {
  const parameters = new URLSearchParams();
  for (const key of Object.keys(DEFAULTS) as (keyof State)[]) {
    if (state[key] === DEFAULTS[key]) continue;
    for (const value of [state[key]].flat()) parameters.append(key, String(value));
  }
  return `#${parameters.toString()}`;
}
