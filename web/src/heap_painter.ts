// The timeline of an event about live memory: how much was live at each moment.

import { formatSize } from "./format";
import type { Scene } from "./scene";

/** Whether the timeline shows the size of the heap, and not when the samples were taken. */
export function showsHeap({ model, selection }: Scene): boolean {
  const { events, heap } = model.header;
  const { isSnapshot, unit } = events[selection.event];
  return isSnapshot && unit === "bytes" && heap.length > 1;
}

/** The greatest figure among the readings. */
export function topOfHeap({ model }: Scene): number {
  return Math.max(...model.header.heap.flatMap(([, live, resident]) => [live, resident]));
}

/** Where a time and a number of bytes are drawn. */
export type Place = (time: number, bytes: number) => [x: number, y: number];

/** Draws all that was live as an area. The bars then cover the part that is still live. */
export function paintLive(context: CanvasRenderingContext2D, scene: Scene, place: Place): void {
  const { heap } = scene.model.header;
  context.beginPath();
  context.moveTo(...place(heap[0][0], 0));
  for (const [time, live] of heap) context.lineTo(...place(time, live));
  context.lineTo(...place(heap[heap.length - 1][0], 0));
  context.fillStyle = scene.palette.rule;
  context.fill();
}

export function paintResident(context: CanvasRenderingContext2D, scene: Scene, place: Place): void {
  context.beginPath();
  for (const [time, , growth] of scene.model.header.heap) context.lineTo(...place(time, growth));
  context.strokeStyle = scene.palette.ink;
  context.stroke();
}

/** Says what the latest reading up to `time` was. */
export function describeHeapAt({ model }: Scene, time: number): string {
  const { heap } = model.header;
  const [, live, resident] = heap.filter(([at]) => at <= time).pop() ?? heap[0];
  return `${formatSize(live)} live; resident memory had grown by ${formatSize(resident)}`;
}
