import { make, swatch } from "./dom";
import { formatAmount, formatGrowth, percent } from "./format";
import { funcOfFrame, isInlined, type Func } from "./model";
import { shadeOf, type Shade } from "./palette";
import type { Scene } from "./scene";
import type { Node } from "./tree";

export const ROW = 19;
const NARROWEST = 0.6;
const ALL: Func = { name: "all", kind: "marker", object: "", file: "" };

/** The part of the graph's width that is on screen, in the terms of Node.x. */
export interface Span {
  x: number;
  width: number;
}

export interface Box {
  node: Node;
  left: number;
  right: number;
}

export const funcOf = (scene: Scene, node: Node): Func =>
  node.parent ? scene.model.funcs[funcOfFrame(node.frame)] : ALL;

function growthOf({ tree }: Scene, node: Node): number {
  return percent(node.total, tree.root.total) - percent(node.before, tree.root.before);
}

/** The boxes that are wide enough to see, by row. */
export function layOut(scene: Scene, span: Span, width: number): Box[][] {
  const rows: Box[][] = [];
  const scale = width / span.width;
  const pending = [scene.tree.root];
  for (let node; (node = pending.pop());) {
    const left = Math.max(0, (node.x - span.x) * scale);
    const right = Math.min(width, (node.x + node.width - span.x) * scale);
    if (right - left < NARROWEST) continue;
    (rows[node.depth] ??= []).push({ node, left, right });
    for (const child of scene.tree.children(node)) pending.push(child);
  }
  return rows;
}

/** Shortens from the middle: both ends of a long C++ name tell more than its start alone. */
function fitted(name: string, room: number): string {
  if (name.length <= room) return name;
  const tail = room < 16 ? 0 : room >> 1;
  return `${name.slice(0, room - 1 - tail)}…${name.slice(name.length - tail)}`;
}

export interface Emphasis {
  zoom: Node;
  /** Under the pointer or the keyboard's cursor. */
  pointed: Node | null;
}

export function paint(
  context: CanvasRenderingContext2D,
  scene: Scene,
  rows: Box[][],
  top: number,
  height: number,
  { zoom, pointed }: Emphasis,
): void {
  const { palette, matches, selection } = scene;
  let largest = 1;
  if (selection.before) {
    for (const { node } of rows.flat())
      largest = Math.max(largest, Math.abs(growthOf(scene, node)));
  }
  const fill = (node: Node): string => {
    if (matches) return matches.funcs[funcOfFrame(node.frame)] ? palette.match : palette.unmatched;
    if (selection.before) return palette.ofGrowth(growthOf(scene, node) / largest);
    const func = funcOf(scene, node);
    return palette.of(shadeOf(func, isInlined(node.frame)), func.name);
  };
  const outlined = pointed?.parent ? funcOfFrame(pointed.frame) : scene.selected;

  context.font = `11.5px ${getComputedStyle(context.canvas).fontFamily}`;
  context.textBaseline = "middle";
  context.strokeStyle = palette.ink;
  const letter = context.measureText("m").width;
  for (const { node, left, right } of rows
    .slice(Math.floor(top / ROW), Math.ceil((top + height) / ROW))
    .flat()) {
    const y = node.depth * ROW - top;
    const x = Math.round(left * devicePixelRatio) / devicePixelRatio;
    const width = Math.max(
      1 / devicePixelRatio,
      Math.round(right * devicePixelRatio) / devicePixelRatio - x - (right - left > 3 ? 1 : 0),
    );
    context.globalAlpha = node.depth < zoom.depth ? 0.5 : 1;
    context.fillStyle = fill(node);
    context.fillRect(x, y, width, ROW - 1);
    const room = Math.floor((width - 6) / letter);
    if (room >= 3) {
      context.fillStyle = palette.ink;
      context.fillText(fitted(funcOf(scene, node).name, room), x + 4, y + ROW / 2, width - 5);
    }
    if (node === pointed || (node.parent && funcOfFrame(node.frame) === outlined && width > 2)) {
      context.lineWidth = node === pointed ? 2 : 1;
      const inset = context.lineWidth / 2;
      context.strokeRect(x + inset, y + inset, width - 2 * inset, ROW - 1 - 2 * inset);
    }
  }
}

/** The colours in use, and what they mean. */
export function legendOf(scene: Scene, rows: Box[][]): HTMLElement[] {
  const { palette } = scene;
  const entry = (colour: string, meaning: string): HTMLElement =>
    make("span", {}, swatch(colour), meaning);
  if (scene.matches) return [entry(palette.match, "matches the search")];
  if (scene.selection.before) {
    return [
      entry(palette.ofGrowth(1), "grew"),
      entry(palette.ofGrowth(-1), "shrank"),
      make("span", {}, "width: mean of both shares"),
    ];
  }
  const used = new Set(
    rows.flat().map(({ node }) => shadeOf(funcOf(scene, node), isInlined(node.frame))),
  );
  const shades: Shade[] = ["native", "inlined", "kernel", "jit", "interpreted", "truncated"];
  return shades
    .filter((shade) => used.has(shade))
    .map((shade) => entry(palette.of(shade), shade === "jit" ? "JIT" : shade));
}

/** What a tooltip says of a node. */
export function describe(scene: Scene, node: Node): HTMLElement[] {
  const { tree, selection } = scene;
  const func = funcOf(scene, node);
  const row = (label: string, value: number, whole: number): HTMLElement =>
    make(
      "div",
      { className: "amount" },
      make("span", {}, label),
      " ",
      make("b", {}, `${percent(value, whole).toFixed(2)}%`),
      " ",
      formatAmount(value, selection.unit),
    );
  const rows = [];
  if (selection.before) {
    rows.push(
      row("Before", node.before, tree.root.before),
      row("After", node.total, tree.root.total),
    );
    rows.push(
      make(
        "div",
        { className: "amount" },
        make("span", {}, "Change"),
        " ",
        make("b", {}, formatGrowth(growthOf(scene, node))),
      ),
    );
  } else {
    const self = tree.children(node).reduce((rest, child) => rest - child.total, node.total);
    rows.push(row("Total", node.total, tree.root.total));
    if (!scene.state.invert) rows.push(row("Self", self, tree.root.total));
    if (node.parent)
      rows.push(row("Everywhere", scene.costs.total[funcOfFrame(node.frame)], tree.root.total));
  }
  const notes = [node.parent && isInlined(node.frame) ? "inlined" : "", func.object, func.file];
  return [
    make("div", { className: "name" }, func.name),
    make("div", { className: "faint" }, notes.filter(Boolean).join(" · ")),
    ...rows,
  ];
}
