// The profiled code. Three words name its parts, from the coarsest:
//   a function is a row of the table;
//   a frame is a function and whether it was inlined, and is what a box in the graph stands for;
//   a site is a frame at one line, and is what a stack is made of.

import { hashOf } from "./hash";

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

/** What tells one function from another. */
export interface Identity {
  name: string;
  kind: Kind;
  object: string;
  /** The file that defines it, or "" if that is unknown. */
  file: string;
}

export interface Func extends Identity {
  /** Its identity as text. Unlike its index, this means the same in a link and after an update. */
  key: string;
  hash: number;
  /** As much of `file` as is shown beside the name, which is often none. */
  shortFile: string;
}

export interface Site {
  frame: number;
  file: string;
  line: number;
  /** Whether it is in the kernel, a system library, a standard library or an interpreter. */
  isSystem: boolean;
}

export const frameOf = (func: number, inlined: boolean): number => 2 * func + Number(inlined);
export const funcOfFrame = (frame: number): number => frame >> 1;
export const isInlined = (frame: number): boolean => (frame & 1) === 1;

export const labelOf = ({ name, shortFile }: Func): string =>
  shortFile ? `${name} (${shortFile})` : name;

/** The last `count` parts of a path. */
export const tailOf = (path: string, count: number): string =>
  path.split("/").slice(-count).join("/");

/** These names say nothing without their folder. */
const PACKAGE_FILES = ["__init__.py", "index.js"];

/** For each of `files`, the shortest tail that no other one has. */
function distinctTails(files: Set<string>): Map<string, string> {
  const tails = new Map<string, string>();
  for (let count = 1; tails.size < files.size; count++) {
    const uses = new Map<string, number>();
    const candidates = [...files].map((file) => [file, tailOf(file, count)]);
    for (const [, tail] of candidates) uses.set(tail, (uses.get(tail) ?? 0) + 1);
    for (const [file, tail] of candidates) {
      const isTelling = uses.get(tail) === 1 && !PACKAGE_FILES.includes(tail);
      if (!tails.has(file) && (isTelling || tail === file)) tails.set(file, tail);
    }
  }
  return tails;
}

/** Every function and site in the profile. It only grows, so an index stays valid. */
export class Code {
  readonly funcs: Func[] = [];
  readonly sites: Site[] = [];
  /** These repeat what `sites` says, for the loops that visit every frame of every stack. */
  readonly frameOfSite: number[] = [];
  readonly kindOfSite: Kind[] = [];

  private readonly funcIds = new Map<string, number>();
  private readonly siteIds = new Map<string, number>();
  private readonly namesakes = new Map<string, Func[]>();
  private readonly newNames = new Set<string>();

  /** Two builds must line up though their objects and their inlining differ. */
  constructor(private readonly isComparison: boolean) {}

  keyOf({ name, kind, object, file }: Identity): string {
    const showsKind = this.isComparison ? kind === "kernel" : kind !== "native";
    const where = object && !this.isComparison ? ` in ${object}` : "";
    return `${name}${where}${file && ` at ${file}`}${showsKind ? ` as ${kind}` : ""}`;
  }

  /** The function with that key, or -1. A key that lacks its last parts finds the first to fit. */
  find(key: string): number {
    if (key === "") return -1;
    const fits = (func: Func): boolean =>
      func.key.startsWith(key) && /^ (in|at|as) /.test(func.key.slice(key.length));
    return this.funcIds.get(key) ?? this.funcs.findIndex(fits);
  }

  /** The index of that site, which is added if it is new. */
  site(
    identity: Identity,
    { file = "", line = 0, inlined = false, isSystem = false } = {},
  ): number {
    const func = this.func(identity);
    const frame = frameOf(func, inlined && !this.isComparison);
    const key = `${frame} ${line} ${Number(isSystem)} ${file}`;
    let id = this.siteIds.get(key);
    if (id === undefined) {
      this.siteIds.set(key, (id = this.sites.push({ frame, file, line, isSystem }) - 1));
      this.frameOfSite.push(frame);
      this.kindOfSite.push(this.funcs[func].kind);
    }
    return id;
  }

  /** Sets `shortFile` for the functions added since the last call, and for their namesakes. */
  chooseShortFiles(): void {
    for (const name of this.newNames) {
      const funcs = this.namesakes.get(name) ?? [];
      const files = new Set(funcs.map(({ file }) => file));
      const shown = files.size > 1 ? funcs : funcs.filter(({ kind }) => kind === "interpreted");
      if (shown.length === 0) continue;
      const tails = distinctTails(files);
      for (const func of shown) func.shortFile = tails.get(func.file) ?? "";
    }
    this.newNames.clear();
  }

  private func(identity: Identity): number {
    const key = this.keyOf(identity);
    const known = this.funcIds.get(key);
    if (known !== undefined) return known;
    const { name, kind, object, file } = identity;
    const func = { name, kind, object, file, key, hash: hashOf(key), shortFile: "" };
    const namesakes = this.namesakes.get(name);
    if (namesakes) namesakes.push(func);
    else this.namesakes.set(name, [func]);
    this.newNames.add(name);
    this.funcIds.set(key, this.funcs.length);
    return this.funcs.push(func) - 1;
  }
}
