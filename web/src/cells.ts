// The cells that the table of functions and the details have in common.

import type { Measure } from "./costs";
import { barCell, make, numberCell, swatch } from "./dom";
import { formatShare, percent } from "./format";
import { shadeOf } from "./palette";
import { STATES } from "./paths";
import type { Scene } from "./scene";

/** A part of the bar of states that is any narrower has no room for its figure. */
const NARROWEST_LABELLED = 30;

/** A function's name, and its file if that is needed. `line` is added to the file. */
export function functionLabel({ model, palette }: Scene, id: number, line = 0): HTMLElement {
  const func = model.code.funcs[id];
  const parts = [swatch(palette.of(shadeOf(func))), make("span", {}, func.name)];
  const place = line ? `${func.shortFile}:${line}` : func.shortFile;
  if (func.shortFile) parts.push(make("span", { className: "faint" }, ` (${place})`));
  return make("span", { className: "label" }, ...parts);
}

/** A value's share of the selection, over a bar that is full at `fullBar`. */
export const shareCell = ({ selection }: Scene, value: number, fullBar: number): HTMLElement =>
  barCell(formatShare(percent(value, selection.now.weights.total)), percent(value, fullBar));

export const valueCell = ({ selection }: Scene, value: number): HTMLElement =>
  numberCell(selection.wording.value(value), "faint");

/** A change within `noise` is grey. */
export function changeCell({ selection }: Scene, change: number, noise?: number): HTMLElement {
  const { wording } = selection;
  const verdict = Math.abs(change) <= (noise ?? 0) ? "faint" : change > 0 ? "grew" : "shrank";
  const cell = numberCell(wording.change(change), verdict);
  if (noise !== undefined) cell.append(make("small", {}, ` ±${wording.value(noise)}`));
  return cell;
}

/** How a function's cost divides among running and the ways of waiting. */
export function statesCell(scene: Scene, func: number, measure: Measure): HTMLElement {
  const { costs, selection, palette } = scene;
  const parts = costs.byState(func, measure).flatMap((value, index) => {
    if (value === 0) return [];
    const share = percent(value, costs[measure][func]);
    const title = `${STATES[index]}: ${selection.wording.value(value)}, ${formatShare(share)}`;
    const text = share >= NARROWEST_LABELLED ? `${Math.round(share)}%` : "";
    const piece = make("span", { title, role: "img", ariaLabel: title }, text);
    piece.style.width = `${share}%`;
    piece.style.background = palette.of(STATES[index]);
    return [piece];
  });
  return make("td", {}, make("div", { className: "states" }, ...parts));
}
