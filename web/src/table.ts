import { noiseOf } from "./costs";
import { barCell, make, part, swatch } from "./dom";
import { formatGrowth, formatShare, formatValue, percent } from "./format";
import type { Scene } from "./scene";
import type { Change } from "./state";

const PAGE = 100;

interface Column {
  key: string;
  heading: string;
  /** What it sorts by: numbers go down at first, and names up. */
  rank: (func: number) => number | string;
  cells: (func: number) => HTMLElement[];
  span?: number;
}

function costColumns({ costs, selection }: Scene): Column[] {
  const largest = (values: Float64Array): number => values.reduce((a, b) => Math.max(a, b), 0);
  const fullBar = { self: largest(costs.self), total: selection.weights.total };
  return (["self", "total"] as const).map((key) => ({
    key,
    heading: key === "self" ? "Self" : "Total",
    span: 2,
    rank: (func) => costs[key][func],
    cells: (func) => {
      const share = percent(costs[key][func], selection.weights.total);
      return [
        barCell(formatShare(share), percent(costs[key][func], fullBar[key])),
        make("td", { className: "number faint" }, formatValue(costs[key][func], selection.unit)),
      ];
    },
  }));
}

function changeColumns({ costs, costsBefore, selection: { before, weights } }: Scene): Column[] {
  if (!costsBefore || !before) return [];
  return (["self", "total"] as const).map((key) => {
    const shares = (func: number): number[] => [
      percent(costsBefore[key][func], before.total),
      percent(costs[key][func], weights.total),
    ];
    return {
      key,
      heading: key === "self" ? "Self: before, after, change" : "Total: before, after, change",
      span: 3,
      rank: (func) => Math.abs(shares(func)[1] - shares(func)[0]),
      cells: (func) => {
        const [was, is] = shares(func);
        const noise = noiseOf(was, before, is, weights);
        const verdict = Math.abs(is - was) <= noise ? "faint" : is > was ? "grew" : "shrank";
        const share = (value: number): HTMLElement =>
          make("td", { className: "number" }, formatShare(value));
        return [
          share(was),
          share(is),
          make(
            "td",
            { className: `number ${verdict}` },
            formatGrowth(is - was),
            make("small", {}, ` ±${noise.toFixed(2)}`),
          ),
        ];
      },
    };
  });
}

function nameColumns({ model: { funcs }, palette }: Scene): Column[] {
  return [
    {
      key: "name",
      heading: "Function",
      rank: (func) => funcs[func].name,
      cells: (func) => [
        make(
          "td",
          { className: "name", title: funcs[func].name },
          swatch(palette.of(funcs[func].kind)),
          funcs[func].name,
        ),
      ],
    },
    {
      key: "object",
      heading: "Object",
      rank: (func) => funcs[func].object,
      cells: (func) => [
        make("td", { className: "object faint", title: funcs[func].object }, funcs[func].object),
      ],
    },
  ];
}

/** The sortable table of functions. Rows are made as they are scrolled to. */
export class Table {
  private readonly scroller = part("functions");
  private readonly body = part("function-rows");
  private columns: Column[] = [];
  private funcs: number[] = [];

  constructor(
    private scene: Scene,
    private readonly change: Change,
  ) {
    this.scroller.onscroll = () => {
      const { scrollTop, clientHeight, scrollHeight } = this.scroller;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.addRows(PAGE);
    };
  }

  /** The function that the details are of: the chosen one, or the first row's. */
  get current(): number {
    return this.scene.selected >= 0 ? this.scene.selected : (this.funcs.at(0) ?? -1);
  }

  update(scene: Scene): void {
    this.scene = scene;
    const { model, costs, costsBefore, matches, state } = scene;
    this.columns = [
      ...(costsBefore ? changeColumns(scene) : costColumns(scene)),
      ...nameColumns(scene),
    ];
    const sorted = this.columns.find((column) => column.key === state.sort) ?? this.columns[0];
    this.funcs = [...model.funcs.keys()].filter((func) => {
      const cost = model.funcs[func].kind === "process" ? "self" : "total";
      return (costs[cost][func] || costsBefore?.[cost][func]) && (!matches || matches.funcs[func]);
    });
    const ranks = model.funcs.map((_, func) => sorted.rank(func));
    const sign = state.ascending ? 1 : -1;
    this.funcs.sort(
      (a, b) =>
        sign * (Number(ranks[a] > ranks[b]) - Number(ranks[a] < ranks[b])) ||
        costs.total[b] - costs.total[a],
    );

    part("function-headings").replaceChildren(
      ...this.columns.map((column) => this.heading(column, column === sorted)),
    );
    const { scrollTop } = this.scroller;
    const shown = scrollTop === 0 ? PAGE : Math.max(PAGE, this.body.childElementCount);
    this.body.replaceChildren();
    this.addRows(shown);
    this.scroller.scrollTop = scrollTop;
  }

  moveSelection(step: number): void {
    const index = Math.max(0, this.funcs.indexOf(this.current) + step);
    if (index >= this.funcs.length) return;
    this.select(this.funcs[index]);
    this.body.children.item(index)?.scrollIntoView({ block: "nearest" });
  }

  private select(func: number): void {
    this.change({ selected: this.scene.model.keyOf(this.scene.model.funcs[func]) });
  }

  private heading({ key, heading, span }: Column, isSorted: boolean): HTMLElement {
    const { ascending } = this.scene.state;
    const onclick = (): void =>
      this.change({ sort: key, ascending: isSorted ? !ascending : !span });
    const ariaSort = isSorted ? (ascending ? "ascending" : "descending") : null;
    return make(
      "th",
      { colSpan: span ?? 1, ariaSort, className: span ? "number" : "" },
      make("button", { onclick }, heading),
    );
  }

  private addRows(count: number): void {
    const first = this.body.childElementCount;
    for (const func of this.funcs.slice(first, first + count)) {
      const className = func === this.current ? "current" : "";
      const onclick = (): void => this.select(func);
      this.body.append(
        make("tr", { className, onclick }, ...this.columns.flatMap((column) => column.cells(func))),
      );
    }
  }
}
