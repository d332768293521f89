import { byId, make, part, prepareCanvas } from "./dom";
import type { Direction } from "./flame_layout";
import { formatTime } from "./format";
import { describeHeapAt, showsHeap } from "./heap_painter";
import type { Scene } from "./scene";
import { ALL_TIME, type Change } from "./state";
import { paintTimeline } from "./timeline_painter";
import { pointOf, Tooltip } from "./tooltip";

/** A press that moves less than this many pixels is a click, which selects all the time. */
const SHORTEST_DRAG = 3;

/** Cost over time. Dragging over it selects a range, and so do the arrow keys. */
export class Timeline {
  private readonly box = part("timeline");
  private readonly canvas = byId("timeline-canvas", HTMLCanvasElement);
  private readonly tooltip = new Tooltip(this.canvas, () => this.showTime());
  private readonly stepping = Symbol("stepping through time");
  private drag: { start: number; gesture: symbol } | null = null;

  constructor(
    private scene: Scene,
    private readonly change: Change,
  ) {
    new ResizeObserver(() => this.paint()).observe(this.box);
    this.canvas.onpointerdown = (event) => {
      if (event.button !== 0 || event.ctrlKey) return;
      this.canvas.setPointerCapture(event.pointerId);
      this.drag = { start: pointOf(this.canvas, event).x, gesture: Symbol("drag") };
    };
    this.canvas.onpointermove = this.canvas.onpointerup = (event) => this.dragTo(event);
    this.canvas.onlostpointercapture = () => (this.drag = null);
  }

  update(scene: Scene): void {
    const last = this.scene;
    this.scene = scene;
    this.box.hidden = !scene.model.hasTimes;
    if ((["selection", "matches", "palette"] as const).some((key) => scene[key] !== last[key])) {
      this.paint();
    }
  }

  /** Left and right move the range by half its length, down halves it, and up doubles it. */
  moveRange(direction: Direction): void {
    const { model, selection } = this.scene;
    const { from, to } = selection.range ?? { from: 0, to: model.duration };
    const isWhole = to - from >= model.duration;
    const isSideways = direction === "left" || direction === "right";
    const factor = direction === "up" ? 2 : isSideways && !isWhole ? 1 : 0.5;
    const length = Math.max(1, Math.round((to - from) * factor));
    const shift = isSideways ? (direction === "left" ? -length : length) / 2 : 0;
    const centred = Math.round((from + to - length) / 2 + shift);
    const start = Math.max(0, Math.min(model.duration - length, centred));
    const range = length < model.duration && { from: start, to: start + length };
    this.change({ ...ALL_TIME, ...range }, this.stepping);
  }

  private timeAt(x: number): number {
    return Math.round(
      Math.max(0, Math.min(1, x / this.box.clientWidth)) * this.scene.model.duration,
    );
  }

  private dragTo(event: PointerEvent): void {
    if (!this.drag) return;
    const { start, gesture } = this.drag;
    const { x } = pointOf(this.canvas, event);
    const [from, to] = [Math.min(start, x), Math.max(start, x)].map((edge) => this.timeAt(edge));
    if (Math.abs(x - start) >= SHORTEST_DRAG) this.change({ from, to, latest: 0 }, gesture);
    else if (event.type === "pointerup") this.change(ALL_TIME, gesture);
  }

  private showTime(): void {
    const { point } = this.tooltip;
    if (!point) return;
    const time = this.timeAt(point.x);
    const heap = showsHeap(this.scene) ? `: ${describeHeapAt(this.scene, time)}` : "";
    this.tooltip.show(make("div", {}, formatTime(time) + heap));
  }

  private paint(): void {
    const { clientWidth: width, clientHeight: height } = this.box;
    if (width === 0) return;
    paintTimeline(prepareCanvas(this.canvas, width, height), this.scene, width, height);
    this.showTime();
  }
}
