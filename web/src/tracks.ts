import { byId, make, part, prepareCanvas } from "./dom";
import type { Scene } from "./scene";
import type { Change } from "./state";
import { pointOf, Tooltip, type Point } from "./tooltip";
import { paintTracks, ROW_HEIGHT } from "./tracks_painter";
import { TrackRows } from "./track_rows";
import { describeWait, showWait } from "./wait_details";

const WIDEST_LABELS = 190;

/** A track for each thread: what it was doing over the chosen time. A click shows one wait. */
export class Tracks {
  private readonly box = part("tracks");
  private readonly canvas = byId("tracks-canvas", HTMLCanvasElement);
  private readonly tooltip = new Tooltip(this.canvas, () => this.showPointed());
  private readonly stepping = Symbol("stepping through waits");
  private rows: TrackRows | null = null;
  private chosen = -1;

  constructor(
    private scene: Scene,
    private readonly change: Change,
  ) {
    new ResizeObserver(() => this.paint()).observe(this.box);
    this.canvas.onclick = (event) => this.choose(this.sampleAt(pointOf(this.canvas, event)));
    this.box.onkeydown = (event) => this.step(event);
  }

  update(scene: Scene): void {
    const last = this.scene;
    this.scene = scene;
    const { model, selection, state } = scene;
    const hasTracks = model.hasTimes && selection.hasWaits;
    part("threads").hidden = !hasTracks;
    part("threads-pane").hidden = !hasTracks || !state.threads;
    if (part("threads-pane").hidden) {
      this.rows = null;
      return;
    }
    const kept = selection === last.selection ? this.rows : null;
    const rows = (this.rows = kept ?? new TrackRows(scene));
    if (kept && state.wait === last.state.wait && scene.palette === last.palette) return;
    this.chosen = rows.find(state.wait);
    showWait(scene, this.chosen, () => this.choose(-1));
    this.paint();
  }

  private get labelWidth(): number {
    return Math.min(WIDEST_LABELS, Math.round(this.box.clientWidth / 3));
  }

  private choose(sample: number, gesture?: symbol): void {
    this.change({ wait: sample >= 0 && this.rows ? this.rows.keyOf(sample) : "" }, gesture);
  }

  private sampleAt({ x, y }: Point): number {
    const { rows, labelWidth } = this;
    if (!rows || x < labelWidth) return -1;
    const perPixel = (rows.range.to - rows.range.from) / (this.box.clientWidth - labelWidth);
    const from = rows.range.from + (x - labelWidth - 0.5) * perPixel;
    return rows.heaviestIn(Math.floor(y / ROW_HEIGHT), { from, to: from + perPixel });
  }

  /** Left and right go through one thread's samples, and up and down to another thread. */
  private step(event: KeyboardEvent): void {
    const along = { ArrowLeft: -1, h: -1, ArrowRight: 1, l: 1 }[event.key] ?? 0;
    const across = { ArrowUp: -1, k: -1, ArrowDown: 1, j: 1 }[event.key] ?? 0;
    if (!this.rows || (along === 0 && across === 0) || event.altKey || event.ctrlKey) return;
    event.preventDefault();
    const sample = this.rows.neighbour(this.chosen, along, across);
    if (sample < 0) return;
    this.choose(sample, this.stepping);
    const top = this.rows.rowOf(sample) * ROW_HEIGHT;
    const least = top + ROW_HEIGHT - this.box.clientHeight;
    this.box.scrollTop = Math.max(least, Math.min(top, this.box.scrollTop));
  }

  private showPointed(): void {
    const { point } = this.tooltip;
    const sample = point ? this.sampleAt(point) : -1;
    this.tooltip.show(...(sample < 0 ? [] : [make("div", {}, describeWait(this.scene, sample))]));
  }

  private paint(): void {
    const { rows, scene, labelWidth, chosen } = this;
    const width = this.box.clientWidth;
    if (!rows || width === 0) return;
    const height = (rows.threads.length + Number(rows.leftOut > 0)) * ROW_HEIGHT;
    const context = prepareCanvas(this.canvas, width, height);
    paintTracks(context, scene, rows, { labelWidth, width, chosen });
    this.showPointed();
  }
}
