import { labelOf } from "./code";
import { onceButton, part } from "./dom";
import { nameOf } from "./flame_layout";
import { formatTime } from "./format";
import { keyed, patch } from "./patch";
import type { Scene } from "./scene";
import { ALL_TIME, NO_ZOOM, showsGraph, type Change, type State } from "./state";

/** A chip for each choice that has no control of its own. Clicking it takes that choice back. */
export function showChips(scene: Scene, change: Change): void {
  const { state, model, selection, zoom, freeZoom } = scene;
  const chips: HTMLElement[] = [];
  const add = (key: string, label: string, undo: Partial<State>): void => {
    chips.push(
      keyed(
        key,
        onceButton(`${label}: click to remove`, () => change(undo), label),
      ),
    );
  };
  const named = (key: string): string => {
    const func = model.code.find(key);
    return func < 0 ? key : labelOf(model.code.funcs[func]);
  };
  for (const key of state.hide) {
    add(`hide ${key}`, `without ${named(key)}`, {
      hide: state.hide.filter((other) => other !== key),
    });
  }
  if (state.root) {
    const label = `${state.invert ? "callers" : "callees"} of ${named(state.root)}`;
    add("root", label, { ...NO_ZOOM, root: "", invert: false });
  }
  if (state.truncated) add("truncated", "truncated stacks", { truncated: false });
  if (selection.range) {
    const { from, to } = selection.range;
    const label =
      state.latest > 0 ? `latest ${state.latest} s` : [from, to].map(formatTime).join(" – ");
    add("range", label, ALL_TIME);
  }
  if (showsGraph(state) && (freeZoom || zoom.parent)) {
    add("zoom", freeZoom ? "zoomed" : `zoomed to ${nameOf(scene, zoom)}`, NO_ZOOM);
  }
  patch(part("chips"), ...chips);
}
