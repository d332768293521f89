import { funcOfFrame, labelOf, type Func } from "./code";
import type { Scene } from "./scene";
import type { Node, Span } from "./tree";

const NARROWEST = 0.6;
/** A frame only passes its cost on if one callee has this much of it. */
const PASSED_ON = 0.96;
const SHORTEST_CHAIN = 3;
const ALL: Func = {
  name: "all",
  kind: "marker",
  object: "",
  file: "",
  key: "",
  hash: 0,
  shortFile: "",
};

export const ROW = 19;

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
  node.parent ? scene.model.code.funcs[funcOfFrame(node.frame)] : ALL;

/** In time order a process has a box for each of its threads, which is named after the thread. */
export function nameOf(scene: Scene, node: Node): string {
  const func = funcOf(scene, node);
  const thread = func.kind === "process" && scene.tree.threadOf(scene.tree.items[node.start]);
  return thread || labelOf(func);
}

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

/** The boxes that are wide enough to see, by row. A chain that holds the zoom is drawn in full. */
export function layOut(scene: Scene, span: Span, width: number, compact: boolean): Box[][] {
  const rows: Box[][] = [];
  const scale = width / span.width;
  const opened = new Set<Node>();
  const pending: [Node, Box | null][] = scene.selection.isEmpty ? [] : [[scene.tree.root, null]];
  for (let entry; (entry = pending.pop());) {
    const [node, caller] = entry;
    const left = Math.max(0, (node.x - span.x) * scale);
    const right = Math.min(width, (node.x + node.width - span.x) * scale);
    if (right - left < NARROWEST) continue;
    let chain = compact && !opened.has(node) ? chainFrom(scene, node) : [];
    if (chain.includes(scene.zoom)) for (const link of chain) opened.add(link);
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

export const boxOf = (rows: Box[][], node: Node | null): Box | undefined =>
  node ? rows.flat().find((box) => box.chain.includes(node)) : undefined;

export type Direction = "left" | "right" | "up" | "down";

/** The box next to `from`. Downwards, that is its widest callee. */
export function neighbourOf(rows: Box[][], from: Box, direction: Direction): Box | undefined {
  if (direction === "up") return from.caller ?? undefined;
  if (direction === "down") {
    const callees = (rows.at(from.row + 1) ?? []).filter((box) => box.caller === from);
    return callees.sort((a, b) => b.node.width - a.node.width || a.left - b.left).at(0);
  }
  const row = [...rows[from.row]].sort((a, b) => a.left - b.left);
  const index = row.indexOf(from);
  return direction === "left" ? row.slice(0, index).at(-1) : row.at(index + 1);
}
