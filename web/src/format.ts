import type { Comparison, Unit } from "./wire";

const TIMES = ["ns", "µs", "ms", "s"];
const SIZES = ["B", "KiB", "MiB", "GiB"];
const counts = new Intl.NumberFormat("en-US");

function scaled(value: number, step: number, units: string[]): string {
  let unit = 0;
  for (; value >= step && unit + 1 < units.length; unit++) value /= step;
  return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${units[unit]}`;
}

export const formatSize = (bytes: number): string => scaled(bytes, 1024, SIZES);

export const formatTime = (microseconds: number): string =>
  scaled(1000 * microseconds, 1000, TIMES);

export const formatCount = (count: number): string => counts.format(Math.round(count));

export const percent = (part: number, whole: number): number =>
  whole === 0 ? 0 : (100 * part) / whole;

/** This rounds as `report` does, which toFixed alone would not. */
export const formatShare = (share: number): string =>
  `${(Math.round(10 * share) / 10).toFixed(1)}%`;

const signOf = (change: number): string => (change < 0 ? "−" : "+");

export const formatShareChange = (points: number): string =>
  signOf(points) + formatShare(Math.abs(points));

/** Puts an event's values into words. `per` says what they are in a comparison. */
export class Wording {
  constructor(
    private readonly unit: Unit,
    readonly per?: Comparison["per"],
  ) {}

  value(value: number): string {
    return this.words(value, "");
  }

  /** The value, with a noun if it is a bare count. */
  amount(value: number): string {
    return this.words(value, ` ${this.count(value) === "1" ? this.unit.slice(0, -1) : this.unit}`);
  }

  change(change: number): string {
    return signOf(change) + this.value(Math.abs(change));
  }

  private words(value: number, noun: string): string {
    if (this.per === "share") return formatShare(value);
    const rate = this.per === "second" ? "/s" : "";
    if (this.unit === "nanoseconds") return scaled(value, 1000, TIMES) + rate;
    if (this.unit === "bytes") return formatSize(value) + rate;
    return this.count(value) + noun + rate;
  }

  /** A small mean or rate would lose too much as a whole number. */
  private count(value: number): string {
    if (this.per === "call" && value < 0.1) return String(Number(value.toFixed(4)));
    return this.per && value < 100
      ? String(Number(value.toFixed(value < 10 ? 2 : 1)))
      : formatCount(value);
  }
}

function withoutTemplateArguments(name: string): string {
  let text = "";
  let depth = 0;
  for (const letter of name) {
    if (letter === "<" && text !== "" && !/operator<?$/.test(text)) depth++;
    else if (depth === 0) text += letter;
    else if (letter === ">") depth--;
  }
  return text;
}

/**
 * A name in `room` letters. Template arguments go first, then scopes from the left, since its
 * neighbours share those. src/formats/wording.cc does the same. An interpreted name, such as
 * `main.<locals>.<lambda>`, has no templates, and its scopes end in dots.
 */
export function shortened(name: string, room: number, isInterpreted: boolean): string {
  if (name.length <= room) return name;
  let text = isInterpreted ? name : withoutTemplateArguments(name);
  const outerScope = isInterpreted ? /^.*?\.(?=.)/ : /^.*?(::|\/)(?=.)/;
  for (let scope; text.length > room && (scope = outerScope.exec(text));) {
    text = text.slice(scope[0].length);
  }
  return text.length <= room ? text : `${text.slice(0, room - 1)}…`;
}
