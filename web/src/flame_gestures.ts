import { pointOf, type Point } from "./tooltip";

/** A press that moves less than this many pixels is a click. */
const SHORTEST_DRAG = 4;
/** A wheel has no release, so a rest this long ends its gesture. */
const WHEEL_REST_MS = 600;

export interface Movable {
  click(point: Point): void;
  scrollBy(pixels: number): void;
  /** Moves the view right by `pixels`, then multiplies the width of its span by `factor`. */
  pan(pixels: number, factor: number, gesture: symbol): void;
}

/** Turns clicks, drags and the wheel on the graph into moves of its view. */
export function wireGestures(canvas: HTMLElement, view: Movable): void {
  wireDrag(canvas, view);
  wireWheel(canvas, view);
}

function wireDrag(canvas: HTMLElement, view: Movable): void {
  let last: Point = { x: 0, y: 0 };
  let drag: symbol | null = null;
  canvas.onpointerdown = (event) => {
    drag = null;
    last = event;
    if (event.button === 0) canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    const [right, down] = [event.x - last.x, event.y - last.y];
    if (!drag && Math.hypot(right, down) < SHORTEST_DRAG) return;
    drag ??= Symbol("drag");
    last = event;
    view.scrollBy(-down);
    if (right !== 0) view.pan(-right, 1, drag);
  };
  canvas.onclick = (event) => {
    if (!drag) view.click(pointOf(canvas, event));
  };
}

function wireWheel(canvas: HTMLElement, view: Movable): void {
  let gesture = Symbol("wheel");
  let lastTime = 0;
  const onWheel = (event: WheelEvent): void => {
    const isZoom = event.ctrlKey || event.metaKey;
    if (!isZoom && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    if (event.timeStamp - lastTime > WHEEL_REST_MS) gesture = Symbol("wheel");
    lastTime = event.timeStamp;
    const factor = isZoom ? Math.exp(Math.max(-0.4, Math.min(0.4, event.deltaY / 100))) : 1;
    view.pan(isZoom ? pointOf(canvas, event).x * (1 - factor) : event.deltaX, factor, gesture);
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}
