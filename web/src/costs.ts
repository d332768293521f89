import { funcOfFrame, type Kind, type Model } from "./model";
import type { Weights } from "./selection";

/** By function. A total counts each stack once, however it recurses. */
export interface Costs {
  self: Float64Array;
  total: Float64Array;
}

/** Every wait ends in the scheduler and a marker: it is the cost of the last frame before those. */
function chargedPosition({ funcs, sites, pathSites, pathStarts }: Model, path: number): number {
  const kindAt = (at: number): Kind => funcs[sites[pathSites.items[at]].func].kind;
  const last = pathStarts[path + 1] - 1;
  if (kindAt(last) !== "marker") return last;
  for (let at = last; at >= pathStarts[path]; at--) {
    if (["native", "jit", "interpreted"].includes(kindAt(at))) return at;
  }
  return last;
}

export function costsOf(model: Model, weights: Weights): Costs {
  const self = new Float64Array(model.funcs.length);
  const total = new Float64Array(model.funcs.length);
  const lastSeenIn = new Int32Array(model.funcs.length).fill(-1);
  const funcs = Int32Array.from(model.frameOfSite, funcOfFrame);
  const sites = model.pathSites.items;
  for (let path = 0; path < weights.ofPath.length; path++) {
    const weight = weights.ofPath[path];
    const end = model.pathStarts[path + 1];
    if (weight === 0 || end === model.pathStarts[path]) continue;
    self[funcs[sites[chargedPosition(model, path)]]] += weight;
    for (let at = model.pathStarts[path]; at < end; at++) {
      const func = funcs[sites[at]];
      if (lastSeenIn[func] !== path) total[func] += weight;
      lastSeenIn[func] = path;
    }
  }
  return { self, total };
}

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

/** Callers and callees by function; lines by "file:line". */
export interface Neighbours {
  callers: Tally<number>;
  callees: Tally<number>;
  lines: Tally<string>;
}

export function neighboursOf(model: Model, weights: Weights, func: number): Neighbours {
  const result: Neighbours = { callers: new Tally(), callees: new Tally(), lines: new Tally() };
  const funcs = Int32Array.from(model.frameOfSite, funcOfFrame);
  const lines = model.sites.map((site) =>
    site.func === func && site.line ? `${site.file}:${site.line}` : "",
  );
  const sites = model.pathSites.items;
  for (let path = 0; path < weights.ofPath.length; path++) {
    const weight = weights.ofPath[path];
    if (weight === 0) continue;
    const start = model.pathStarts[path];
    const end = model.pathStarts[path + 1];
    for (let at = start; at < end; at++) {
      if (funcs[sites[at]] !== func) continue;
      if (at > start) result.callers.add(funcs[sites[at - 1]], path, weight);
      if (at + 1 < end) result.callees.add(funcs[sites[at + 1]], path, weight);
      if (lines[sites[at]]) result.lines.add(lines[sites[at]], path, weight);
    }
  }
  return result;
}

/** In points: chance alone leaves a change in share smaller than this 19 times in 20. */
export function noiseOf(
  shareBefore: number,
  before: Weights,
  shareAfter: number,
  after: Weights,
): number {
  const [a, b] = [Math.max(1, before.draws), Math.max(1, after.draws)];
  const pooled = (shareBefore * a + shareAfter * b) / (a + b);
  return 1.96 * Math.sqrt(Math.max(0, pooled * (100 - pooled)) * (1 / a + 1 / b));
}
