import { funcOfFrame, isInlined } from "./code";
import { make, part, swatch } from "./dom";
import { shadeOf, type Shade } from "./palette";
import { patch } from "./patch";
import { STATES } from "./paths";
import type { Scene } from "./scene";

const CODE_SHADES: Shade[] = ["native", "inlined", "kernel", "jit", "interpreted", "truncated"];

const entry = (colour: string, meaning: string): HTMLElement =>
  make("span", {}, swatch(colour), meaning);

function entriesOf({ model, selection, costs, palette, matches }: Scene): HTMLElement[] {
  if (selection.before) {
    if (matches) return [];
    const noun = selection.wording.per === "share" ? "shares" : "amounts";
    return [
      entry(palette.ofGrowth(1), "grew"),
      entry(palette.ofGrowth(-1), "shrank"),
      make("span", {}, `width: mean of both ${noun}`),
    ];
  }
  // A search recolours the graph and the timeline, but the table's states keep their colours.
  const used = new Set<Shade>();
  const { funcs, frameOfSite } = model.code;
  frameOfSite.forEach((frame, site) => {
    if (!matches && costs.ofSite[site])
      used.add(shadeOf(funcs[funcOfFrame(frame)], isInlined(frame)));
  });
  const states = selection.hasWaits ? STATES.filter((_, state) => selection.states.has(state)) : [];
  return [...CODE_SHADES.filter((shade) => used.has(shade)), ...states].map((shade) =>
    entry(palette.of(shade), shade === "jit" ? "JIT" : shade),
  );
}

/** The colours in use, and what they mean. */
export function showLegend(scene: Scene): void {
  patch(part("legend"), ...entriesOf(scene));
}
