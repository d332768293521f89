// What src/formats/html.cc writes. After gunzip, every number is a varint:
//   the header's size in bytes, then the header as JSON
//   a count of locations; for each: kind, object + 1, a count of lines, (function, line) pairs, and
//     then for each line, or once if it has none, 1 if that frame is system code and 0 if not
//   a count of stacks; for each: a count of locations, then those
//   a count of samples; then their stacks, threads, events, values, zigzag steps of time, spans, and
//     the threads that caused them and their contexts, both plus one
// Lines and locations come outermost first. Times and spans are microseconds; a time may be -1 for
// none, and an instant has a span of 0. An update from a server holds only the functions,
// locations, stacks, threads, contexts and samples past those that the page's cursor says it has.

import type { Listing } from "./listing";

export type Unit = "samples" | "nanoseconds" | "bytes" | "events";

export type Labels = [key: string, value: string][];

export interface Thread {
  process: string;
  label: string;
  pid: number;
  labels: Labels;
}

/** Events 0 and 1 are the two sides, before and after, and have the same unit. */
export interface Comparison {
  /** What an amount is: the mean for one run or call, the cost of one second, or a percentage. */
  per: "run" | "second" | "share" | "call";
  /** An amount is a sum of sample values over its side's divisor. */
  divisors: [before: number, after: number];
  summary: string;
  /** Noise is the largest change of amount that chance explains, with no filter on. */
  totalNoise: number;
  noise: [name: string, home: string, isKernel: boolean, self: number, total: number][];
}

export interface Header {
  mode: "file" | "comparison" | "served" | "live" | "ended";
  /** This changes when the server rebuilds its tables. The update then holds everything. */
  generation: number;
  shown: number;
  title: string;
  duration: number;
  quality: { isKnown: boolean; taken: number; lost: number };
  /** A snapshot shows what is so now, such as live memory, rather than what has happened. */
  events: { name: string; unit: Unit; isSnapshot: boolean }[];
  /** The target's memory over time: its live bytes, and how far its resident memory had grown. */
  heap: [time: number, live: number, residentGrowth: number][];
  objects: string[];
  /** `file` holds the entry's lines, and `home` is the file that defines the function. */
  functions: [name: string, file: string, home: string][];
  /** The names of the locations that have no lines, in order. */
  addresses: string[];
  threads: Thread[];
  /** What a thread was working on when a sample was taken. */
  contexts: Labels[];
  /** The update's samples replace those from this index on. */
  firstSample: number;
  /** Samples past this many belong to a snapshot, which the next update replaces. */
  lastingSamples: number;
  /** The suffixes of the formats that a server offers. */
  exports: string[];
  comparison?: Comparison;
  /** A page that is a file has these only if it was written with --embed-source. */
  listings?: Listing[];
}

/** How much of the server's profile the page already has. */
export type Cursor = Record<
  "generation" | "functions" | "locations" | "stacks" | "threads" | "contexts" | "samples",
  number
>;

export class Reader {
  private offset = 0;
  readonly header: Header;

  constructor(private readonly bytes: Uint8Array) {
    const end = this.next() + this.offset;
    this.header = JSON.parse(new TextDecoder().decode(bytes.subarray(this.offset, end))) as Header;
    this.offset = end;
  }

  static async unpack(packed: Blob): Promise<Reader> {
    const stream = packed.stream().pipeThrough(new DecompressionStream("gzip"));
    return new Reader(new Uint8Array(await new Response(stream).arrayBuffer()));
  }

  next(): number {
    // Nearly every number fits in three bytes, and so in integer arithmetic.
    let value = 0;
    for (let shift = 0; shift < 21; shift += 7) {
      const byte = this.bytes[this.offset++];
      value |= (byte & 127) << shift;
      if (!(byte & 128)) return value;
    }
    for (let scale = 2 ** 21; ; scale *= 128) {
      const byte = this.bytes[this.offset++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  nextSigned(): number {
    const value = this.next();
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }
}
