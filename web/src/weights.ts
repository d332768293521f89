import { funcOfFrame, type Func } from "./code";
import type { Paths } from "./paths";

/** By path: 1 if it passes some test, and otherwise 0. */
export type Mask = Uint8Array;

/** For each function, whether it passes; and for each path, whether it holds one that does. */
export class Marks {
  readonly funcs: Uint8Array;
  readonly paths: Mask;

  constructor({ code, sites, starts, count }: Paths, test: (func: Func, id: number) => boolean) {
    this.funcs = Uint8Array.from(code.funcs, (func, id) => Number(test(func, id)));
    this.paths = new Uint8Array(count);
    const marked = Uint8Array.from(code.frameOfSite, (frame) => this.funcs[funcOfFrame(frame)]);
    const { items } = sites;
    for (let path = 0; path < count; path++) {
      const end = starts[path + 1];
      let at = starts[path];
      while (at < end && !marked[items[at]]) at++;
      this.paths[path] = Number(at < end);
    }
  }
}

/** The weight of each path. */
export class Weights {
  readonly total: number;

  constructor(readonly ofPath: Float64Array) {
    this.total = ofPath.reduce((sum, weight) => sum + weight, 0);
  }

  /** The weights of only those paths that pass every mask. */
  within(...masks: Mask[]): Weights {
    if (masks.length === 0) return this;
    const kept = this.ofPath.slice();
    for (const mask of masks)
      for (let path = 0; path < kept.length; path++) kept[path] *= mask[path];
    return new Weights(kept);
  }
}
