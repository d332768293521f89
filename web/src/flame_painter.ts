import { make, swatch } from "./dom";
import { funcOf, type Box } from "./flame_layout";
import { formatAmount, formatGrowth, percent, shortened } from "./format";
import { funcOfFrame, isInlined } from "./model";
import { shadeOf, type Shade } from "./palette";
import type { Scene } from "./scene";
import type { Node } from "./tree";

export const ROW = 19;
const MOST_LISTED = 24;

function growthOf({ tree }: Scene, node: Node): number {
  return percent(node.total, tree.root.total) - percent(node.before, tree.root.before);
}

/** Of a chain, as many names as fit, from the innermost. */
function labelOf(scene: Scene, { node, chain }: Box, room: number): string {
  if (chain.length === 1) return shortened(funcOf(scene, node).name, room);
  const count = `${chain.length} frames`;
  if (room < count.length + 12) return room < count.length ? `+${chain.length}` : count;
  const left = room - count.length - 6;
  const names = chain.map((link) => shortened(funcOf(scene, link).name, Math.min(left, 28)));
  let text = names.pop() ?? "";
  for (let name; (name = names.pop()); text = `${name} › ${text}`) {
    if (text.length + name.length + 3 > left) return `${count}: … › ${text}`;
  }
  return `${count}: ${text}`;
}

export interface Emphasis {
  zoomRow: number;
  /** Under the pointer or the keyboard's cursor. */
  pointed: Node | null;
}

export function paint(
  context: CanvasRenderingContext2D,
  scene: Scene,
  rows: Box[][],
  top: number,
  height: number,
  { zoomRow, pointed }: Emphasis,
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
    return palette.of(shadeOf(func, isInlined(node.frame)), func);
  };
  const outlined = pointed?.parent ? funcOfFrame(pointed.frame) : scene.selected;

  context.font = `11.5px ${getComputedStyle(context.canvas).fontFamily}`;
  context.textBaseline = "middle";
  context.strokeStyle = palette.ink;
  const letter = context.measureText("m").width;
  for (const box of rows.slice(Math.floor(top / ROW), Math.ceil((top + height) / ROW)).flat()) {
    const { node, chain, row, left, right } = box;
    const y = row * ROW - top;
    const x = Math.round(left * devicePixelRatio) / devicePixelRatio;
    const width = Math.max(
      1 / devicePixelRatio,
      Math.round(right * devicePixelRatio) / devicePixelRatio - x - (right - left > 3 ? 1 : 0),
    );
    context.globalAlpha = row < zoomRow ? 0.5 : 1;
    context.fillStyle = fill(node);
    context.fillRect(x, y, width, ROW - 1);
    if (chain.length > 1) {
      // Like the edges of a pile of boxes.
      context.fillStyle = palette.paper;
      for (const offset of [1, ROW - 3]) context.fillRect(x, y + offset, width, 1);
    }
    if (matches && !matches.funcs[funcOfFrame(node.frame)]) {
      // How much of the box leads to matches, which may be far below.
      context.fillStyle = palette.match;
      context.fillRect(x, y + ROW - 4, width * scene.tree.markedShare(node, matches), 3);
    }
    const room = Math.floor((width - 6) / letter);
    if (room >= 3) {
      context.fillStyle = palette.ink;
      context.fillText(labelOf(scene, box, room), x + 4, y + ROW / 2, width - 5);
    }
    const isKin = node.parent && chain.some(({ frame }) => funcOfFrame(frame) === outlined);
    if (node === pointed || (isKin && width > 2)) {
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
  if (scene.matches) return [];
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

function headingOf(scene: Scene, { node, chain }: Box): HTMLElement[] {
  const func = funcOf(scene, node);
  if (chain.length === 1) {
    const notes = [node.parent && isInlined(node.frame) ? "inlined" : "", func.object, func.file];
    return [
      make("div", { className: "name" }, func.name),
      make("div", { className: "faint" }, notes.filter(Boolean).join(" · ")),
    ];
  }
  const names = chain.map((link) => funcOf(scene, link).name);
  if (names.length > MOST_LISTED) names.splice(MOST_LISTED / 2, names.length - MOST_LISTED, "…");
  return [
    make("div", { className: "chain" }, ...names.map((name) => make("div", {}, name))),
    make("div", { className: "faint" }, `${chain.length} frames that hardly fork; click to open`),
  ];
}

/** What a tooltip says of a box. */
export function describe(scene: Scene, box: Box): HTMLElement[] {
  const { tree, selection } = scene;
  const { node, chain } = box;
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
    if (!scene.state.invert && chain.length === 1) rows.push(row("Self", self, tree.root.total));
    const everywhere = node.parent ? scene.costs.total[funcOfFrame(node.frame)] : 0;
    if (everywhere > node.total && chain.length === 1) {
      rows.push(row("Everywhere", everywhere, tree.root.total));
    }
  }
  return [...headingOf(scene, box), ...rows];
}
