// One function's source and instructions, as src/code/listing_json.cc writes them, and their costs.
// An index of -1 stands for none.

import type { Model } from "./model";
import type { Paths } from "./paths";
import type { Weights } from "./weights";

export interface Listing {
  name: string;
  file: string;
  object: string;
  /** Sentences on what is missing or unsure. */
  notes: string[];
  /** A row is a line, or names a call that was inlined at its parent and has its lines under it. */
  source: [parent: number, depth: number, isCall: boolean, label: string, text: string][];
  /** `target` is the block that it jumps to. */
  instructions: [address: string, text: string, block: number, row: number, target: number][];
  /** The first block of each stretch of code has a title. */
  blocks: [first: number, end: number, title: string, jumpedFrom: number[]][];
  /** Each of the profile's locations that is in the function. */
  links: [location: number, row: number, instruction: number][];
}

/** The costs of one kind of row. A total counts each stack once, however it recurses. */
export class RowCosts {
  readonly self: Float64Array;
  readonly total: Float64Array;
  private readonly lastPaths: Int32Array;

  constructor(count: number) {
    this.self = new Float64Array(count);
    this.total = new Float64Array(count);
    this.lastPaths = new Int32Array(count).fill(-1);
  }

  add(row: number, path: number, weight: number, isSelf: boolean): void {
    if (isSelf) this.self[row] += weight;
    if (this.lastPaths[row] !== path) this.total[row] += weight;
    this.lastPaths[row] = path;
  }
}

/** What each part of a listing costs in a selection. src/code/listing_costs.cc works out the same. */
export class ListingCosts {
  readonly source: RowCosts;
  readonly instructions: RowCosts;
  readonly blocks: RowCosts;
  private readonly whole = new RowCosts(1);

  constructor(listing: Listing, model: Model, paths: Paths, weights: Weights) {
    this.source = new RowCosts(listing.source.length);
    this.instructions = new RowCosts(listing.instructions.length);
    this.blocks = new RowCosts(listing.blocks.length);
    const links = new Map(listing.links.map((link) => [link[0], link]));
    weights.ofPath.forEach((weight, path) => {
      if (weight === 0) return;
      const locations = model.locationsOf(path);
      if (!locations.some((location) => links.has(location))) return;
      this.whole.add(0, path, weight, false);
      const charged = model.chargedLocation(paths, path);
      locations.forEach((location, index) => {
        const [, row = -1, instruction = -1] = links.get(location) ?? [];
        const isSelf = index === charged;
        for (let outer = row; outer >= 0; outer = listing.source[outer][0]) {
          this.source.add(outer, path, weight, isSelf && outer === row);
        }
        if (instruction < 0) return;
        this.instructions.add(instruction, path, weight, isSelf);
        this.blocks.add(listing.instructions[instruction][2], path, weight, isSelf);
      });
    });
  }

  get total(): number {
    return this.whole.total[0];
  }
}
