import { funcOfFrame, type Model } from "./model";
import type { Marks, Selection } from "./selection";
import type { State } from "./state";

export const NO_FRAME = -1;

export interface Node {
  frame: number;
  parent: Node | null;
  depth: number;
  /** As fractions of the whole graph. */
  x: number;
  width: number;
  total: number;
  before: number;
  /** Its range of Tree.items. */
  start: number;
  end: number;
  children: Node[] | null;
  /** The last answer of Tree.markedShare. */
  marked?: { marks: Marks; share: number };
}

/**
 * The flame graph's tree. A node is a range of items, which are paths or, in time order, samples.
 * It is split into children only when they are asked for, so the cost follows what is on screen
 * rather than the size of the profile.
 */
export class Tree {
  readonly root: Node;
  readonly inTimeOrder: boolean;
  private readonly items: Int32Array;
  /** By item: where its next frame is in Model.pathSites. */
  private readonly positions: Int32Array;
  private readonly rootFuncs: boolean[];
  private readonly childOfFrame: (Node | undefined)[];

  static key(state: State): string {
    return JSON.stringify([state.order, state.invert, state.fold]);
  }

  constructor(
    private readonly model: Model,
    readonly selection: Selection,
    private readonly state: State,
  ) {
    const { weights, before, samples } = selection;
    this.inTimeOrder = state.order === "time" && !before;
    const { sampleThreads: threads, sampleTimes: times } = model;
    const size = this.inTimeOrder ? times.length : model.pathCount;
    this.items = this.inTimeOrder
      ? Int32Array.from([...samples].sort((a, b) => threads[a] - threads[b] || times[a] - times[b]))
      : Int32Array.from(weights.ofPath.keys()).filter(
          (path) => weights.ofPath[path] || before?.ofPath[path],
        );
    this.rootFuncs = state.root ? model.funcs.map((func) => model.keyOf(func) === state.root) : [];
    this.positions = new Int32Array(size);
    for (const item of this.items) this.positions[item] = this.firstPosition(this.pathOf(item));
    this.childOfFrame = new Array<Node | undefined>(2 * model.funcs.length).fill(undefined);
    this.root = newNode(NO_FRAME, null, 0);
    Object.assign(this.root, { width: 1, total: weights.total, before: before?.total ?? 0 });
    this.root.end = this.items.length;
  }

  children(node: Node): Node[] {
    if (node.children) return node.children;
    const frames = this.items.slice(node.start, node.end);
    for (let i = 0; i < frames.length; i++) frames[i] = this.takeFrame(frames[i]);
    node.children = this.inTimeOrder
      ? this.splitIntoRuns(node, frames)
      : this.splitByFrame(node, frames);
    return node.children;
  }

  /** A depth and an item: short enough for a URL, and still good when filters change. */
  addressOf(node: Node): string {
    return node.parent ? `${node.depth}.${this.items[node.start]}` : "";
  }

  /** The node at `address`, or the nearest one above it that is in this tree. */
  find(address: string): Node {
    const [depth, item] = address.split(".").map(Number);
    let node = this.root;
    if (!Number.isInteger(item) || item < 0 || item >= this.positions.length) return node;
    const index = this.items.indexOf(item);
    const path = this.pathOf(item);
    for (let at = this.firstPosition(path); node.depth < depth; at = this.after(path, at)) {
      const frame = this.frameAt(path, at);
      const child = this.children(node).find((next) =>
        this.inTimeOrder ? index >= next.start && index < next.end : next.frame === frame,
      );
      if (!child) break;
      node = child;
    }
    return node;
  }

  /** The outermost nodes that are marked, widest first. Stops looking once it has `limit`. */
  marked(marks: Marks, limit: number): Node[] {
    const found: Node[] = [];
    const pending = [this.root];
    for (let node; found.length < limit && (node = pending.pop());) {
      if (node.parent && marks.funcs[funcOfFrame(node.frame)]) {
        found.push(node);
      } else if (
        this.items.subarray(node.start, node.end).some((item) => marks.paths[this.pathOf(item)])
      ) {
        for (const child of [...this.children(node)].sort((a, b) => a.width - b.width))
          pending.push(child);
      }
    }
    return found.sort((a, b) => b.width - a.width);
  }

  /** The part of the node's weight whose stacks are marked. */
  markedShare(node: Node, marks: Marks): number {
    if (node.marked?.marks !== marks) {
      const weights = this.inTimeOrder ? this.model.sampleValues : this.selection.weights.ofPath;
      let sum = 0;
      for (let i = node.start; i < node.end; i++) {
        if (marks.paths[this.pathOf(this.items[i])]) sum += weights[this.items[i]];
      }
      node.marked = { marks, share: sum / (node.total || 1) };
    }
    return node.marked.share;
  }

