import { Addresses } from "./addresses";
import { labelOf, tailOf, type Func } from "./code";
import { Costs } from "./costs";
import type { Model } from "./model";
import type { Palette } from "./palette";
import type { Paths } from "./paths";
import type { Answer } from "./search";
import { Selection } from "./selection";
import type { State } from "./state";
import { Tree, type Node, type Span } from "./tree";
import { Marks } from "./weights";

/** What a search looks at. A project's folder is in every path, so it counts only if asked for. */
export function searchedTexts(func: Func, query: string): string[] {
  const texts = func.shortFile ? [func.name, labelOf(func)] : [func.name];
  if (func.file) texts.push(query.includes("/") ? func.file : tailOf(func.file, 1));
  return texts;
}

/** All that the views draw from. Each part is worked out again only if what it rests on changed. */
export class Scene {
  readonly paths: Paths;
  readonly matches: Marks | null;
  readonly selection: Selection;
  readonly costs: Costs;
  readonly costsBefore: Costs | null;
  readonly tree: Tree;
  readonly addresses: Addresses;
  /** The node that is zoomed to. It is the root while the selection lacks the one in the state. */
  readonly zoom: Node;
  /** The span of a free zoom, if there is one. */
  readonly freeZoom: Span | null;
  /** The function that the user chose, or -1 if there is none in the selection. */
  readonly selected: number;
  /** Whether this scene came of new samples, or is the first, rather than of a user's action. */
  readonly isLiveUpdate: boolean;

  /** `last` must be of the same model, with no update since. */
  constructor(
    readonly model: Model,
    readonly state: State,
    readonly answer: Answer | null,
    readonly palette: Palette,
    last: Scene | null,
  ) {
    this.isLiveUpdate = last === null;
    const paths = (this.paths = model.paths(state.own));
    const isFound = (func: Func): boolean =>
      searchedTexts(func, state.search).some((text) => answer?.found.has(text));
    const hasSameMatches = last?.answer === answer && last.paths === paths;
    this.matches = hasSameMatches ? last.matches : answer && new Marks(paths, isFound);

    const hasSameSelection =
      last &&
      Selection.key(last.state) === Selection.key(state) &&
      (hasSameMatches || !state.filter);
    const same = hasSameSelection ? last : null;
    this.selection = same?.selection ?? new Selection(model, paths, state, this.matches);
    const { now, before } = this.selection;
    this.costs = same?.costs ?? new Costs(paths, now.weights);
    this.costsBefore = same?.costsBefore ?? (before && new Costs(paths, before.weights));

    const hasSameTree = same && Tree.key(same.state) === Tree.key(state);
    this.tree = hasSameTree ? same.tree : new Tree(model, paths, this.selection, state);
    this.addresses = hasSameTree ? same.addresses : new Addresses(model, this.tree);
    this.zoom = this.addresses.node(state.zoom) ?? this.tree.root;
    this.freeZoom = this.addresses.span(state.span);

    const selected = model.code.find(state.selected);
    this.selected = selected >= 0 && this.holds(selected) ? selected : -1;
  }

  /** Whether any stack in the selection passes through that function. */
  holds(func: number): boolean {
    return Boolean(this.costs.total[func] || this.costsBefore?.total[func]);
  }
}
