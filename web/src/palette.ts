import type { Func, Kind } from "./model";

export type Shade = Kind | "inlined";

/** Hue, saturation and lightness on a light page, as in src/formats/svg.cc. */
const SHADES: Record<Shade, [number, number, number]> = {
  native: [27, 92, 73],
  inlined: [47, 88, 78],
  kernel: [208, 75, 74],
  jit: [135, 48, 66],
  interpreted: [262, 70, 80],
  truncated: [348, 90, 67],
  marker: [30, 8, 84],
  process: [30, 8, 84],
};

export const shadeOf = (func: Func, inlined: boolean): Shade =>
  inlined && func.kind === "native" ? "inlined" : func.kind;

function hashOf(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) >>> 0;
  return hash;
}

export class Palette {
  readonly ink: string;
  readonly faintInk: string;
  readonly rule: string;
  readonly paper: string;
  readonly match: string;
  readonly unmatched: string;

  constructor(private readonly dark: boolean) {
    const style = getComputedStyle(document.documentElement);
    this.ink = style.getPropertyValue("--ink");
    this.faintInk = style.getPropertyValue("--faint");
    this.rule = style.getPropertyValue("--rule");
    this.paper = style.getPropertyValue("--paper");
    this.match = style.getPropertyValue("--match");
    this.unmatched = this.colour(30, 12, 91);
  }

  /** With a function, hue tells classes, files or objects apart, and lightness neighbours. */
  of(shade: Shade, func?: Func): string {
    const [hue, saturation, lightness] = SHADES[shade];
    if (!func) return this.colour(hue, saturation, lightness);
    const scope = func.name.slice(0, func.name.lastIndexOf("::") + 1);
    const turn = (hashOf(scope || func.file || func.object || func.name) % 5) - 2;
    return this.colour(
      hue + turn * (shade === "native" ? 5 : 2),
      saturation,
      lightness + (hashOf(func.name) % 7) - 3,
    );
  }

  /** From -1, deep blue, through grey to 1, deep red. */
  ofGrowth(growth: number): string {
    const strength = Math.sqrt(Math.min(1, Math.abs(growth)));
    return this.colour(growth > 0 ? 2 : 215, 90 * Math.sqrt(strength), 90 - 24 * strength);
  }

  private colour(hue: number, saturation: number, lightness: number): string {
    if (this.dark) return `hsl(${hue} ${saturation * 0.66}% ${16 + (92 - lightness) * 0.85}%)`;
    return `hsl(${hue} ${saturation}% ${lightness}%)`;
  }
}
