import { byId, hideTooltip, make, part, prepareCanvas, showTooltip } from "./dom";
import { formatTime } from "./format";
import { KINDS } from "./model";
import type { Scene } from "./scene";
import type { Change } from "./state";

const HEIGHT = 62;
const AXIS = 15;
const MATCH_LAYER = KINDS.length;

/** Cost over time, stacked by the kind of the innermost frame. Dragging over it selects a range. */
export class Timeline {
  private readonly box = part("timeline");
  private readonly canvas = byId("timeline-canvas", HTMLCanvasElement);
  private dragStart: number | null = null;

  constructor(
    private scene: Scene,
    change: Change,
  ) {
    new ResizeObserver(() => this.update(this.scene)).observe(this.box);
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.dragStart = event.offsetX;
    };
    this.canvas.onpointermove = (event) => {
      showTooltip(event, make("div", {}, formatTime(this.timeAt(event.offsetX))));
      if (this.dragStart !== null) change(this.rangeTo(event.offsetX));
    };
    this.canvas.onpointerup = (event) => {
      change(this.rangeTo(event.offsetX));
      this.dragStart = null;
    };
    this.canvas.onpointerleave = hideTooltip;
  }

  update(scene: Scene): void {
    this.scene = scene;
    this.box.hidden = scene.model.lastTime < 0;
    const width = this.box.clientWidth;
    if (width === 0) return;
    const context = prepareCanvas(this.canvas, width, HEIGHT);
    this.paintBars(context, width);
    this.paintAxis(context, width);
    this.paintRange(context, width);
  }

  private timeAt(x: number): number {
    return Math.round(
      Math.max(0, Math.min(1, x / this.box.clientWidth)) * this.scene.model.duration,
    );
  }

  /** A click without a drag selects everything again. */
  private rangeTo(x: number): { from: number; to: number; latest: number } {
    const start = this.dragStart ?? x;
    if (Math.abs(x - start) < 3) return { from: -1, to: -1, latest: 0 };
    return {
      from: this.timeAt(Math.min(start, x)),
      to: this.timeAt(Math.max(start, x)),
      latest: 0,
    };
  }

  private paintBars(context: CanvasRenderingContext2D, width: number): void {
    const { model, selection, matches, palette } = this.scene;
    // Bars of only a sample or two would show the timer's rhythm rather than the program's.
    const count = Math.round(Math.min(width / 4, Math.max(40, model.sampleTimes.length / 12)));
    const layers = Array.from({ length: MATCH_LAYER + 1 }, () => new Float64Array(count));
    const sums = new Float64Array(count);
    const layerOfSite = model.sites.map((site) => KINDS.indexOf(model.funcs[site.func].kind));
    for (const sample of selection.atAnyTime) {
      const bar = Math.floor((model.sampleTimes[sample] / model.duration) * count);
      if (bar < 0) continue;
      const path = model.samplePaths[sample];
      const last = model.pathStarts[path + 1] - 1;
      const layer = last < model.pathStarts[path] ? 0 : layerOfSite[model.pathSites.items[last]];
      layers[matches?.paths[path] ? MATCH_LAYER : layer][bar] += model.sampleValues[sample];
      sums[bar] += model.sampleValues[sample];
    }
    const scale = (HEIGHT - AXIS - 2) / (Math.max(...sums) || 1);
    const bottoms = new Float64Array(count).fill(HEIGHT);
    for (const layer of [MATCH_LAYER, ...KINDS.keys()]) {
      const plain = matches ? palette.rule : palette.of(KINDS[layer % MATCH_LAYER]);
      context.fillStyle = layer === MATCH_LAYER ? palette.match : plain;
      layers[layer].forEach((value, bar) => {
        const [left, right] = [bar, bar + 1].map((edge) => Math.round((edge * width) / count));
        context.fillRect(left, (bottoms[bar] -= value * scale), right - left, value * scale);
      });
    }
  }

  private paintAxis(context: CanvasRenderingContext2D, width: number): void {
    const { model, palette } = this.scene;
    const least = Math.max(1, (90 * model.duration) / width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    context.font = "10px system-ui, sans-serif";
    for (let time = 0; time < model.duration; time += step) {
      const x = Math.round((time / model.duration) * width);
      context.fillStyle = palette.rule;
      context.fillRect(x, 2, 1, AXIS - 2);
      context.fillStyle = palette.faintInk;
      context.fillText(time === 0 ? "0" : formatTime(time), x + 4, 11);
    }
  }

  private paintRange(context: CanvasRenderingContext2D, width: number): void {
    const { model, selection, palette } = this.scene;
    if (selection.from < 0 && selection.to === Infinity) return;
    const [left, right] = [selection.from, selection.to].map((time) =>
      Math.round(Math.max(0, Math.min(1, time / model.duration)) * width),
    );
    context.globalAlpha = 0.7;
    context.fillStyle = palette.paper;
    context.fillRect(0, AXIS, left, HEIGHT);
    context.fillRect(right, AXIS, width, HEIGHT);
    context.globalAlpha = 1;
    context.fillStyle = palette.ink;
    context.fillRect(left, 0, 1, HEIGHT);
    context.fillRect(right - 1, 0, 1, HEIGHT);
  }
}
