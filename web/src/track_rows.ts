import type { Samples, TimeRange } from "./samples";
import type { Scene } from "./scene";

/** A canvas can be only so tall. */
const MOST_ROWS = 500;

/** The selection's samples by thread, each row in order of time. */
export class TrackRows {
  readonly range: TimeRange;
  readonly threads: number[];
  /** How many of the lightest threads have no row. */
  readonly leftOut: number;

  private readonly samples: Samples;
  private readonly ofThread = new Map<number, number[]>();

  constructor(private readonly scene: Scene) {
    const { model, selection } = scene;
    const { times, threads } = (this.samples = model.samples);
    this.range = selection.range ?? { from: 0, to: model.duration };
    for (const sample of selection.samples) {
      const row = this.ofThread.get(threads[sample]);
      if (row) row.push(sample);
      else this.ofThread.set(threads[sample], [sample]);
    }
    for (const row of this.ofThread.values()) row.sort((a, b) => times[a] - times[b]);
    const collator = new Intl.Collator("en", { numeric: true });
    this.threads = [...this.ofThread.keys()]
      .sort((a, b) => selection.ofThread[b] - selection.ofThread[a])
      .slice(0, MOST_ROWS)
      .sort((a, b) => {
        const [one, other] = [model.threads[a], model.threads[b]];
        return one.pid - other.pid || collator.compare(one.label, other.label);
      });
    this.leftOut = this.ofThread.size - this.threads.length;
  }

  samplesOf(row: number): number[] {
    return this.ofThread.get(this.threads[row]) ?? [];
  }

  rowOf(sample: number): number {
    return this.threads.indexOf(this.samples.threads[sample]);
  }

  /** A tick of the clock is an instant. Ticks come unevenly, so each spans a period either way. */
  spanOf(sample: number): TimeRange {
    const { times, spans, values } = this.samples;
    if (spans[sample] > 0) return { from: times[sample], to: times[sample] + spans[sample] };
    const half = Math.max(0.5, values[sample] / 1000);
    return { from: times[sample] - half, to: times[sample] + half };
  }

  /** The microseconds of a sample that lie in `range`. */
  timeIn(sample: number, range: TimeRange): number {
    const { from, to } = this.spanOf(sample);
    const overlap = Math.min(to, range.to) - Math.max(from, range.from);
    return overlap > 0 ? (overlap / (to - from)) * (this.samples.values[sample] / 1000) : 0;
  }

  /** The sample of a row that has the most time in `range`, or -1. */
  heaviestIn(row: number, range: TimeRange): number {
    let heaviest = -1;
    let most = 0;
    for (const sample of this.samplesOf(row)) {
      const time = this.timeIn(sample, range);
      if (time > most) [heaviest, most] = [sample, time];
    }
    return heaviest;
  }

  /** The sample that is a step along the row, or at about that time in a neighbouring row. */
  neighbour(sample: number, along: number, across: number): number {
    if (sample < 0) return this.samplesOf(0).at(0) ?? -1;
    const row = this.samplesOf(this.rowOf(sample) + across);
    if (across === 0) return row[row.indexOf(sample) + along] ?? -1;
    const time = this.samples.times[sample];
    return row.find((other) => this.spanOf(other).to > time) ?? row.at(-1) ?? -1;
  }

  /** Unlike its index, this means the same in a link and after an update. */
  keyOf(sample: number): string {
    const { times, values, threads } = this.samples;
    return `${times[sample]} ${values[sample]} ${this.scene.model.threads[threads[sample]].label}`;
  }

  /** The sample with that key, or -1. */
  find(key: string): number {
    const time = parseInt(key);
    const isIt = (sample: number): boolean =>
      this.samples.times[sample] === time && this.keyOf(sample) === key;
    return key === "" ? -1 : (this.scene.selection.samples.find(isIt) ?? -1);
  }
}
