import { funcOfFrame } from "./code";
import type { Model } from "./model";
import type { Paths } from "./paths";
import type { Selection } from "./selection";
import type { State } from "./state";
import { NO_FRAME, Walk } from "./walk";
import type { Marks } from "./weights";

/** A part of the graph's width, as fractions of the whole. */
export interface Span {
  x: number;
  width: number;
}

export interface Survey {
  /** The self cost, which is charged as in the table. */
  self: number;
  /** The site that most of the weight passes through, or -1. */
  busiestSite: number;
}

export interface Node extends Span {
  frame: number;
  parent: Node | null;
  depth: number;
  total: number;
  before: number;
  /** Its range of Tree.items. */
  start: number;
  end: number;
  children: Node[] | null;
  /** The last answer of Tree.markedShare. */
  marked?: { marks: Marks; share: number };
  survey?: Survey;
}

/**
 * The flame graph's tree. A node is a range of items, which are paths or, in time order, samples.
 * It is split into children only when they are asked for, so the cost follows what is on screen
 * rather than the size of the profile.
 */
export class Tree {
  readonly root: Node;
  readonly inTimeOrder: boolean;
  readonly walk: Walk;
  /** Splitting a node sorts its range, except in time order. */
  readonly items: Int32Array;
  private readonly byName: boolean;
  /** By item: the position of its next frame. */
  private readonly positions: Int32Array;
  private readonly childOfFrame: (Node | undefined)[];

  static key(state: State): string {
    return JSON.stringify([state.order, state.invert, state.fold]);
  }

  constructor(
    private readonly model: Model,
    paths: Paths,
    private readonly selection: Selection,
    state: State,
  ) {
    const { now, before, samples } = selection;
    this.inTimeOrder = state.order === "time" && model.hasTimes;
    this.byName = state.order === "name";
    this.walk = new Walk(paths, state);
    const { threads, times } = model.samples;
    this.items = this.inTimeOrder
      ? Int32Array.from([...samples].sort((a, b) => threads[a] - threads[b] || times[a] - times[b]))
      : Int32Array.from(now.weights.ofPath.keys()).filter(
          (path) => now.weights.ofPath[path] || before?.weights.ofPath[path],
        );
    this.positions = new Int32Array(this.inTimeOrder ? times.length : paths.count);
    for (const item of this.items) this.positions[item] = this.walk.first(this.pathOf(item));
    this.childOfFrame = new Array<Node | undefined>(2 * paths.code.funcs.length).fill(undefined);
    this.root = newNode(NO_FRAME, null, 0);
    this.root.width = 1;
    this.root.total = now.weights.total;
    this.root.before = before?.weights.total ?? 0;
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

  pathOf(item: number): number {
    return this.inTimeOrder ? this.model.samples.paths[item] : item;
  }

  /** In a comparison, this is the weight on the later side. */
  weightOf(item: number): number {
    const { selection } = this;
    return this.inTimeOrder ? selection.valueOfSample(item) : selection.now.weights.ofPath[item];
  }

  /** The label of an item's thread. Only in time order does an item have one; otherwise it is "". */
  threadOf(item: number): string {
    return this.inTimeOrder ? this.model.threads[this.model.samples.threads[item]].label : "";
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

  /** The part of the node's width whose stacks are marked. */
  markedShare(node: Node, marks: Marks): number {
    if (node.marked?.marks !== marks) {
      const before = this.selection.before?.weights.ofPath;
      let sum = 0;
      for (let i = node.start; i < node.end; i++) {
        const item = this.items[i];
        if (marks.paths[this.pathOf(item)]) sum += this.weightOf(item) + (before?.[item] ?? 0);
      }
      node.marked = { marks, share: sum / (node.total + node.before || 1) };
    }
    return node.marked.share;
  }

  survey(node: Node): Survey {
    if (node.survey) return node.survey;
    const { walk } = this;
    const { code, sites, charged } = walk.paths;
    const ofSite = new Float64Array(code.sites.length);
    const survey = { self: 0, busiestSite: -1 };
    for (let i = node.start, most = 0; node.parent && i < node.end; i++) {
      const path = this.pathOf(this.items[i]);
      const weight = this.weightOf(this.items[i]);
      const at = walk.atDepth(path, node.depth);
      if (walk.covers(path, at, charged[path])) survey.self += weight;
      const site = sites.items[at];
      ofSite[site] += weight;
      if (ofSite[site] <= most) continue;
      most = ofSite[site];
      survey.busiestSite = site;
    }
    return (node.survey = survey);
  }

  private takeFrame(item: number): number {
    const path = this.pathOf(item);
    const at = this.positions[item];
    const frame = this.walk.frameAt(path, at);
    if (frame !== NO_FRAME) this.positions[item] = this.walk.after(path, at);
    return frame;
  }

  private splitIntoRuns(node: Node, frames: Int32Array): Node[] {
    const { threads } = this.model.samples;
    const children: Node[] = [];
    let x = node.x;
    for (let i = 0; i < frames.length; i++) {
      const index = node.start + i;
      const sample = this.items[index];
      const weight = this.weightOf(sample);
      const width = weight / this.root.total;
      if (frames[i] !== NO_FRAME) {
        const continues =
          frames[i - 1] === frames[i] && threads[this.items[index - 1]] === threads[sample];
        if (!continues) children.push({ ...newNode(frames[i], node, index), x });
        const child = children[children.length - 1];
        child.end++;
        child.total += weight;
        child.width += width;
      }
      x += width;
    }
    return children;
  }

  private splitByFrame(node: Node, frames: Int32Array): Node[] {
    const now = this.selection.now.weights.ofPath;
    const before = this.selection.before?.weights.ofPath;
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
      child.total += now[paths[i]];
      if (before) child.before += before[paths[i]];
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
    // In a comparison a width is the mean of both amounts, so code shows whichever side it is on.
    const whole = this.root.total + this.root.before;
    for (const child of children) child.width = (child.total + child.before) / whole;
    const key = (node: Node): string => this.model.code.funcs[funcOfFrame(node.frame)].key;
    children.sort((a, b) => (!this.byName && b.width - a.width) || (key(a) < key(b) ? -1 : 1));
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
