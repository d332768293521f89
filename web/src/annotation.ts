import { labelOf } from "./code";
import { barCell, make, numberCell, onceButton, part } from "./dom";
import { formatCount, formatShare, percent } from "./format";
import { ListingCosts, type Listing, type RowCosts } from "./listing";
import { Listings } from "./listings";
import { keyed, patch } from "./patch";
import type { Scene } from "./scene";

// src/code/listing_text.cc folds by the same numbers.
const MOST_UNFOLDED_LINES = 100;
const MOST_UNFOLDED_INSTRUCTIONS = 200;
const LINES_AROUND_COST = 3;

type Side = "source" | "instructions";
const SIDES: Side[] = ["source", "instructions"];

/** One function's source beside its instructions. Choosing a row of either marks those of the other. */
export class Annotation {
  private readonly listings = new Listings(() => this.update(this.scene, this.func));
  private func = -1;
  private key = "";
  private shown: { listing: Listing; costs: ListingCosts; scene: Scene } | null = null;
  private chosen: { side: Side; index: number } | null = null;
  private showsAll = false;

  constructor(private scene: Scene) {}

  update(scene: Scene, func: number): void {
    const key = func < 0 ? "" : scene.model.code.funcs[func].key;
    if (key !== this.key) [this.shown, this.chosen, this.showsAll] = [null, null, false];
    [this.scene, this.func, this.key] = [scene, func, key];
    const found = func < 0 ? "" : this.listings.find(scene.model, func);
    const last = this.shown;
    if (typeof found === "string") {
      this.shown = null;
      patch(part("code-heading"), make("p", { className: "notice" }, found));
      for (const side of SIDES) part(side).hidden = true;
      return;
    }
    if (last?.listing === found && last.scene.selection === scene.selection) return;
    const costs = new ListingCosts(found, scene.model, scene.paths, scene.selection.now.weights);
    this.shown = { listing: found, costs, scene };
    if (last?.listing === found) this.draw();
    else if (last && this.chosen) this.keepChoice(last.listing, found);
    else this.chooseCostliest();
  }

  /** Chooses the row above or below, or goes over to the other side. */
  move(step: number, isSideways: boolean): void {
    if (!this.chosen) return;
    const side = isSideways ? SIDES[step < 0 ? 0 : 1] : this.chosen.side;
    const rows = [...part(side).querySelectorAll<HTMLElement>("tr[data-index]")];
    const marked = rows.findIndex((row) => row.className.includes("linked") || row.ariaCurrent);
    const next = rows.at(Math.max(0, marked + (isSideways ? 0 : step)));
    if (next) this.choose(side, Number(next.dataset.index));
  }

  /** Follows the chosen instruction, if it is a jump. */
  followJump(): void {
    if (this.shown && this.chosen?.side === "instructions") {
      this.chooseBlock(this.shown.listing.instructions[this.chosen.index][4]);
    }
  }

  /** A live listing may gain rows before the chosen one. */
  private keepChoice(old: Listing, fresh: Listing): void {
    if (!this.chosen) return;
    const { side, index } = this.chosen;
    const nameOf = (row: unknown[]): string => String(side === "source" ? row.slice(1) : row[0]);
    const rows: unknown[][] = fresh[side];
    const now = rows.findIndex((row) => nameOf(row) === nameOf(old[side][index]));
    this.chosen = now < 0 ? null : { side, index: now };
    this.draw();
  }

  private chooseCostliest(): void {
    if (!this.shown) return;
    const side = this.shown.listing.source.length > 0 ? "source" : "instructions";
    const { total } = this.shown.costs[side];
    if (total.length === 0) this.draw();
    else this.choose(side, total.indexOf(total.reduce((a, b) => Math.max(a, b))));
  }

  private chooseBlock(block: number): void {
    if (this.shown && block >= 0) this.choose("instructions", this.shown.listing.blocks[block][0]);
  }

  private choose(side: Side, index: number): void {
    this.chosen = { side, index };
    this.draw();
    for (const each of SIDES) {
      const marked = [...part(each).querySelectorAll<HTMLElement>("[aria-current], .linked")];
      const totalOf = (row: HTMLElement): number =>
        this.shown?.costs[each].total[Number(row.dataset.index)] ?? 0;
      const costliest = marked.sort((a, b) => totalOf(b) - totalOf(a)).at(0);
      if (costliest) reveal(costliest, part(each));
    }
  }

  /** Whether a row is on the other side from the chosen one, and stands for the same code. */
  private isLinked({ source, instructions }: Listing, side: Side, index: number): boolean {
    const { chosen } = this;
    if (!chosen || chosen.side === side) return false;
    if (side === "source") return instructions[chosen.index][3] === index;
    let row = instructions[index][3];
    while (row >= 0 && row !== chosen.index) row = source[row][0];
    return row >= 0;
  }

  private isMarked(listing: Listing, side: Side, index: number): boolean {
    const isChosen = this.chosen?.side === side && this.chosen.index === index;
    return isChosen || this.isLinked(listing, side, index);
  }

  private draw(): void {
    if (!this.shown) return;
    const { listing, costs } = this.shown;
    const { model, selection } = this.scene;
    const share = formatShare(percent(costs.total, selection.now.weights.total));
    const amount = `${selection.wording.amount(costs.total)}, ${share} of the selection`;
    patch(
      part("code-heading"),
      make("h2", { className: "name" }, labelOf(model.code.funcs[this.func])),
      make("p", { className: "faint" }, `${amount}. Shares below are of this function's total.`),
      ...listing.notes.map((note) => make("p", {}, note)),
    );
    for (const side of SIDES) part(side).hidden = listing[side].length === 0;
    patch(part("source-rows"), ...this.sourceRows(listing, costs));
    patch(part("instruction-rows"), ...this.instructionRows(listing, costs));
  }

