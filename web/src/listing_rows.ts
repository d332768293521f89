import { barCell, make, numberCell, onceButton } from "./dom";
import { formatCount, formatShare, percent } from "./format";
import type { Listing, ListingCosts, RowCosts } from "./listing";
import { keyed } from "./patch";

// src/code/listing_text.cc folds by the same numbers.
const MOST_UNFOLDED_LINES = 100;
const MOST_UNFOLDED_INSTRUCTIONS = 200;
const LINES_AROUND_COST = 3;

export type Side = "source" | "instructions";

export interface Choice {
  side: Side;
  index: number;
}

interface Actions {
  choose: (side: Side, index: number) => void;
  unfold: () => void;
}

/** Makes the rows of a listing's two tables. A long one leaves out what is far from any cost or mark. */
export class ListingRows {
  constructor(
    private readonly listing: Listing,
    private readonly costs: ListingCosts,
    private readonly chosen: Choice | null,
    private readonly showsAll: boolean,
    private readonly actions: Actions,
  ) {}

  source(): HTMLElement[] {
    const { listing, costs } = this;
    const folds = !this.showsAll && listing.source.length > MOST_UNFOLDED_LINES;
    const matters = (index: number): boolean =>
      index === 0 || costs.source.total[index] > 0 || this.isMarked("source", index);
    const rows = new FoldedRows("line", this.actions.unfold);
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
      rows.add(this.row("source", index, numberCell(label, "faint"), code));
    });
    return rows.finish();
  }

  instructions(): HTMLElement[] {
    const { listing, costs } = this;
    const folds = !this.showsAll && listing.instructions.length > MOST_UNFOLDED_INSTRUCTIONS;
    const rows = new FoldedRows("instruction", this.actions.unfold);
    listing.blocks.forEach(([first, end, title, jumpedFrom], block) => {
      if (title)
        rows.add(keyed(`title ${block}`, make("tr", {}, make("th", { colSpan: 5 }, title))));
      const indices = Array.from({ length: end - first }, (_, step) => first + step);
      const isMarked = (index: number): boolean => this.isMarked("instructions", index);
      if (folds && costs.blocks.total[block] === 0 && !indices.some(isMarked)) {
        rows.fold(indices.length);
        return;
      }
      const origins = jumpedFrom.flatMap((from) => [
        " ",
        this.link(`B${from + 1}`, () =>
          this.actions.choose("instructions", listing.blocks[from][1] - 1),
        ),
      ]);
      const name = `B${block + 1}${origins.length > 0 ? ", jumped to from" : ""}`;
      const cells = [
        ...costCells(costs, costs.blocks, block),
        make("td", { colSpan: 3 }, name, ...origins),
      ];
      rows.add(keyed(`block ${block}`, make("tr", { className: "block" }, ...cells)));
      for (const index of indices) rows.add(this.instructionRow(index));
    });
    return rows.finish();
  }

  private instructionRow(index: number): HTMLElement {
    const { listing } = this;
    const [address, text, block, row, target] = listing.instructions[index];
    const code = make("td", { className: "text" }, text);
    if (target >= 0) {
      const arrow = target <= block ? "↑" : "↓";
      code.append(
        "  ",
        this.link(`${arrow} B${target + 1}`, () =>
          this.actions.choose("instructions", listing.blocks[target][0]),
        ),
      );
    }
    const label = numberCell(row < 0 ? "" : listing.source[row][3], "faint");
    return this.row("instructions", index, numberCell(address, "faint"), label, code);
  }

  private row(side: Side, index: number, ...cells: HTMLElement[]): HTMLElement {
    const className = this.isLinked(side, index) ? "linked" : "";
    const onclick = (): void => this.actions.choose(side, index);
    const row = make(
      "tr",
      { className, onclick },
      ...costCells(this.costs, this.costs[side], index),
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

  /** Whether a row is on the other side from the chosen one, and stands for the same code. */
  private isLinked(side: Side, index: number): boolean {
    const { source, instructions } = this.listing;
    const { chosen } = this;
    if (!chosen || chosen.side === side) return false;
    if (side === "source") return instructions[chosen.index][3] === index;
    let row = instructions[index][3];
    while (row >= 0 && row !== chosen.index) row = source[row][0];
    return row >= 0;
  }

  private isMarked(side: Side, index: number): boolean {
    const isChosen = this.chosen?.side === side && this.chosen.index === index;
    return isChosen || this.isLinked(side, index);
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
