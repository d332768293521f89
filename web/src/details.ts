import { neighboursOf, type Neighbours, type Tally } from "./costs";
import { barCell, make, part, swatch } from "./dom";
import { formatGrowth, formatShare, formatValue, percent } from "./format";
import type { Scene } from "./scene";
import type { Change } from "./state";

const MOST_ROWS = 40;

/** One function's callers, callees and lines. */
export function showDetails(scene: Scene, id: number, change: Change): void {
  const panel = part("details");
  if (id < 0) {
    panel.replaceChildren();
    return;
  }
  const { model, selection, palette, state } = scene;
  const func = model.funcs[id];
  const key = model.keyOf(func);
  const now = neighboursOf(model, selection.weights, id);
  const before = selection.before && neighboursOf(model, selection.before, id);

  function list<Key>(
    heading: string,
    pick: (from: Neighbours) => Tally<Key>,
    describe: (entry: Key) => HTMLElement,
  ): HTMLElement[] {
    const share = (entry: Key): number => percent(pick(now).get(entry), selection.weights.total);
    const was = (entry: Key): number =>
      before ? percent(pick(before).get(entry), selection.before.total) : 0;
    const entries = [...new Set([...pick(now).keys(), ...(before ? pick(before).keys() : [])])];
    entries.sort((a, b) => share(b) + was(b) - share(a) - was(a));
    const rows = entries.slice(0, MOST_ROWS).map((entry) => {
      const value = pick(now).get(entry);
      const amount = before
        ? formatGrowth(share(entry) - was(entry))
        : formatValue(value, selection.unit);
      const bar = barCell(formatShare(share(entry)), percent(value, scene.costs.total[id]));
      return make(
        "tr",
        {},
        bar,
        make("td", { className: "number faint" }, amount),
        describe(entry),
      );
    });
    const more = entries.length > MOST_ROWS ? ` (${MOST_ROWS} of ${entries.length})` : "";
    return rows.length === 0
      ? []
      : [make("table", { ariaLabel: heading }, make("caption", {}, heading + more), ...rows)];
  }

  const link = (other: number): HTMLElement => {
    const { name, kind } = model.funcs[other];
    const onclick = (): void => change({ selected: model.keyOf(model.funcs[other]) });
    return make(
      "td",
      { className: "name", title: name },
      make("button", { onclick }, swatch(palette.of(kind)), name),
    );
  };
  const line = (place: string): HTMLElement =>
    make("td", { className: "name", title: place }, place.split("/").slice(-2).join("/"));
  const action = (label: string, title: string, effect: Parameters<Change>[0]): HTMLElement =>
    make(
      "button",
      {
        title,
        onclick: () =>
          change({ zoom: "", view: state.view === "table" ? "both" : state.view, ...effect }),
      },
      label,
    );

  panel.replaceChildren(
    make("h2", { className: "name" }, func.name),
    make("p", { className: "faint" }, [func.object, func.file].filter(Boolean).join(" · ")),
    make(
      "p",
      { className: "actions" },
      action("Graph callees", "Merge all its calls at the root", { root: key, invert: false }),
      action("Graph callers", "Merge every way that it is reached", { root: key, invert: true }),
      action("Hide", "Leave out the stacks that hold it", {
        hide: [...state.hide, key],
        selected: "",
      }),
    ),
    make(
      "div",
      { className: "lists" },
      ...list("Callers", (from) => from.callers, link),
      ...list("Callees", (from) => from.callees, link),
      ...list("Lines", (from) => from.lines, line),
    ),
  );
}
