import { funcOfFrame } from "./code";
import type { Paths } from "./paths";
import type { Weights } from "./weights";

/** Sums by key, counting each path once for a key. */
export class Tally<Key> {
  private readonly entries = new Map<Key, { sum: number; lastPath: number }>();

  add(key: Key, path: number, weight: number): void {
    const entry = this.entries.get(key);
    if (!entry) {
      this.entries.set(key, { sum: weight, lastPath: path });
    } else if (entry.lastPath !== path) {
      entry.sum += weight;
      entry.lastPath = path;
    }
  }

  get(key: Key): number {
    return this.entries.get(key)?.sum ?? 0;
  }

  keys(): Key[] {
    return [...this.entries.keys()];
  }
}

/** How one function's total divides: by caller, by callee, and by "file:line". */
export class Neighbours {
  readonly callers = new Tally<number>();
  readonly callees = new Tally<number>();
  readonly lines = new Tally<string>();
  /** The part of each line's cost that is the function's self cost. */
  readonly selfLines = new Tally<string>();

  constructor({ code, sites, starts, charged }: Paths, weights: Weights, func: number) {
    const funcs = Int32Array.from(code.frameOfSite, funcOfFrame);
    const places = code.sites.map(({ file, line }, site) =>
      funcs[site] === func && line ? `${file}:${line}` : "",
    );
    const { items } = sites;
    for (let path = 0; path < weights.ofPath.length; path++) {
      const weight = weights.ofPath[path];
      if (weight === 0) continue;
      const start = starts[path];
      const end = starts[path + 1];
      for (let at = start; at < end; at++) {
        if (funcs[items[at]] !== func) continue;
        if (at > start) this.callers.add(funcs[items[at - 1]], path, weight);
        if (at + 1 < end) this.callees.add(funcs[items[at + 1]], path, weight);
        const place = places[items[at]];
        if (place) this.lines.add(place, path, weight);
        if (place && at === charged[path]) this.selfLines.add(place, path, weight);
      }
    }
  }
}
