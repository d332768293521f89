import { Wording } from "./format";
import type { Model } from "./model";
import { RUNNING, type Paths } from "./paths";
import type { TimeRange } from "./samples";
import type { State } from "./state";
import { Marks, Weights, type Mask } from "./weights";
import type { Comparison } from "./wire";

/** The filters that keep or drop whole stacks. */
type Filter = "search" | "truncated" | "root" | "hide";

/** One event's weights. In a comparison there are two of these, and their weights are amounts. */
export class Side {
  readonly weights: Weights;

  constructor(
    /** The event's total with nothing left out. */
    readonly whole: number,
    /** The weights in the chosen threads, label and range. */
    private readonly unfiltered: Weights,
    private readonly filters: Map<Filter, Mask>,
  ) {
    this.weights = unfiltered.within(...filters.values());
  }

  /** What the weights would be with that filter off. */
  without(filter: Filter): Weights {
    if (!this.filters.has(filter)) return this.weights;
    const others = [...this.filters].filter(([name]) => name !== filter);
    return this.unfiltered.within(...others.map(([, mask]) => mask));
  }
}

/** The samples that pass every filter. All views show these. */
export class Selection {
  readonly event: number;
  readonly wording: Wording;
  /** The chosen time, or null for all of it. */
  readonly range: TimeRange | null;
  readonly isFiltered: boolean;
  /** The chosen event, which in a comparison is the later side. */
  readonly now: Side;
  readonly before: Side | null = null;

  // A comparison has no timeline and no pickers, so it leaves these five empty.
  readonly samples: number[] = [];
  /** The samples that pass all but the range, for the timeline. */
  readonly atAnyTime: number[] = [];
  /** The indices into STATES of those samples. */
  readonly states = new Set<number>();
  /** The weight that each thread would have if it were chosen. */
  readonly ofThread: Float64Array;
  /** The same for each value of the chosen label. Samples that lack it are under "". */
  readonly ofValue = new Map<string, number>();

  /** This changes whenever the selection would, unless it is the matches that have changed. */
  static key(state: State): string {
    const { event, process, thread, from, to, latest, own, shares } = state;
    const filters = [
      state.filter,
      state.truncated,
      state.root,
      state.hide,
      state.label,
      state.value,
    ];
    return JSON.stringify([event, process, thread, from, to, latest, own, shares, filters]);
  }

  constructor(
    private readonly model: Model,
    private readonly paths: Paths,
    state: State,
    matches: Marks | null,
  ) {
    const { events, shown, comparison } = model.header;
    const chosen = events.findIndex((event) => event.name === state.event);
    this.event = chosen < 0 || comparison ? shown : chosen;
    const per = comparison && (state.shares ? "share" : comparison.per);
    this.wording = new Wording(events[this.event].unit, per);
    this.range = rangeOf(model, state, events[this.event].isSnapshot);
    this.ofThread = new Float64Array(model.threads.length);
    const filters = filtersOf(paths, state, matches);
    this.isFiltered = filters.size > 0;
    if (comparison) {
      [this.before, this.now] = [0, 1].map((side) => this.compare(side, comparison, filters));
    } else {
      this.now = this.choose(state, filters);
    }
  }

  get sides(): Side[] {
    return this.before ? [this.before, this.now] : [this.now];
  }

  get isEmpty(): boolean {
    return this.sides.every((side) => side.weights.total === 0);
  }

  get hasWaits(): boolean {
    return [...this.states].some((state) => state !== RUNNING);
  }

  /** The part of a sample's value that lies in the range. */
  valueOfSample(sample: number): number {
    const { samples } = this.model;
    return this.range ? samples.valueIn(sample, this.range) : samples.values[sample];
  }

  private choose(
    { process, thread, label, value: wanted }: State,
    filters: Map<Filter, Mask>,
  ): Side {
    const { samples } = this.model;
    const isChosen = this.model.threads.map(
      ({ pid, label }) => ["", String(pid)].includes(process) && ["", label].includes(thread),
    );
    const labelOf = label ? this.model.labels.valuesOf(label) : null;
    const masks = [...filters.values()];
    const ofPath = new Float64Array(this.paths.count);
    let whole = 0;
    for (let sample = 0; sample < samples.count; sample++) {
      if (samples.events[sample] !== this.event) continue;
      whole += samples.values[sample];
      const path = samples.paths[sample];
      const value = this.valueOfSample(sample);
      const passes = passesAll(masks, path);
      const text = labelOf ? labelOf(sample) : "";
      const hasValue = !labelOf || wanted === "" || text === wanted;
      if (passes && hasValue) this.ofThread[samples.threads[sample]] += value;
      if (!isChosen[samples.threads[sample]]) continue;
      if (passes && labelOf) this.ofValue.set(text, value + (this.ofValue.get(text) ?? 0));
      if (!hasValue) continue;
      ofPath[path] += value;
      if (!passes) continue;
      this.atAnyTime.push(sample);
      this.states.add(this.paths.states[path]);
      if (value !== 0) this.samples.push(sample);
    }
    return new Side(whole, new Weights(ofPath), filters);
  }

  /** No filter changes a divisor, so a function that grew has still grown when it is alone. */
  private compare(side: number, { divisors }: Comparison, filters: Map<Filter, Mask>): Side {
    const { samples } = this.model;
    const sums = new Float64Array(this.paths.count);
    for (let sample = 0; sample < samples.count; sample++) {
      if (samples.events[sample] === side) sums[samples.paths[sample]] += samples.values[sample];
    }
    const divisor = this.wording.per === "share" ? new Weights(sums).total / 100 : divisors[side];
    const amounts = new Weights(sums.map((sum) => sum / (divisor || 1)));
    return new Side(amounts.total, amounts, filters);
  }
}

function passesAll(masks: Mask[], path: number): boolean {
  for (const mask of masks) if (!mask[path]) return false;
  return true;
}

function rangeOf(model: Model, { from, to, latest }: State, isSnapshot: boolean): TimeRange | null {
  if (!model.hasTimes) return null;
  if (latest > 0 && !isSnapshot) {
    return { from: Math.max(0, model.duration - latest * 1e6), to: model.duration };
  }
  return from < 0 && to < 0 ? null : { from: Math.max(0, from), to: to < 0 ? model.duration : to };
}

function filtersOf(paths: Paths, state: State, matches: Marks | null): Map<Filter, Mask> {
  const holding = (keys: string[]): Mask => {
    const funcs = keys.map((key) => paths.code.find(key));
    return new Marks(paths, (_, id) => funcs.includes(id)).paths;
  };
  const isTruncated = (marker: number): number => Number(marker >= 0);
  const not = (bit: number): number => 1 - bit;
  const filters = new Map<Filter, Mask>();
  if (state.filter && matches) filters.set("search", matches.paths);
  if (state.truncated) filters.set("truncated", Uint8Array.from(paths.truncations, isTruncated));
  if (state.root) filters.set("root", holding([state.root]));
  if (state.hide.length > 0) filters.set("hide", holding(state.hide).map(not));
  return filters;
}
