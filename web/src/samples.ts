import type { Reader } from "./wire";

/** Microseconds, from `from` to before `to`. */
export interface TimeRange {
  from: number;
  to: number;
}

/** The samples, as a column for each field. */
export class Samples {
  readonly paths: number[] = [];
  readonly threads: number[] = [];
  readonly events: number[] = [];
  readonly values: number[] = [];
  readonly times: number[] = [];
  readonly spans: number[] = [];
  /** The thread that caused each wait, or -1. */
  readonly causes: number[] = [];
  /** The context of each sample, or -1. */
  readonly contexts: number[] = [];
  /** The threads that have samples. Others may be only causes. */
  readonly sampledThreads = new Set<number>();
  /** When the last of them ended, or 0 if none has a time. */
  endTime = 0;

  get count(): number {
    return this.paths.length;
  }

  /** An instant counts as lasting for one microsecond. */
  endOf(sample: number): number {
    return this.times[sample] + Math.max(1, this.spans[sample]);
  }

  /** The part of a sample's value that lies in the range. It is spread evenly over its span. */
  valueIn(sample: number, { from, to }: TimeRange): number {
    const start = this.times[sample];
    const end = this.endOf(sample);
    if (start >= from && end <= to) return this.values[sample];
    const overlap = Math.min(end, to) - Math.max(start, from);
    return overlap > 0 ? (this.values[sample] * overlap) / (end - start) : 0;
  }

  read(reader: Reader, pathOf: (thread: number, stack: number) => number): void {
    const first = Math.min(this.count, reader.header.firstSample);
    const { paths, threads, events, values, times, spans, causes, contexts } = this;
    for (const column of [paths, threads, events, values, times, spans, causes, contexts]) {
      column.length = first;
    }

    const count = reader.next();
    const stacks = Int32Array.from({ length: count }, () => reader.next());
    for (const stack of stacks) {
      const thread = reader.next();
      threads.push(thread);
      this.sampledThreads.add(thread);
      paths.push(pathOf(thread, stack));
    }
    for (let i = 0; i < count; i++) events.push(reader.next());
    for (let i = 0; i < count; i++) values.push(reader.next());
    for (let i = 0, time = 0; i < count; i++) times.push((time += reader.nextSigned()));
    for (let sample = first; sample < first + count; sample++) {
      spans.push(reader.next());
      if (times[sample] >= 0) this.endTime = Math.max(this.endTime, this.endOf(sample));
    }
    for (let i = 0; i < count; i++) causes.push(reader.next() - 1);
    for (let i = 0; i < count; i++) contexts.push(reader.next() - 1);
  }
}
