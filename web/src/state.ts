/** Everything that the user has chosen. It lives in the URL, so a link shows the same view. */
export const DEFAULTS = {
  view: "both",
  order: "heaviest",
  invert: false,
  /** Draw a function that calls itself once. */
  fold: false,
  /** In a graph taller than the screen, let frames that hardly fork share a box. */
  compact: true,
  event: "",
  /** A PID, or empty for all. */
  process: "",
  thread: "",
  /** Microseconds; -1 is no bound. */
  from: -1,
  to: -1,
  /** In a live view, show only this many of the latest seconds; 0 is all. */
  latest: 0,
  search: "",
  /** Keep only the stacks that the search matches. */
  filter: false,
  truncated: false,
  /** Functions, by Model.keyOf: the one to merge at the root, and those whose stacks are hidden. */
  root: "",
  hide: [] as string[],
  selected: "",
  /** A node, by Tree.addressOf. */
  zoom: "",
  sort: "self",
  ascending: false,
  theme: "",
};

export type State = typeof DEFAULTS;
export type Change = (change: Partial<State>) => void;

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
  return Object.fromEntries(entries) as State;
}

export function writeState(state: State): string {
  const parameters = new URLSearchParams();
  for (const key of Object.keys(DEFAULTS) as (keyof State)[]) {
    if (state[key] === DEFAULTS[key]) continue;
    for (const value of [state[key]].flat()) parameters.append(key, String(value));
  }
  return `#${parameters.toString()}`;
}
