import { funcOfFrame, isInlined } from "./code";
import { funcOf, nameOf, ROW, type Box } from "./flame_layout";
import { shortened } from "./format";
import { shadeOf } from "./palette";
import type { Scene } from "./scene";
import type { Node } from "./tree";

/** A change of less than this part of the earlier total never gets the deepest colour. */
const SMALLEST_FULL_CHANGE = 0.01;

const growthOf = (node: Node): number => node.total - node.before;

/** A name in `room` letters. Its scopes give way first, then its file, and last the name's end. */
function nameIn(scene: Scene, node: Node, room: number): string {
  const label = nameOf(scene, node);
  const { name, kind, shortFile } = funcOf(scene, node);
  const isInterpreted = kind === "interpreted";
  if (label.length <= room || !shortFile) return shortened(label, room, isInterpreted);
  const file = ` (${shortFile})`;
  const short = shortened(name, Math.max(1, room - file.length), isInterpreted);
  if (!short.endsWith("…")) return short + file;
  const hasRoomForSomeFile = name.length + 6 <= room;
  return hasRoomForSomeFile ? `${label.slice(0, room - 1)}…` : shortened(name, room, isInterpreted);
}

/** Of a chain, as many names as fit, from the innermost. */
function textOf(scene: Scene, { node, chain }: Box, room: number): string {
  if (chain.length === 1) return nameIn(scene, node, room);
  const count = `${chain.length} frames`;
  if (room < count.length + 12) return room < count.length ? `+${chain.length}` : count;
  const left = room - count.length - 6;
  const names = chain.map((link) => nameIn(scene, link, Math.min(left, 28)));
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
  let largest = SMALLEST_FULL_CHANGE * (scene.tree.root.before || 1);
  if (selection.before) {
    for (const { node } of rows.flat()) largest = Math.max(largest, Math.abs(growthOf(node)));
  }
  const fill = (node: Node): string => {
    if (matches) return matches.funcs[funcOfFrame(node.frame)] ? palette.match : palette.unmatched;
    if (selection.before) return palette.ofGrowth(growthOf(node) / largest);
    const func = funcOf(scene, node);
    return palette.ofBox(shadeOf(func, isInlined(node.frame)), func);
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
      context.fillText(textOf(scene, box, room), x + 4, y + ROW / 2, width - 5);
    }
    const isKin = node.parent && chain.some(({ frame }) => funcOfFrame(frame) === outlined);
    const isPointed = pointed !== null && chain.includes(pointed);
    if (isPointed || (isKin && width > 2)) {
      context.lineWidth = isPointed ? 2 : 1;
      const inset = context.lineWidth / 2;
      context.strokeRect(x + inset, y + inset, width - 2 * inset, ROW - 1 - 2 * inset);
    }
  }
}
