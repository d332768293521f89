import type { Func, Kind } from "./code";
import { hashOf } from "./hash";
import { RUNNING, stateOfMarker, STATES, type ThreadState } from "./paths";

export type Shade = Kind | ThreadState | "inlined";

/** Hue, saturation and lightness on a light page. The kinds' are as in src/formats/svg.cc. */
const SHADES: Record<Shade, [number, number, number]> = {
  native: [27, 92, 73],
  inlined: [47, 88, 78],
  kernel: [208, 75, 74],
  jit: [135, 48, 66],
  interpreted: [262, 70, 80],
  truncated: [348, 90, 67],
  marker: [30, 8, 84],
  process: [30, 8, 84],
  running: [98, 48, 66],
  "waiting for a CPU": [328, 72, 76],
  sleeping: [218, 16, 77],
  "waiting for I/O": [180, 52, 62],
};

export function shadeOf({ name, kind }: Func, inlined = false): Shade {
  if (kind === "marker" && stateOfMarker(name) !== RUNNING) return STATES[stateOfMarker(name)];
  return inlined && kind === "native" ? "inlined" : kind;
}

export class Palette {
  readonly ink: string;
  readonly faintInk: string;
  readonly rule: string;
  readonly paper: string;
  readonly match: string;
  readonly unmatched: string;

  /** The page must already have that theme, since some colours come from its style sheet. */
  constructor(readonly isDark: boolean) {
    const style = getComputedStyle(document.documentElement);
    this.ink = style.getPropertyValue("--ink");
    this.faintInk = style.getPropertyValue("--faint");
    this.rule = style.getPropertyValue("--rule");
    this.paper = style.getPropertyValue("--paper");
    this.match = style.getPropertyValue("--match");
    this.unmatched = this.colour(30, 12, 91);
  }

  /** Within a shade, hue tells classes, files or objects apart, and lightness neighbours. */
  ofBox(shade: Shade, func: Func): string {
    const [hue, saturation, lightness] = SHADES[shade];
    const scope = func.name.slice(0, func.name.lastIndexOf("::") + 1);
    const turn = (hashOf(scope || func.file || func.object || func.name) % 5) - 2;
    return this.colour(
      hue + turn * (shade === "native" ? 5 : 2),
      saturation,
      lightness + (func.hash % 7) - 3,
    );
  }

  /** For swatches and bars. No light text lies on them, so on a dark page they can stay bright. */
  of(shade: Shade): string {
    const [hue, saturation, lightness] = SHADES[shade];
    return `hsl(${hue} ${saturation * (this.isDark ? 0.8 : 1)}% ${lightness - (this.isDark ? 10 : 0)}%)`;
  }

  /** From -1, deep blue, through grey to 1, deep red. */
  ofGrowth(growth: number): string {
    const strength = Math.sqrt(Math.min(1, Math.abs(growth)));
    return this.colour(growth > 0 ? 2 : 215, 90 * Math.sqrt(strength), 90 - 24 * strength);
  }

  private colour(hue: number, saturation: number, lightness: number): string {
    if (this.isDark) return `hsl(${hue} ${saturation * 0.66}% ${16 + (92 - lightness) * 0.85}%)`;
    return `hsl(${hue} ${saturation}% ${lightness}%)`;
  }
}
