import { labelOf } from "./code";
import { make, part } from "./dom";
import { formatShare, percent } from "./format";
import { ListingCosts, type Listing } from "./listing";
import { ListingRows, type Choice, type Side } from "./listing_rows";
import { Listings } from "./listings";
import { patch } from "./patch";
import type { Scene } from "./scene";

const SIDES: Side[] = ["source", "instructions"];

/** One function's source beside its instructions. Choosing a row of either marks those of the other. */
export class Annotation {
  private readonly listings = new Listings(() => this.update(this.scene, this.func));
  private func = -1;
  private key = "";
  private shown: { listing: Listing; costs: ListingCosts; scene: Scene } | null = null;
  private chosen: Choice | null = null;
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
    if (!this.shown || this.chosen?.side !== "instructions") return;
    const { instructions, blocks } = this.shown.listing;
    const target = instructions[this.chosen.index][4];
    if (target >= 0) this.choose("instructions", blocks[target][0]);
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
    const rows = new ListingRows(listing, costs, this.chosen, this.showsAll, {
      choose: (side, index) => this.choose(side, index),
      unfold: () => this.unfold(),
    });
    patch(part("source-rows"), ...rows.source());
    patch(part("instruction-rows"), ...rows.instructions());
  }

  private unfold(): void {
    this.showsAll = true;
    if (this.chosen) this.choose(this.chosen.side, this.chosen.index);
    else this.draw();
  }
}

/** Brings a row to the middle of its list, unless it is in sight. */
function reveal(row: HTMLElement, list: HTMLElement): void {
  const [box, frame] = [row, list].map((element) => element.getBoundingClientRect());
  const isInSight = box.top >= frame.top + 2 * box.height && box.bottom <= frame.bottom;
  if (!isInSight) list.scrollTop += box.top - frame.top - frame.height / 2;
}
