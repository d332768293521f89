// What src/formats/html.cc writes. After gunzip, every number is a varint:
//   the header's size in bytes, then the header as JSON
//   a count of locations; for each: kind, object + 1, a count of lines, then (function, line) pairs
//   a count of stacks; for each: a count of locations, then those
//   a count of samples; then their stacks, threads, events, values, and zigzag steps of time
// Lines and locations come outermost first. Times are microseconds, or -1. An update from a server
// holds only the functions, locations, stacks, threads and samples past those that we have.

export type Unit = "samples" | "nanoseconds" | "bytes" | "events";

export interface Thread {
  process: string;
  label: string;
  pid: number;
}

export interface Header {
  mode: "file" | "comparison" | "served" | "live" | "ended";
  generation: number;
  shown: number;
  title: string;
  duration: number;
  quality: {
    taken: number;
    lost: number;
    summary: string;
    truncated: { reason: string; count: number }[];
  };
  events: { name: string; unit: Unit }[];
  objects: string[];
  functions: [name: string, file: string][];
  /** The names of the locations that have no lines, in order. */
  addresses: string[];
  threads: Thread[];
}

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
