import type { Samples } from "./samples";
import type { Header, Labels } from "./wire";

/** The labels of samples, which come from their contexts and their threads. */
export class LabelTable {
  readonly keys = new Set<string>();

  private readonly ofThreads: Labels[] = [];
  private readonly ofContexts: Labels[] = [];

  constructor(private readonly samples: Samples) {}

  get contextCount(): number {
    return this.ofContexts.length;
  }

  add({ threads, contexts }: Header): void {
    const keep = (labels: Labels, list: Labels[]): void => {
      list.push(labels);
      for (const [key] of labels) this.keys.add(key);
    };
    for (const { labels } of threads) keep(labels, this.ofThreads);
    for (const labels of contexts) keep(labels, this.ofContexts);
  }

  /** Returns what gives a sample's value for the key. That is empty if it has no such label. */
  valuesOf(key: string): (sample: number) => string {
    const valueIn = (labels: Labels): string => labels.find(([name]) => name === key)?.[1] ?? "";
    const byThread = this.ofThreads.map(valueIn);
    const byContext = this.ofContexts.map(valueIn);
    const { contexts, threads } = this.samples;
    return (sample) =>
      (contexts[sample] >= 0 && byContext[contexts[sample]]) || byThread[threads[sample]];
  }
}
