import { funcOfFrame } from "./code";
import type { Paths } from "./paths";
import type { State } from "./state";

export const NO_FRAME = -1;

/** The order in which the graph reads a path's frames: from where, which way, and what it folds. */
export class Walk {
  private readonly step: number;
  private readonly folds: boolean;
  private readonly rootFunc: number;

  constructor(
    readonly paths: Paths,
    { invert, fold, root }: State,
  ) {
    this.step = invert ? -1 : 1;
    this.folds = fold;
    this.rootFunc = paths.code.find(root);
  }

  /** The frame at that position, or NO_FRAME if the path has ended. */
  frameAt(path: number, at: number): number {
    const { starts, sites, code } = this.paths;
    return at < starts[path] || at >= starts[path + 1]
      ? NO_FRAME
      : code.frameOfSite[sites.items[at]];
  }

  first(path: number): number {
    const { starts } = this.paths;
    let at = this.step < 0 ? starts[path + 1] - 1 : starts[path];
    if (this.rootFunc < 0) return at;
    for (let frame; (frame = this.frameAt(path, at)) !== NO_FRAME; at += this.step) {
      if (funcOfFrame(frame) === this.rootFunc) break;
    }
    return at;
  }

  after(path: number, at: number): number {
    let next = at + this.step;
    if (!this.folds) return next;
    const func = funcOfFrame(this.frameAt(path, at));
    while (func !== NO_FRAME && funcOfFrame(this.frameAt(path, next)) === func) next += this.step;
    return next;
  }

  /** The position of the path's frame at that depth, where the first frame's depth is 1. */
  atDepth(path: number, depth: number): number {
    let at = this.first(path);
    if (!this.folds) return at + this.step * (depth - 1);
    for (let above = 1; above < depth; above++) at = this.after(path, at);
    return at;
  }

  /** Whether the box for position `at` stands for position `other` too, as it may if folded. */
  covers(path: number, at: number, other: number): boolean {
    return (other - at) * this.step >= 0 && (this.after(path, at) - other) * this.step > 0;
  }
}
