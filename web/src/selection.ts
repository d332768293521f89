import { funcOfFrame, type Func, type Model } from "./model";
import { compilePattern } from "./pattern";
import type { State } from "./state";
import type { Unit } from "./wire";

/** For each function, whether it passes; and for each path, whether it holds one that does. */
export class Marks {
  readonly funcs: Uint8Array;
  readonly paths: Uint8Array;

  constructor(model: Model, test: (func: Func) => boolean) {
    this.funcs = Uint8Array.from(model.funcs, (func) => Number(test(func)));
    this.paths = new Uint8Array(model.pathCount);
    const marked = Uint8Array.from(model.frameOfSite, (frame) => this.funcs[funcOfFrame(frame)]);
    const sites = model.pathSites.items;
    for (let path = 0; path < this.paths.length; path++) {
      const end = model.pathStarts[path + 1];
      let at = model.pathStarts[path];
      while (at < end && !marked[sites[at]]) at++;
      this.paths[path] = Number(at < end);
    }
  }

  static ofSearch(model: Model, search: string): Marks | null {
    const pattern = compilePattern(search);
    return pattern && new Marks(model, (func) => pattern.test(func.name));
  }
}

/** The weight of each path. */
export class Weights {
  readonly ofPath: Float64Array;
  total = 0;
  /** How many independent draws the total is worth, as in src/profile/comparison.cc. */
  readonly draws: number;

  constructor(model: Model, samples: number[], unit: Unit) {
    this.ofPath = new Float64Array(model.pathCount);
    let squares = 0;
    for (const sample of samples) {
      const value = model.sampleValues[sample];
      this.ofPath[model.samplePaths[sample]] += value;
      this.total += value;
      squares += value * value;
    }
    const isCount = unit === "samples" || unit === "events";
    this.draws = isCount || squares === 0 ? this.total : this.total ** 2 / squares;
  }

  sumOver(marks: Marks): number {
    return this.ofPath.reduce((sum, weight, path) => sum + weight * marks.paths[path], 0);
  }
}

/** The samples that pass every filter. All views show these. */
export class Selection {
  readonly event: number;
  readonly unit: Unit;
  readonly from: number;
  readonly to: number;
  /** Those that pass all but the time range, for the timeline. */
  readonly atAnyTime: number[];
  readonly samples: number[];
  readonly weights: Weights;
  /** The other side of a comparison. */
  readonly before: Weights | null = null;

  /** Changes whenever the selection would. */
  static key(state: State): string {
    const { event, process, thread, from, to, latest, truncated, root, hide } = state;
    const search = state.filter && state.search;
    return JSON.stringify([
      event,
      process,
      thread,
      from,
      to,
      latest,
      truncated,
      root,
      hide,
      search,
    ]);
  }

  constructor(model: Model, state: State, matches: Marks | null) {
    const { events, shown, mode } = model.header;
    const chosen = events.findIndex((event) => event.name === state.event);
    this.event = chosen < 0 || mode === "comparison" ? shown : chosen;
    this.unit = events[this.event].unit;
    this.from = state.latest > 0 ? model.duration - state.latest * 1e6 : state.from;
    this.to = state.latest > 0 || state.to < 0 ? Infinity : state.to;

    const paths = keptPaths(model, state, matches);
    const threads = model.threads.map(
      ({ pid, label }) =>
        ["", String(pid)].includes(state.process) && ["", label].includes(state.thread),
    );
    const samplesOf = (event: number): number[] => {
      const samples = [];
      for (let i = 0; i < model.sampleEvents.length; i++) {
        if (model.sampleEvents[i] !== event || !threads[model.sampleThreads[i]]) continue;
        if (paths[model.samplePaths[i]]) samples.push(i);
      }
      return samples;
    };
    this.atAnyTime = samplesOf(this.event);
    this.samples = this.atAnyTime.filter(
      (i) => model.sampleTimes[i] >= this.from && model.sampleTimes[i] < this.to,
    );
    this.weights = new Weights(model, this.samples, this.unit);
    if (mode === "comparison") this.before = new Weights(model, samplesOf(0), events[0].unit);
  }
}

function keptPaths(model: Model, state: State, matches: Marks | null): Uint8Array {
  const kept = new Uint8Array(model.pathCount).fill(1);
  const keep = (marks: Marks, wanted: number): void => {
    for (let path = 0; path < kept.length; path++) if (marks.paths[path] !== wanted) kept[path] = 0;
  };
  if (state.filter && matches) keep(matches, 1);
  if (state.truncated) keep(new Marks(model, (func) => func.kind === "truncated"), 1);
  if (state.root) keep(new Marks(model, (func) => model.keyOf(func) === state.root), 1);
  if (state.hide.length)
    keep(new Marks(model, (func) => state.hide.includes(model.keyOf(func))), 0);
  return kept;
}
