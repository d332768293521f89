import { funcOfFrame, type Code, type Kind } from "./code";
import { Ints } from "./ints";

/** What a thread was doing. A wait's own frames end in a marker that is its state in brackets. */
export const STATES = ["running", "waiting for a CPU", "sleeping", "waiting for I/O"] as const;
export type ThreadState = (typeof STATES)[number];
export const RUNNING = 0;

const STATE_MARKERS = STATES.map((state) => `[${state}]`);

/** An index into STATES. */
export const stateOfMarker = (name: string): number =>
  Math.max(RUNNING, STATE_MARKERS.indexOf(name));

/** Such a marker follows a wait's own frames, and the frames of its cause follow that. */
const isCauseMarker = (name: string): boolean =>
  name.startsWith("[woken by ") || name.startsWith("[kept waiting by ");

const isUserCode = (kind: Kind): boolean =>
  kind === "native" || kind === "jit" || kind === "interpreted";
const isCode = (kind: Kind): boolean => kind === "kernel" || isUserCode(kind);

/** A path is a process and then a stack, outermost first. A position is an index into `sites`. */
export class Paths {
  /** Path p is the sites from starts[p] to before starts[p + 1]. */
  readonly sites = new Ints();
  readonly starts = [0];
  /** By path: the position of the frame whose self cost it is, or -1 if the path is empty. */
  readonly charged: number[] = [];
  /** By path: an index into STATES. */
  readonly states: number[] = [];
  /** By path: the position of the marker that names the wait's cause, or -1 if it has none. */
  readonly causes: number[] = [];
  /** By path: the marker, as a function, that says why it is truncated, or -1 if it is whole. */
  readonly truncations: number[] = [];

  constructor(readonly code: Code) {}

  get count(): number {
    return this.starts.length - 1;
  }

  /** Makes a path of the sites that were pushed since the last one, and returns its index. */
  finishPath(): number {
    const { kindOfSite, frameOfSite, funcs } = this.code;
    const { items, length: end } = this.sites;
    const start = this.starts[this.count];
    const nameAt = (at: number): string => funcs[funcOfFrame(frameOfSite[items[at]])].name;
    let truncation = -1;
    let lastInUserCode = -1;
    let ownEnd = start;
    for (; ownEnd < end; ownEnd++) {
      const kind = kindOfSite[items[ownEnd]];
      if (isUserCode(kind)) lastInUserCode = ownEnd;
      else if (kind === "truncated") truncation = funcOfFrame(frameOfSite[items[ownEnd]]);
      else if (kind === "marker" && isCauseMarker(nameAt(ownEnd))) break;
    }
    const last = ownEnd > start ? ownEnd - 1 : -1;
    const marker = last >= 0 && kindOfSite[items[last]] === "marker" ? nameAt(last) : "";
    // Every wait ends in the scheduler and a marker, so it is the cost of the frame before those.
    // Time spent waiting for a lock is that lock's own.
    const chargesCaller = marker !== "" && !marker.startsWith("[lock ") && lastInUserCode >= 0;
    this.charged.push(chargesCaller ? lastInUserCode : last);
    this.states.push(stateOfMarker(marker));
    this.causes.push(ownEnd < end ? ownEnd : -1);
    this.truncations.push(truncation);
    return this.starts.push(end) - 2;
  }

  /**
   * Adds the paths of `all` that this lacks, under the same indices but without their system code,
   * whose cost so falls to its callers. `standIn` takes the place of a stack that is nothing else.
   */
  addOwnCodeOf(all: Paths, standIn: number): void {
    const { sites, kindOfSite } = this.code;
    const isOwn = (site: number): boolean => isCode(kindOfSite[site]) && !sites[site].isSystem;
    while (this.count < all.count) {
      const path = all.sites.items.subarray(all.starts[this.count], all.starts[this.count + 1]);
      let needsStandIn = !path.some(isOwn);
      for (const site of path) {
        if (isOwn(site) || !isCode(kindOfSite[site])) {
          this.sites.push(site);
        } else if (needsStandIn) {
          this.sites.push(standIn);
          needsStandIn = false;
        }
      }
      this.finishPath();
    }
  }
}
