import { costsOf, type Costs } from "./costs";
import type { Model } from "./model";
import { Palette } from "./palette";
import { Marks, Selection } from "./selection";
import type { State } from "./state";
import { Tree } from "./tree";

/** All that the views draw from. Each part is worked out again only if what it rests on changed. */
export class Scene {
  readonly matches: Marks | null;
  readonly selection: Selection;
  readonly tree: Tree;
  readonly costs: Costs;
  readonly costsBefore: Costs | null;
  readonly palette: Palette;
  /** The function that the user chose, or -1. */
  readonly selected: number;

  /** `last` must be of the same model at the same size. */
  constructor(
    readonly model: Model,
    readonly state: State,
    dark: boolean,
    last: Scene | null,
  ) {
    this.matches =
      last?.state.search === state.search ? last.matches : Marks.ofSearch(model, state.search);
    const same = last && Selection.key(last.state) === Selection.key(state) ? last : null;
    this.selection = same?.selection ?? new Selection(model, state, this.matches);
    this.costs = same?.costs ?? costsOf(model, this.selection.weights);
    this.costsBefore =
      same?.costsBefore ?? (this.selection.before && costsOf(model, this.selection.before));
    this.tree =
      same && Tree.key(same.state) === Tree.key(state)
        ? same.tree
        : new Tree(model, this.selection, state);
    this.palette = new Palette(dark);
    this.selected = state.selected
      ? model.funcs.findIndex((func) => model.keyOf(func) === state.selected)
      : -1;
  }
}
