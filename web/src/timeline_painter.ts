import { KINDS } from "./code";
import { formatTime } from "./format";
import { paintLive, paintResident, type Place, showsHeap, topOfHeap } from "./heap_painter";
import type { Samples } from "./samples";
import { STATES } from "./paths";
import type { Scene } from "./scene";

const AXIS = 15;

/** How the bars are stacked: each layer's colour from the bottom, and the layer of each path. */
interface Layers {
  colours: string[];
  ofPath: (path: number) => number;
}

function layersOf({ model, paths, selection, matches, palette }: Scene): Layers {
  if (matches) {
    return { colours: [palette.match, palette.rule], ofPath: (path) => 1 - matches.paths[path] };
  }
  if (selection.hasWaits) {
    return {
      colours: STATES.map((state) => palette.of(state)),
      ofPath: (path) => paths.states[path],
    };
  }
  const ofSite = model.code.kindOfSite.map((kind) => KINDS.indexOf(kind));
  return {
    colours: KINDS.map((kind) => palette.of(kind)),
    ofPath: (path) =>
      paths.charged[path] < 0 ? 0 : ofSite[paths.sites.items[paths.charged[path]]],
  };
}

/** Adds a sample to the bars that it overlaps. Each bar is `length` microseconds. */
function spread(samples: Samples, sample: number, bars: Float64Array, length: number): void {
  const first = Math.floor(samples.times[sample] / length);
  if (first < 0) return;
  const end = Math.min(bars.length, Math.ceil(samples.endOf(sample) / length));
  for (let bar = first; bar < end; bar++) {
    bars[bar] += samples.valueIn(sample, { from: bar * length, to: (bar + 1) * length });
  }
}

function paintBars(
  context: CanvasRenderingContext2D,
  scene: Scene,
  width: number,
  height: number,
): void {
  const { samples, duration } = scene.model;
  const { atAnyTime, hasWaits } = scene.selection;
  // Bars of only a tick or two would show the timer's rhythm rather than the program's.
  const most = hasWaits ? Infinity : Math.max(40, samples.count / 12);
  const count = Math.ceil(Math.min(width / 4, most));
  const { colours, ofPath } = layersOf(scene);
  const layers = colours.map(() => new Float64Array(count));
  for (const sample of atAnyTime) {
    spread(samples, sample, layers[ofPath(samples.paths[sample])], duration / count);
  }
  // A block that is still live has been so ever since it was allocated.
  const isHeap = showsHeap(scene);
  for (const layer of isHeap ? layers : []) {
    for (let bar = 1; bar < count; bar++) layer[bar] += layer[bar - 1];
  }
  const sums = layers[0].map((_, bar) => layers.reduce((sum, layer) => sum + layer[bar], 0));
  const scale = (height - AXIS - 2) / (Math.max(...sums, isHeap ? topOfHeap(scene) : 0) || 1);
  const place: Place = (time, bytes) => [(time / duration) * width, height - bytes * scale];
  if (isHeap) paintLive(context, scene, place);
  const bottoms = new Float64Array(count).fill(height);
  layers.forEach((layer, index) => {
    context.fillStyle = colours[index];
    layer.forEach((value, bar) => {
      const [left, right] = [bar, bar + 1].map((edge) => Math.round((edge * width) / count));
      context.fillRect(left, (bottoms[bar] -= value * scale), right - left, value * scale);
    });
  });
  if (isHeap) paintResident(context, scene, place);
}

function paintAxis(context: CanvasRenderingContext2D, scene: Scene, width: number): void {
  const { model, palette } = scene;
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

function paintRange(
  context: CanvasRenderingContext2D,
  scene: Scene,
  width: number,
  height: number,
): void {
  const { model, selection, palette } = scene;
  if (!selection.range) return;
  const [left, right] = [selection.range.from, selection.range.to].map((time) =>
    Math.round(Math.min(1, time / model.duration) * width),
  );
  context.globalAlpha = 0.7;
  context.fillStyle = palette.paper;
  context.fillRect(0, AXIS, left, height);
  context.fillRect(right, AXIS, width, height);
  context.globalAlpha = 1;
  context.fillStyle = palette.ink;
  context.fillRect(left, 0, 1, height);
  context.fillRect(right - 1, 0, 1, height);
}

export function paintTimeline(
  context: CanvasRenderingContext2D,
  scene: Scene,
  width: number,
  height: number,
): void {
  paintBars(context, scene, width, height);
  paintAxis(context, scene, width);
  paintRange(context, scene, width, height);
}
