import { formatCount } from "./format";
import { RUNNING, STATES } from "./paths";
import type { Scene } from "./scene";
import type { TrackRows } from "./track_rows";

export const ROW_HEIGHT = 16;
const GAP = 3;

export interface Placing {
  labelWidth: number;
  width: number;
  /** The sample that the user chose, or -1. */
  chosen: number;
}

/** For each state, the share of each of `count` equal stretches of time that the row spent in it. */
function sharesOf(scene: Scene, rows: TrackRows, row: number, count: number): Float64Array[] {
  const { from: start, to: end } = rows.range;
  const length = (end - start) / count;
  const layers = STATES.map(() => new Float64Array(count));
  for (const sample of rows.samplesOf(row)) {
    const layer = layers[scene.paths.states[scene.model.samples.paths[sample]]];
    const { from, to } = rows.spanOf(sample);
    const last = Math.min(count, Math.ceil((to - start) / length));
    for (let at = Math.max(0, Math.floor((from - start) / length)); at < last; at++) {
      const left = start + at * length;
      layer[at] += rows.timeIn(sample, { from: left, to: left + length }) / length;
    }
  }
  for (let at = 0; at < count; at++) {
    // A tick is spread over twice its time, and fills what the waits leave. Tasks may share a row.
    const waiting = layers.reduce((sum, layer) => sum + layer[at], -layers[RUNNING][at]);
    layers[RUNNING][at] = Math.min(2 * layers[RUNNING][at], Math.max(0, 1 - waiting));
    if (waiting > 1) for (const layer of layers) layer[at] /= waiting;
  }
  return layers;
}

function paintRow(
  context: CanvasRenderingContext2D,
  scene: Scene,
  rows: TrackRows,
  row: number,
  { labelWidth, width }: Placing,
): void {
  const count = Math.max(1, width - labelWidth);
  const bottoms = new Float64Array(count).fill((row + 1) * ROW_HEIGHT - GAP / 2);
  sharesOf(scene, rows, row, count).forEach((layer, state) => {
    context.fillStyle = scene.palette.of(STATES[state]);
    layer.forEach((share, at) => {
      const height = share * (ROW_HEIGHT - GAP);
      if (height > 0) context.fillRect(labelWidth + at, (bottoms[at] -= height), 1, height);
    });
  });
}

function paintLabels(
  context: CanvasRenderingContext2D,
  { model, palette }: Scene,
  rows: TrackRows,
  labelWidth: number,
): void {
  context.font = "11px system-ui, sans-serif";
  context.textBaseline = "middle";
  context.fillStyle = palette.faintInk;
  rows.threads.forEach((thread, row) => {
    // The end of a label, with the thread's name and number, is what tells it apart.
    const { label } = model.threads[thread];
    let text = label;
    for (
      let cut = 1;
      cut < label.length && context.measureText(text).width > labelWidth - 6;
      cut++
    ) {
      text = `…${label.slice(cut)}`;
    }
    context.fillText(text, 0, (row + 0.5) * ROW_HEIGHT);
  });
  if (rows.leftOut === 0) return;
  const rest = `and ${formatCount(rows.leftOut)} more: choose a process or thread to see them`;
  context.fillText(rest, 0, (rows.threads.length + 0.5) * ROW_HEIGHT);
}

/** Outlines the chosen sample, and joins its end to the track of the thread that caused it. */
function paintChosen(
  context: CanvasRenderingContext2D,
  { model, palette }: Scene,
  rows: TrackRows,
  { labelWidth, width, chosen }: Placing,
): void {
  const row = chosen >= 0 ? rows.rowOf(chosen) : -1;
  if (row < 0) return;
  const { from, to } = rows.spanOf(chosen);
  const [left, right] = [from, to].map((time) => {
    const share = (time - rows.range.from) / (rows.range.to - rows.range.from);
    return (
      labelWidth + Math.round(Math.max(0, Math.min(1, share)) * (width - labelWidth - 1)) + 0.5
    );
  });
  context.strokeStyle = context.fillStyle = palette.ink;
  context.strokeRect(left, row * ROW_HEIGHT + 0.5, right - left, ROW_HEIGHT - 1);
  const cause = rows.threads.indexOf(model.samples.causes[chosen]);
  if (cause < 0) return;
  const y = (cause + 0.5) * ROW_HEIGHT;
  context.fillRect(right - 0.5, y, 1, (row - cause) * ROW_HEIGHT);
  context.fillRect(right - 2.5, y - 2.5, 5, 5);
}

export function paintTracks(
  context: CanvasRenderingContext2D,
  scene: Scene,
  rows: TrackRows,
  placing: Placing,
): void {
  rows.threads.forEach((_, row) => paintRow(context, scene, rows, row, placing));
  paintLabels(context, scene, rows, placing.labelWidth);
  paintChosen(context, scene, rows, placing);
}