  private sourceRows(listing: Listing, costs: ListingCosts): HTMLElement[] {
    const folds = !this.showsAll && listing.source.length > MOST_UNFOLDED_LINES;
    const matters = (index: number): boolean =>
      index === 0 || costs.source.total[index] > 0 || this.isMarked(listing, "source", index);
    const rows = new FoldedRows("line", () => this.unfold());
    listing.source.forEach(([, depth, isCall, label, text], index) => {
      const around = Array.from(
        { length: 2 * LINES_AROUND_COST + 1 },
        (_, step) => index + step - LINES_AROUND_COST,
      );
      if (folds && !around.some(matters)) {
        rows.fold(1);
        return;
      }
      const words = isCall ? `inlined ${text}` : label === "?" ? "(code with no line)" : text;
      const bars = make("span", { className: "faint" }, "│ ".repeat(depth));
      const code = make("td", { className: isCall ? "text faint" : "text" }, bars, words);
      rows.add(this.row(listing, costs, "source", index, numberCell(label, "faint"), code));
    });
    return rows.finish();
  }

  private instructionRows(listing: Listing, costs: ListingCosts): HTMLElement[] {
    const folds = !this.showsAll && listing.instructions.length > MOST_UNFOLDED_INSTRUCTIONS;
    const rows = new FoldedRows("instruction", () => this.unfold());
    listing.blocks.forEach(([first, end, title, jumpedFrom], block) => {
      if (title)
        rows.add(keyed(`title ${block}`, make("tr", {}, make("th", { colSpan: 5 }, title))));
      const indices = Array.from({ length: end - first }, (_, step) => first + step);
      const isMarked = (index: number): boolean => this.isMarked(listing, "instructions", index);
      if (folds && costs.blocks.total[block] === 0 && !indices.some(isMarked)) {
        rows.fold(indices.length);
        return;
      }
      const origins = jumpedFrom.flatMap((from) => [
        " ",
        this.link(`B${from + 1}`, () => this.choose("instructions", listing.blocks[from][1] - 1)),
      ]);
      const name = `B${block + 1}${origins.length > 0 ? ", jumped to from" : ""}`;
      const cells = [
        ...costCells(costs, costs.blocks, block),
        make("td", { colSpan: 3 }, name, ...origins),
      ];
      rows.add(keyed(`block ${block}`, make("tr", { className: "block" }, ...cells)));
      for (const index of indices) rows.add(this.instructionRow(listing, costs, index));
    });
    return rows.finish();
  }

  private instructionRow(listing: Listing, costs: ListingCosts, index: number): HTMLElement {
    const [address, text, block, row, target] = listing.instructions[index];
    const code = make("td", { className: "text" }, text);
    if (target >= 0) {
      const arrow = target <= block ? "↑" : "↓";
      code.append(
        "  ",
        this.link(`${arrow} B${target + 1}`, () => this.chooseBlock(target)),
      );
    }
    const label = numberCell(row < 0 ? "" : listing.source[row][3], "faint");
    return this.row(
      listing,
      costs,
      "instructions",
      index,
      numberCell(address, "faint"),
      label,
      code,
    );
  }

  private row(
    listing: Listing,
    costs: ListingCosts,
    side: Side,
    index: number,
    ...cells: HTMLElement[]
  ): HTMLElement {
    const className = this.isLinked(listing, side, index) ? "linked" : "";
    const onclick = (): void => this.choose(side, index);
    const row = make(
      "tr",
      { className, onclick },
      ...costCells(costs, costs[side], index),
      ...cells,
    );
    row.dataset.index = String(index);
    if (this.chosen?.side === side && this.chosen.index === index) row.ariaCurrent = "true";
    return keyed(String(index), row);
  }

  private link(text: string, go: () => void): HTMLElement {
    const onclick = (event: MouseEvent): void => {
      event.stopPropagation();
      go();
    };
    return make("button", { onclick, tabIndex: -1 }, text);
  }

  private unfold(): void {
    this.showsAll = true;
    if (this.chosen) this.choose(this.chosen.side, this.chosen.index);
    else this.draw();
  }
}

/** Collects a table's rows, with a button in place of each run that is left out. */
class FoldedRows {
  private readonly rows: HTMLElement[] = [];
  private folded = 0;

  constructor(
    private readonly noun: string,
    private readonly unfold: () => void,
  ) {}

  fold(count: number): void {
    this.folded += count;
  }

  add(row: HTMLElement): void {
    this.finish().push(row);
  }

  finish(): HTMLElement[] {
    if (this.folded > 0) {
      const text = `… ${formatCount(this.folded)} ${this.noun}${this.folded > 1 ? "s" : ""} with no cost`;
      const cell = make(
        "td",
        { colSpan: 5, className: "faint" },
        onceButton("Show all", this.unfold, text),
      );
      this.rows.push(make("tr", {}, cell));
    }
    this.folded = 0;
    return this.rows;
  }
}

function costCells(costs: ListingCosts, of: RowCosts, index: number): HTMLElement[] {
  return [of.self[index], of.total[index]].map((value) => {
    const share = percent(value, costs.total);
    return barCell(value === 0 ? "" : formatShare(share), share);
  });
}

/** Brings a row to the middle of its list, unless it is in sight. */
function reveal(row: HTMLElement, list: HTMLElement): void {
  const [box, frame] = [row, list].map((element) => element.getBoundingClientRect());
  const isInSight = box.top >= frame.top + 2 * box.height && box.bottom <= frame.bottom;
  if (!isInSight) list.scrollTop += box.top - frame.top - frame.height / 2;
}