  private pathOf(item: number): number {
    return this.inTimeOrder ? this.model.samplePaths[item] : item;
  }

  private frameAt(path: number, at: number): number {
    const { pathStarts, pathSites, frameOfSite } = this.model;
    return at < pathStarts[path] || at >= pathStarts[path + 1]
      ? NO_FRAME
      : frameOfSite[pathSites.items[at]];
  }

  private firstPosition(path: number): number {
    const starts = this.model.pathStarts;
    let at = this.state.invert ? starts[path + 1] - 1 : starts[path];
    if (!this.state.root) return at;
    for (let frame; (frame = this.frameAt(path, at)) !== NO_FRAME; at = this.after(path, at)) {
      if (this.rootFuncs[funcOfFrame(frame)]) break;
    }
    return at;
  }

  private after(path: number, at: number): number {
    const step = this.state.invert ? -1 : 1;
    let next = at + step;
    if (!this.state.fold) return next;
    const func = funcOfFrame(this.frameAt(path, at));
    while (func !== NO_FRAME && funcOfFrame(this.frameAt(path, next)) === func) next += step;
    return next;
  }

  private takeFrame(item: number): number {
    const path = this.pathOf(item);
    const at = this.positions[item];
    const frame = this.frameAt(path, at);
    if (frame !== NO_FRAME) this.positions[item] = this.after(path, at);
    return frame;
  }

  private splitIntoRuns(node: Node, frames: Int32Array): Node[] {
    const { sampleThreads, sampleValues } = this.model;
    const children: Node[] = [];
    let x = node.x;
    for (let i = 0; i < frames.length; i++) {
      const index = node.start + i;
      const sample = this.items[index];
      const width = sampleValues[sample] / this.root.total;
      if (frames[i] !== NO_FRAME) {
        const continues =
          frames[i - 1] === frames[i] &&
          sampleThreads[this.items[index - 1]] === sampleThreads[sample];
        if (!continues) children.push({ ...newNode(frames[i], node, index), x });
        const child = children[children.length - 1];
        child.end++;
        child.total += sampleValues[sample];
        child.width += width;
      }
      x += width;
    }
    return children;
  }

  private splitByFrame(node: Node, frames: Int32Array): Node[] {
    const { weights, before } = this.selection;
    const paths = this.items.slice(node.start, node.end);
    const children: Node[] = [];
    const ended = newNode(NO_FRAME, node, 0);
    const childOf = (frame: number): Node => {
      if (frame === NO_FRAME) return ended;
      return (this.childOfFrame[frame] ??= children[children.push(newNode(frame, node, 0)) - 1]);
    };
    // A counting sort: `end` is at first the child's number of items.
    for (let i = 0; i < paths.length; i++) {
      const child = childOf(frames[i]);
      child.end++;
      child.total += weights.ofPath[paths[i]];
      if (before) child.before += before.ofPath[paths[i]];
    }
    let start = node.start;
    for (const child of [...children, ended]) {
      child.start = start;
      start += child.end;
      child.end = child.start;
    }
    for (let i = 0; i < paths.length; i++) this.items[childOf(frames[i]).end++] = paths[i];
    for (const child of children) this.childOfFrame[child.frame] = undefined;
    return this.layOut(children, node.x);
  }

  private layOut(children: Node[], x: number): Node[] {
    // In a comparison a width is the mean of both shares, so code shows whichever side it is on.
    const sides = Number(this.root.total > 0) + Number(this.root.before > 0);
    for (const child of children) {
      child.width =
        (child.total / (this.root.total || 1) + child.before / (this.root.before || 1)) / sides;
    }
    const name = (node: Node): string => this.model.funcs[funcOfFrame(node.frame)].name;
    const byWeight = this.state.order !== "name";
    children.sort((a, b) => (byWeight && b.width - a.width) || (name(a) < name(b) ? -1 : 1));
    for (const child of children) {
      child.x = x;
      x += child.width;
    }
    return children;
  }
}

function newNode(frame: number, parent: Node | null, start: number): Node {
  const depth = parent ? parent.depth + 1 : 0;
  return {
    frame,
    parent,
    depth,
    x: 0,
    width: 0,
    total: 0,
    before: 0,
    start,
    end: start,
    children: null,
  };
}
