// How the URL names a place in the graph. An address depends only on which functions lead there,
// so it means the same after a filter, after a live update, and in another recording.
//   A node is DEPTH.HASH, with a hash of the frames from the root down to it. In time order the
//     hash covers the thread too, and .TIME follows, to tell one run of those frames from the next.
//   A span is NODE_X_WIDTH, measured from the deepest node that holds all of it.

import { funcOfFrame, isInlined } from "./code";
import { hashOf, mix } from "./hash";
import type { Model } from "./model";
import type { Node, Span, Tree } from "./tree";
import { NO_FRAME } from "./walk";

const HASH_RADIX = 36;
const SPAN_DIGITS = 9;
const ROUNDING = 1e-12;

/** Gives one tree's places addresses, and finds them again. */
export class Addresses {
  /** Finding a node scans the items, so each answer is kept. */
  private readonly known = new Map<string, Node | null>();

  constructor(
    private readonly model: Model,
    private readonly tree: Tree,
  ) {
    this.known.set("", tree.root);
  }

  ofNode(node: Node): string {
    if (!node.parent) return "";
    const item = this.tree.items[node.start];
    const hash = this.hashOfFrames(item, node.depth, hashOf(this.tree.threadOf(item))) ?? 0;
    const time = this.tree.inTimeOrder ? `.${this.model.samples.times[item]}` : "";
    const address = `${node.depth}.${hash.toString(HASH_RADIX)}${time}`;
    this.known.set(address, node);
    return address;
  }

  /** The node at that address, or null if the tree has none. */
  node(address: string): Node | null {
    if (!this.known.has(address)) this.known.set(address, this.scanFor(address));
    return this.known.get(address) ?? null;
  }

  ofSpan({ x, width }: Span): string {
    const holds = (node: Node): boolean =>
      node.x <= x + ROUNDING && node.x + node.width >= x + width - ROUNDING;
    let holder = this.tree.root;
    for (let child; (child = this.tree.children(holder).find(holds));) holder = child;
    const numbers = [x - holder.x, width].map((length) =>
      Number((length / this.unitIn(holder)).toPrecision(SPAN_DIGITS)),
    );
    return [this.ofNode(holder), ...numbers].join("_");
  }

  /** The span at that address, or null if the tree has none. */
  span(address: string): Span | null {
    const holder = this.holderOf(address);
    if (!holder) return null;
    const numbers = address.split("_").slice(1);
    const [offset, length] = numbers.map((text) => Number(text) * this.unitIn(holder));
    if (!isFinite(offset) || !(length > 0)) return null;
    return fitted({ x: holder.x + offset, width: length });
  }

  /** The node that a span's address is measured from. */
  holderOf(spanAddress: string): Node | null {
    return this.node(spanAddress.split("_")[0]);
  }

  /** In time order a live box grows at its right end, so a fraction of it would not stay put. */
  private unitIn(holder: Node): number {
    return this.tree.inTimeOrder ? 1 / this.tree.root.total : holder.width;
  }

  /** This is null if the item has fewer frames than `depth`. */
  private hashOfFrames(item: number, depth: number, seed: number): number | null {
    const { walk } = this.tree;
    const { funcs } = this.model.code;
    const path = this.tree.pathOf(item);
    let hash = seed;
    for (let at = walk.first(path); depth > 0; depth--, at = walk.after(path, at)) {
      const frame = walk.frameAt(path, at);
      if (frame === NO_FRAME) return null;
      hash = mix(hash, funcs[funcOfFrame(frame)].hash + Number(isInlined(frame)));
    }
    return hash >>> 0;
  }

  private scanFor(address: string): Node | null {
    const [depthText, hashText, timeText] = address.split(".");
    const [depth, hash, time] = [
      Number(depthText),
      parseInt(hashText, HASH_RADIX),
      Number(timeText),
    ];
    const { tree } = this;
    const { samples, threads } = this.model;
    const seeds = threads.map(({ label }) => hashOf(label));
    const noThread = hashOf("");
    const index = tree.items.findIndex((item) =>
      tree.inTimeOrder
        ? samples.endOf(item) > time &&
          this.hashOfFrames(item, depth, seeds[samples.threads[item]]) === hash
        : this.hashOfFrames(item, depth, noThread) === hash,
    );
    return index < 0 ? null : this.descend(index, depth);
  }

  /** The node at that depth which holds the item at that index. */
  private descend(index: number, depth: number): Node | null {
    const { tree } = this;
    const path = tree.pathOf(tree.items[index]);
    let node: Node | undefined = tree.root;
    for (
      let at = tree.walk.first(path);
      node && node.depth < depth;
      at = tree.walk.after(path, at)
    ) {
      const frame = tree.walk.frameAt(path, at);
      node = tree
        .children(node)
        .find((child) =>
          tree.inTimeOrder ? index >= child.start && index < child.end : child.frame === frame,
        );
    }
    return node ?? null;
  }
}

/** The nearest span that lies inside the graph and is wide enough to calculate with. */
export function fitted(span: Span): Span {
  const width = Math.max(1e-9, Math.min(1, span.width));
  return { x: Math.max(0, Math.min(1 - width, span.x)), width };
}
