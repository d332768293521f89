import type { Header, Reader, Thread } from "./wire";

/** The first five are FrameKind's, in its order. */
export const KINDS = [
  "native",
  "kernel",
  "jit",
  "interpreted",
  "marker",
  "truncated",
  "process",
] as const;
export type Kind = (typeof KINDS)[number];

export interface Func {
  name: string;
  kind: Kind;
  object: string;
  file: string;
}

/** A line of a function, as one frame of a stack. */
export interface Site {
  func: number;
  file: string;
  line: number;
}

/** A list of integers that is compact and quick to scan. Only `length` of `items` are in use. */
class Ints {
  items = new Int32Array(1024);
  length = 0;

  push(value: number): void {
    if (this.length === this.items.length) {
      const larger = new Int32Array(2 * this.length);
      larger.set(this.items);
      this.items = larger;
    }
    this.items[this.length++] = value;
  }
}

/** A box in the flame graph stands for a frame: a function, and whether it was inlined. */
export const funcOfFrame = (frame: number): number => frame >> 1;
export const isInlined = (frame: number): boolean => (frame & 1) === 1;

/** The profile. It only grows, so every index stays valid. */
export class Model {
  readonly funcs: Func[] = [];
  readonly sites: Site[] = [];
  readonly frameOfSite: number[] = [];
  readonly threads: Thread[] = [];

  /** A path is a process and a stack: the sites from pathStarts[p] to before pathStarts[p + 1]. */
  readonly pathSites = new Ints();
  readonly pathStarts = [0];

  readonly samplePaths: number[] = [];
  readonly sampleThreads: number[] = [];
  readonly sampleEvents: number[] = [];
  readonly sampleValues: number[] = [];
  readonly sampleTimes: number[] = [];
  /** Of the last sample; -1 if none has a time. */
  lastTime = -1;

  private readonly wireFunctions: Header["functions"] = [];
  private readonly locations: number[][] = [];
  private readonly stackLocations = new Ints();
  private readonly stackStarts = [0];
  private readonly processSites: number[] = [];
  private readonly funcIds = new Map<string, number>();
  private readonly siteIds = new Map<string, number>();
  /** By process site, then by stack. */
  private readonly pathIds = new Map<number, Map<number, number>>();

  constructor(public header: Header) {}

  get pathCount(): number {
    return this.pathStarts.length - 1;
  }

  get duration(): number {
    return Math.max(this.header.duration, this.lastTime + 1);
  }

  /** What a server needs to know to send only what is new. */
  cursor(): Record<string, number> {
    return {
      generation: this.header.generation,
      functions: this.wireFunctions.length,
      locations: this.locations.length,
      stacks: this.stackStarts.length - 1,
      threads: this.threads.length,
      samples: this.samplePaths.length,
    };
  }

  add(reader: Reader): void {
    this.header = reader.header;
    for (const entry of this.header.functions) this.wireFunctions.push(entry);
    for (const thread of this.header.threads) {
      this.threads.push(thread);
      const func: Func = { name: thread.process, kind: "process", object: "", file: "" };
      this.processSites.push(thread.process === "" ? -1 : this.site(func, false, 0));
    }
    this.addLocations(reader);
    for (let stacks = reader.next(); stacks > 0; stacks--) {
      for (let size = reader.next(); size > 0; size--) this.stackLocations.push(reader.next());
      this.stackStarts.push(this.stackLocations.length);
    }
    this.addSamples(reader);
  }

  /** Tells functions apart in a URL. */
  keyOf(func: Func): string {
    return this.header.mode === "comparison" || !func.object
      ? func.name
      : `${func.name} in ${func.object}`;
  }

  private site(func: Func, inlined: boolean, line: number): number {
    // Two builds should line up though their files differ, and folded text has few kinds.
    const loose = this.header.mode === "comparison" && func.kind !== "kernel";
    const funcKey = `${loose ? "" : func.kind} ${this.keyOf(func)}`;
    let id = this.funcIds.get(funcKey);
    if (id === undefined) this.funcIds.set(funcKey, (id = this.funcs.push(func) - 1));
    const frame = 2 * id + Number(inlined && !loose);
    const siteKey = `${frame} ${line} ${func.file}`;
    let site = this.siteIds.get(siteKey);
    if (site === undefined) {
      this.siteIds.set(siteKey, (site = this.sites.push({ func: id, file: func.file, line }) - 1));
      this.frameOfSite.push(frame);
    }
    return site;
  }

  private addLocations(reader: Reader): void {
    let unnamed = 0;
    for (let count = reader.next(); count > 0; count--) {
      const kind = KINDS[reader.next()];
      const objectNumber = reader.next();
      const object = objectNumber === 0 ? "" : this.header.objects[objectNumber - 1];
      const sites: number[] = [];
      for (let lines = reader.next(); lines > 0; lines--) {
        const [name, file] = this.wireFunctions[reader.next()];
        const cut = kind === "marker" && name.startsWith("[truncated");
        const func = {
          name: name || "[unknown]",
          kind: cut ? "truncated" : kind,
          object,
          file,
        } as const;
        sites.push(this.site(func, sites.length > 0, reader.next()));
      }
      if (sites.length === 0) {
        sites.push(
          this.site({ name: this.header.addresses[unnamed++], kind, object, file: "" }, false, 0),
        );
      }
      this.locations.push(sites);
    }
  }

  private addSamples(reader: Reader): void {
    const count = reader.next();
    const stacks = Int32Array.from({ length: count }, () => reader.next());
    for (const stack of stacks) {
      const thread = reader.next();
      this.sampleThreads.push(thread);
      this.samplePaths.push(this.path(this.processSites[thread], stack));
    }
    for (let i = 0; i < count; i++) this.sampleEvents.push(reader.next());
    for (let i = 0; i < count; i++) this.sampleValues.push(reader.next());
    for (let i = 0, time = 0; i < count; i++) {
      this.sampleTimes.push((time += reader.nextSigned()));
      this.lastTime = Math.max(this.lastTime, time);
    }
  }

  private path(process: number, stack: number): number {
    let ids = this.pathIds.get(process);
    if (!ids) this.pathIds.set(process, (ids = new Map<number, number>()));
    const known = ids.get(stack);
    if (known !== undefined) return known;
    if (process >= 0) this.pathSites.push(process);
    for (let at = this.stackStarts[stack]; at < this.stackStarts[stack + 1]; at++) {
      for (const site of this.locations[this.stackLocations.items[at]]) this.pathSites.push(site);
    }
    ids.set(stack, this.pathCount);
    return this.pathStarts.push(this.pathSites.length) - 2;
  }
}
