import { Code, funcOfFrame, KINDS, type Identity } from "./code";
import { Ints } from "./ints";
import { LabelTable } from "./labels";
import { Paths } from "./paths";
import { Samples } from "./samples";
import type { Cursor, Header, Reader, Thread } from "./wire";

const SYSTEM_CODE: Identity = { name: "[system code]", kind: "native", object: "", file: "" };

/** The profile, put together from what the page was given and from a server's updates. */
export class Model {
  readonly code: Code;
  readonly samples = new Samples();
  readonly threads: Thread[] = [];
  readonly labels = new LabelTable(this.samples);

  private readonly allPaths: Paths;
  private readonly ownPaths: Paths;
  private readonly systemCodeSite: number;
  private readonly wireFunctions: Header["functions"] = [];
  private readonly locations: number[][] = [];
  private readonly stackLocations = new Ints();
  private readonly stackStarts = [0];
  private readonly processSites: number[] = [];
  private readonly stackOfPath: number[] = [];
  /** By process site, then by stack. */
  private readonly pathIds = new Map<number, Map<number, number>>();

  constructor(public header: Header) {
    this.code = new Code(header.mode === "comparison");
    this.allPaths = new Paths(this.code);
    this.ownPaths = new Paths(this.code);
    this.systemCodeSite = this.code.site(SYSTEM_CODE);
  }

  /** The two sides of a comparison share no clock. */
  get hasTimes(): boolean {
    return this.samples.endTime > 0 && !this.header.comparison;
  }

  get duration(): number {
    return Math.max(this.header.duration, this.samples.endTime);
  }

  /** A path has the same index with and without its system code. */
  paths(onlyOwnCode: boolean): Paths {
    if (!onlyOwnCode) return this.allPaths;
    this.ownPaths.addOwnCodeOf(this.allPaths, this.systemCodeSite);
    return this.ownPaths;
  }

  /** Those of a path's stack, outermost first. */
  locationsOf(path: number): Int32Array {
    const stack = this.stackOfPath[path];
    return this.stackLocations.items.subarray(this.stackStarts[stack], this.stackStarts[stack + 1]);
  }

  /** The index among those of the location that has the path's self cost, or -1. */
  chargedLocation(paths: Paths, path: number): number {
    const site = paths.sites.items[paths.charged[path]];
    // Of a wait's frames, those of its cause come after its own.
    const cause = paths.causes[path] < 0 ? -1 : paths.sites.items[paths.causes[path]];
    let charged = -1;
    for (const [index, location] of this.locationsOf(path).entries()) {
      if (this.locations[location].includes(cause)) break;
      if (this.locations[location].includes(site)) charged = index;
    }
    return charged;
  }

  countLocationsOf(func: number): number {
    const isOwn = (site: number): boolean => funcOfFrame(this.code.frameOfSite[site]) === func;
    return this.locations.filter((sites) => sites.some(isOwn)).length;
  }

  cursor(): Cursor {
    return {
      generation: this.header.generation,
      functions: this.wireFunctions.length,
      locations: this.locations.length,
      stacks: this.stackStarts.length - 1,
      threads: this.threads.length,
      contexts: this.labels.contextCount,
      samples: this.header.lastingSamples,
    };
  }

  add(reader: Reader): void {
    this.header = reader.header;
    for (const entry of this.header.functions) this.wireFunctions.push(entry);
    this.labels.add(this.header);
    for (const thread of this.header.threads) {
      this.threads.push(thread);
      const process: Identity = { name: thread.process, kind: "process", object: "", file: "" };
      this.processSites.push(thread.process === "" ? -1 : this.code.site(process));
    }
    const addresses = this.header.addresses.values();
    for (let count = reader.next(); count > 0; count--) this.addLocation(reader, addresses);
    this.code.chooseShortFiles();
    for (let count = reader.next(); count > 0; count--) {
      for (let size = reader.next(); size > 0; size--) this.stackLocations.push(reader.next());
      this.stackStarts.push(this.stackLocations.length);
    }
    this.samples.read(reader, (thread, stack) => this.path(this.processSites[thread], stack));
  }

  private addLocation(reader: Reader, addresses: Iterator<string, undefined>): void {
    const kind = KINDS[reader.next()];
    const objectNumber = reader.next();
    const object = objectNumber === 0 ? "" : this.header.objects[objectNumber - 1];
    const lines = Array.from({ length: reader.next() }, () => {
      const [name, file, home] = this.wireFunctions[reader.next()];
      return { name, file, home, line: reader.next() };
    });
    if (lines.length === 0) {
      lines.push({ name: addresses.next().value ?? "", file: "", home: "", line: 0 });
    }
    const sites = lines.map(({ name, file, home, line }, index) => {
      const isCut = kind === "marker" && name.startsWith("[truncated");
      return this.code.site(
        { name: name || "[unknown]", kind: isCut ? "truncated" : kind, object, file: home },
        { file, line, inlined: index > 0, isSystem: reader.next() === 1 },
      );
    });
    this.locations.push(sites);
  }

  private path(process: number, stack: number): number {
    let ids = this.pathIds.get(process);
    if (!ids) this.pathIds.set(process, (ids = new Map<number, number>()));
    let id = ids.get(stack);
    if (id !== undefined) return id;
    const { sites } = this.allPaths;
    if (process >= 0) sites.push(process);
    for (let at = this.stackStarts[stack]; at < this.stackStarts[stack + 1]; at++) {
      for (const site of this.locations[this.stackLocations.items[at]]) sites.push(site);
    }
    this.stackOfPath.push(stack);
    ids.set(stack, (id = this.allPaths.finishPath()));
    return id;
  }
}
