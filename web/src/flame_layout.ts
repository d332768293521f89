import { funcOfFrame, type Func } from "./model";
import type { Scene } from "./scene";
import type { Node } from "./tree";

const NARROWEST = 0.6;
/** A frame only passes its cost on if one callee has this much of it. */
const PASSED_ON = 0.96;
const SHORTEST_CHAIN = 3;
const ALL: Func = { name: "all", kind: "marker", object: "", file: "" };

/** The part of the graph's width that is on screen, in the terms of Node.x. */
export interface Span {
  x: number;
  width: number;
}

export interface Box {
  node: Node;
  /** `node`, and the callees that share its box. */
  chain: Node[];
  caller: Box | null;
  row: number;
  left: number;
  right: number;
}

export const funcOf = (scene: Scene, node: Node): Func =>
  node.parent ? scene.model.funcs[funcOfFrame(node.frame)] : ALL;

/**
 * Whole stacks are deep, and most of their frames never fork. Those between the first and the last
 * of such a run can share a box, which brings the forks onto the screen.
 */
function chainFrom(scene: Scene, first: Node): Node[] {
  const { parent } = first;
  if (!parent?.parent || first.width < PASSED_ON * parent.width) return [];
  const { kind } = funcOf(scene, first);
  const chain = [];
  for (let node = first; ;) {
    const next = scene.tree.children(node).find(({ width }) => width >= PASSED_ON * first.width);
    const isMatch = scene.matches?.funcs[funcOfFrame(node.frame)];
    if (!next || isMatch || funcOf(scene, node).kind !== kind) return chain;
    chain.push(node);
    node = next;
  }
}

/** The boxes that are wide enough to see, by row. A chain that holds `open` is drawn in full. */
export function layOut(
  scene: Scene,
  span: Span,
  width: number,
  compact: boolean,
  open: Node,
): Box[][] {
  const rows: Box[][] = [];
  const scale = width / span.width;
  const opened = new Set<Node>();
  const pending: [Node, Box | null][] = [[scene.tree.root, null]];
  for (let entry; (entry = pending.pop());) {
    const [node, caller] = entry;
    const left = Math.max(0, (node.x - span.x) * scale);
    const right = Math.min(width, (node.x + node.width - span.x) * scale);
    if (right - left < NARROWEST) continue;
    let chain = compact && !opened.has(node) ? chainFrom(scene, node) : [];
    if (chain.includes(open)) for (const link of chain) opened.add(link);
    if (chain.length < SHORTEST_CHAIN || opened.has(node)) chain = [node];

    const box = { node, chain, caller, row: caller ? caller.row + 1 : 0, left, right };
    (rows[box.row] ??= []).push(box);
    chain.forEach((link, index) => {
      for (const callee of scene.tree.children(link)) {
        if (callee !== chain[index + 1]) pending.push([callee, box]);
      }
    });
  }
  return rows;
}
