import type { Unit } from "./wire";

const counts = new Intl.NumberFormat("en-US");

function scaled(value: number, step: number, units: string[]): string {
  let unit = 0;
  for (; value >= step && unit + 1 < units.length; unit++) value /= step;
  return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${units[unit]}`;
}

export function formatValue(value: number, unit: Unit): string {
  if (unit === "nanoseconds") return scaled(value, 1000, ["ns", "µs", "ms", "s"]);
  if (unit === "bytes") return scaled(value, 1024, ["B", "KiB", "MiB", "GiB"]);
  return counts.format(value);
}

/** With a noun after a bare count. */
export function formatAmount(value: number, unit: Unit): string {
  if (unit === "nanoseconds" || unit === "bytes") return formatValue(value, unit);
  return `${counts.format(value)} ${value === 1 ? unit.slice(0, -1) : unit}`;
}

export const formatTime = (microseconds: number): string =>
  formatValue(1000 * microseconds, "nanoseconds");

export const percent = (part: number, whole: number): number =>
  whole === 0 ? 0 : (100 * part) / whole;

export const formatShare = (share: number): string => `${share.toFixed(1)}%`;

export const formatGrowth = (points: number): string =>
  `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(2)}`;

/**
 * A name in `room` letters. Template arguments go first, then scopes from the left, since its
 * neighbours share those. src/formats/wording.cc does the same.
 */
export function shortened(name: string, room: number): string {
  if (name.length <= room) return name;
  let text = "";
  let depth = 0;
  for (const letter of name) {
    if (letter === "<" && text !== "" && !/operator<?$/.test(text)) depth++;
    else if (depth === 0) text += letter;
    else if (letter === ">") depth--;
  }
  for (let scope; text.length > room && (scope = /^.*?(::|\/)(?=.)/.exec(text));) {
    text = text.slice(scope[0].length);
  }
  return text.length <= room ? text : `${text.slice(0, room - 1)}…`;
}
