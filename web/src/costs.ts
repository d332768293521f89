import { funcOfFrame } from "./code";
import { STATES, type Paths } from "./paths";
import type { Weights } from "./weights";

/** A total counts each stack once, however it recurses. */
export type Measure = "self" | "total";
export const MEASURES: Measure[] = ["self", "total"];
export const MEASURE_NAMES = { self: "Self", total: "Total" };

/** What each function costs. */
export class Costs {
  readonly self: Float64Array;
  readonly total: Float64Array;
  /** The weight of the stacks that pass through each site. */
  readonly ofSite: Float64Array;
  private stateCosts: Costs[] | undefined;
  private busiestLines: Int32Array | undefined;

  /** With `onlyState`, an index into STATES, the stacks in other states are left out. */
  constructor(
    private readonly paths: Paths,
    private readonly weights: Weights,
    onlyState?: number,
  ) {
    const { code, starts, charged, states } = paths;
    const self = (this.self = new Float64Array(code.funcs.length));
    const total = (this.total = new Float64Array(code.funcs.length));
    const ofSite = (this.ofSite = new Float64Array(code.sites.length));
    const lastSeenIn = new Int32Array(code.funcs.length).fill(-1);
    const funcs = Int32Array.from(code.frameOfSite, funcOfFrame);
    const sites = paths.sites.items;
    for (let path = 0; path < weights.ofPath.length; path++) {
      const weight = weights.ofPath[path];
      if (weight === 0 || charged[path] < 0) continue;
      if (onlyState !== undefined && states[path] !== onlyState) continue;
      self[funcs[sites[charged[path]]]] += weight;
      for (let at = starts[path], end = starts[path + 1]; at < end; at++) {
        const func = funcs[sites[at]];
        ofSite[sites[at]] += weight;
        if (lastSeenIn[func] !== path) total[func] += weight;
        lastSeenIn[func] = path;
      }
    }
  }

  /** A function's cost in each of STATES. */
  byState(func: number, measure: Measure): number[] {
    this.stateCosts ??= STATES.map((_, state) => new Costs(this.paths, this.weights, state));
    return this.stateCosts.map((costs) => costs[measure][func]);
  }

  /** The line in a function's own file that the most weight passes through, or 0. */
  busiestLine(func: number): number {
    return (this.busiestLines ??= this.findBusiestLines())[func];
  }

  private findBusiestLines(): Int32Array {
    const { funcs, sites } = this.paths.code;
    const lines = new Int32Array(this.self.length);
    const most = new Float64Array(this.self.length);
    this.ofSite.forEach((weight, site) => {
      const { frame, file, line } = sites[site];
      const func = funcOfFrame(frame);
      if (line === 0 || file !== funcs[func].file || weight <= most[func]) return;
      most[func] = weight;
      lines[func] = line;
    });
    return lines;
  }
}
