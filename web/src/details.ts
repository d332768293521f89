import { changeCell, functionLabel, shareCell, valueCell } from "./cells";
import { labelOf, tailOf } from "./code";
import { MEASURE_NAMES, MEASURES, type Measure } from "./costs";
import { make, numberCell, onceButton, part, swatch } from "./dom";
import { formatShare, percent } from "./format";
import { Neighbours, type Tally } from "./neighbours";
import { keyed, patch } from "./patch";
import { STATES } from "./paths";
import type { Scene } from "./scene";
import { NO_ZOOM, showsGraph, type Change, type State } from "./state";

const MOST_ROWS = 40;

/** One function's lines, callers and callees. */
export class Details {
  private readonly panel = part("details");
  private key = "";
  private func = -1;
  /** There is one for each side of the selection, and so one of each tally below. */
  private neighbours: Neighbours[] = [];

  constructor(
    private scene: Scene,
    private readonly change: Change,
  ) {}

  update(scene: Scene, func: number): void {
    const key = func < 0 ? "" : scene.model.code.funcs[func].key;
    const last = this.scene;
    this.scene = scene;
    if (key !== this.key) this.panel.scrollTop = 0;
    else if (scene.selection === last.selection && scene.palette === last.palette) return;
    this.func = func;
    this.key = key;
    if (func < 0) {
      patch(this.panel);
      return;
    }
    const { paths, selection } = scene;
    this.neighbours = selection.sides.map(({ weights }) => new Neighbours(paths, weights, func));
    const lists = [this.lines(), this.relatives("callers"), this.relatives("callees")];
    // The lines have a column to themselves, and without them the callers do.
    const [first = [], ...rest] = lists.filter((list) => list.length > 0);
    patch(
      this.panel,
      ...this.heading(),
      make(
        "div",
        { className: "lists" },
        make("div", {}, ...first),
        make("div", {}, ...rest.flat()),
      ),
    );
  }

  /** Moves the focus to the next or previous button or line. */
  moveFocus(step: number): void {
    const stops = [...this.panel.querySelectorAll<HTMLElement>("button, [tabindex]")];
    const index = stops.findIndex((stop) => stop === document.activeElement) + step;
    stops.at(Math.max(0, index))?.focus();
  }

  private heading(): HTMLElement[] {
    const func = this.scene.model.code.funcs[this.func];
    const action = (
      label: string,
      title: string,
      effect: (state: State) => Partial<State>,
    ): HTMLElement => onceButton(title, () => this.change(effect(this.scene.state)), label);
    const graph =
      (invert: boolean) =>
      (state: State): Partial<State> => ({
        ...NO_ZOOM,
        root: func.key,
        invert,
        view: showsGraph(state) ? state.view : "both",
      });
    return [
      make("h2", { className: "name" }, labelOf(func)),
      make("p", { className: "faint" }, [func.object, func.file].filter(Boolean).join(" · ")),
      make(
        "p",
        { className: "actions" },
        action("Graph callees", "Merge all its calls at the root", graph(false)),
        action("Graph callers", "Merge every way that it is reached", graph(true)),
        action("Hide", "Leave out the stacks that hold it", ({ hide }) => ({
          hide: [...hide, func.key],
          selected: "",
        })),
        ...(this.scene.costsBefore
          ? []
          : [action("Code", "Show its source and instructions", () => ({ view: "code" }))]),
      ),
      make("div", { className: "costs" }, ...this.changes(), ...this.states()),
    ];
  }

  /** A narrow table has room for only the change, so both amounts are given here. */
  private changes(): HTMLElement[] {
    const { costs, costsBefore, selection } = this.scene;
    if (!costsBefore) return [];
    const parts = MEASURES.map((measure) => {
      const amounts = [costsBefore, costs].map((of) =>
        selection.wording.value(of[measure][this.func]),
      );
      return make("span", {}, make("b", {}, MEASURE_NAMES[measure]), ` ${amounts.join(" → ")}`);
    });
    return [make("p", {}, ...parts)];
  }

