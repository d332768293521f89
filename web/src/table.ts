import { columnsOf, type Column } from "./columns";
import { make, part } from "./dom";
import { isInUse, keyed, patch } from "./patch";
import type { Scene } from "./scene";
import type { Change } from "./state";

/** In pixels, as tables.css has them. */
const ROW = 22;
const HEADINGS = 28;
/** This many rows are made above and below those in view, so that scrolling shows no gap. */
const SPARE_ROWS = 30;

/** The sortable table of functions. Only the rows near the view exist. */
export class Table {
  private readonly scroller = part("functions");
  private columns: Column[] = [];
  /** The width that the columns were chosen for, which is 0 while the table is hidden. */
  private width = 0;
  private funcs: number[] = [];
  /** The key of the function that the details are of while none is chosen. */
  private unchosen = "";
  private readonly stepping = Symbol("stepping through rows");

  constructor(
    private scene: Scene,
    private readonly change: Change,
  ) {
    this.scroller.onscroll = () => this.showRows();
    new ResizeObserver(() => {
      if (this.scroller.clientWidth !== this.width) this.sort();
      this.showRows();
    }).observe(this.scroller);
  }

  /** The function that the details are of, or -1. */
  get current(): number {
    const { selected, model } = this.scene;
    return selected >= 0 ? selected : model.code.find(this.unchosen);
  }

  update(scene: Scene): void {
    const last = this.scene;
    const wasHidden = this.width === 0;
    this.scene = scene;
    const isNewOrder = (["sort", "ascending", "search", "event"] as const).some(
      (key) => scene.state[key] !== last.state[key],
    );
    const isNewContent = (["costs", "matches", "palette"] as const).some(
      (key) => scene[key] !== last[key],
    );
    if (isNewOrder || isNewContent || this.scroller.clientWidth !== this.width) this.sort();
    if (isNewOrder) this.scroller.scrollTop = 0;
    this.showRows();
    if (wasHidden || scene.state.selected !== last.state.selected) this.reveal(scene.selected);
  }

  moveSelection(step: number): void {
    const index = this.funcs.indexOf(this.current) + step;
    const func = this.funcs.at(Math.max(0, Math.min(this.funcs.length - 1, index)));
    if (func !== undefined) this.select(func, this.stepping);
  }

  private select(func: number, gesture?: symbol): void {
    this.change({ selected: this.scene.model.code.funcs[func].key }, gesture);
  }

  private sort(): void {
    const { scene } = this;
    const { model, costs, costsBefore, matches, state } = scene;
    const { funcs } = model.code;
    // A process is no function, but it is all that is known of a sample without frames.
    const hasRow = (func: number): boolean =>
      funcs[func].kind === "process"
        ? Boolean(costs.self[func] || costsBefore?.self[func])
        : scene.holds(func);
    this.funcs = [...funcs.keys()].filter((func) => hasRow(func) && matches?.funcs[func] !== 0);

    this.width = this.scroller.clientWidth;
    this.columns = columnsOf(scene, this.width);
    const orders = this.columns.flatMap(({ order }) => order ?? []);
    const order = orders.find(({ key }) => key === state.sort) ?? orders[0];
    const ranks = funcs.map((_, func) => order.rank(func));
    const totals = costs.total.map((total, func) => total - (costsBefore?.total[func] ?? 0));
    const sign = state.ascending ? 1 : -1;
    this.funcs.sort(
      (a, b) =>
        sign * (Number(ranks[a] > ranks[b]) - Number(ranks[a] < ranks[b])) || totals[b] - totals[a],
    );

    // A new first row must not take the details away from someone who is using them.
    const isKept =
      scene.isLiveUpdate &&
      isInUse(part("details")) &&
      this.funcs.includes(model.code.find(this.unchosen));
    if (!isKept) this.unchosen = this.funcs.length > 0 ? funcs[this.funcs[0]].key : "";
    const headings = this.columns.map((column) => this.heading(column, column.order === order));
    patch(part("function-headings"), ...headings);
    part("no-rows").hidden = this.funcs.length > 0 || !matches;
  }

  private heading({ heading, cells, isNumber, order }: Column, isSorted: boolean): HTMLElement {
    const ariaSort = isSorted ? (this.scene.state.ascending ? "ascending" : "descending") : null;
    const cell = make("th", {
      colSpan: cells.length,
      ariaSort,
      className: isNumber ? "number" : "",
    });
    if (!order) {
      cell.append(heading);
      return cell;
    }
    const onclick = (): void =>
      this.change({
        sort: order.key,
        ascending: isSorted ? !this.scene.state.ascending : !isNumber,
      });
    cell.append(make("button", { onclick }, heading));
    return keyed(order.key, cell);
  }

  private reveal(func: number): void {
    const index = this.funcs.indexOf(func);
    if (index < 0) return;
    const { scrollTop, clientHeight } = this.scroller;
    const lowest = HEADINGS + (index + 1) * ROW - clientHeight;
    this.scroller.scrollTop = Math.min(index * ROW, Math.max(lowest, scrollTop));
    this.showRows();
  }

  private showRows(): void {
    const { scrollTop, clientHeight } = this.scroller;
    const rowsInView = Math.ceil(clientHeight / ROW);
    const top = Math.min(Math.floor(scrollTop / ROW), this.funcs.length - rowsInView);
    const first = Math.max(0, top - SPARE_ROWS);
    const end = Math.max(0, top) + rowsInView + SPARE_ROWS;
    const shown = clientHeight === 0 ? [] : this.funcs.slice(first, end);
    const { current } = this;
    part("rows-above").style.height = `${first * ROW}px`;
    part("rows-below").style.height = `${(this.funcs.length - first - shown.length) * ROW}px`;
    patch(part("function-rows"), ...shown.map((func) => this.row(func, func === current)));
  }

  private row(func: number, isCurrent: boolean): HTMLElement {
    const cells = this.columns.flatMap((column) => column.cells.map((cell) => cell(func)));
    const properties = { ariaCurrent: isCurrent ? "true" : null, onclick: () => this.select(func) };
    return keyed(this.scene.model.code.funcs[func].key, make("tr", properties, ...cells));
  }
}