  private states(): HTMLElement[] {
    const { costs, selection, palette } = this.scene;
    const [self, total] = MEASURES.map((measure) => costs[measure][this.func]);
    if (!selection.hasWaits) return [];
    // With no self cost, or no other, one line says it all.
    const measures: Measure[] = self > 0 && self < total ? MEASURES : ["total"];
    return measures.map((measure) => {
      const parts = costs.byState(this.func, measure).flatMap((value, index) => {
        const share = formatShare(percent(value, costs[measure][this.func]));
        const text = `${STATES[index]} ${selection.wording.value(value)} (${share})`;
        return share === formatShare(0)
          ? []
          : [make("span", {}, swatch(palette.of(STATES[index])), text)];
      });
      return make("p", {}, make("b", {}, MEASURE_NAMES[measure]), ...parts);
    });
  }

  private lines(): HTMLElement[] {
    const totals = this.neighbours.map(({ lines }) => lines);
    const selves = this.neighbours.map(({ selfLines }) => selfLines);
    const { file } = this.scene.model.code.funcs[this.func];
    const isComparison = totals.length > 1;
    const headings = isComparison ? ["Self change", "Total change"] : ["Self", "Total"];
    return this.list("Lines", headings, totals, (place) => {
      const figures = [selves, totals].flatMap((tallies) =>
        this.figures(tallies, place).slice(isComparison ? -1 : 0),
      );
      const text = place.startsWith(`${file}:`) ? place.slice(file.length + 1) : tailOf(place, 1);
      const name = make("td", { className: "name", title: place }, text);
      return keyed(place, make("tr", { tabIndex: -1 }, ...figures, name));
    });
  }

  private relatives(relation: "callers" | "callees"): HTMLElement[] {
    const { scene } = this;
    const tallies = this.neighbours.map((neighbours) => neighbours[relation]);
    const headings = tallies.length > 1 ? ["Before", "After", "Change"] : ["Total"];
    return this.list(relation === "callers" ? "Callers" : "Callees", headings, tallies, (other) => {
      const func = scene.model.code.funcs[other];
      const choose = (): void => this.change({ selected: func.key });
      const link = onceButton(labelOf(func), choose, functionLabel(scene, other));
      const name = make("td", { className: "name" }, link);
      return keyed(func.key, make("tr", {}, ...this.figures(tallies, other), name));
    });
  }

  /** A share and a value; or in a comparison, before, after and the change. */
  private figures<Key>(tallies: Tally<Key>[], key: Key): HTMLElement[] {
    const { scene } = this;
    const values = tallies.map((tally) => tally.get(key));
    if (values.length === 1) {
      return [
        shareCell(scene, values[0], scene.costs.total[this.func]),
        valueCell(scene, values[0]),
      ];
    }
    const amounts = values.map((value) => numberCell(scene.selection.wording.value(value)));
    return [...amounts, changeCell(scene, values[1] - values[0])];
  }

  /** A table of the heaviest keys, or nothing if there are none. */
  private list<Key>(
    title: string,
    headings: string[],
    tallies: Tally<Key>[],
    rowOf: (key: Key) => HTMLElement,
  ): HTMLElement[] {
    const keys = [...new Set(tallies.flatMap((tally) => tally.keys()))];
    if (keys.length === 0) return [];
    const weightOf = (key: Key): number => tallies.reduce((sum, tally) => sum + tally.get(key), 0);
    keys.sort((a, b) => weightOf(b) - weightOf(a));
    const colSpan = tallies.length > 1 ? 1 : 2;
    const more = keys.length > MOST_ROWS ? ` (${MOST_ROWS} of ${keys.length})` : "";
    const head = make(
      "tr",
      {},
      ...headings.map((text) => make("th", { colSpan, className: "number faint" }, text)),
      make("th", {}, title + more),
    );
    const body = make("tbody", {}, ...keys.slice(0, MOST_ROWS).map(rowOf));
    return [keyed(title, make("table", { ariaLabel: title }, make("thead", {}, head), body))];
  }
}
