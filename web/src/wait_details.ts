// What is said of the one sample that was chosen on a thread's track.

import { functionLabel } from "./cells";
import { funcOfFrame } from "./code";
import { make, onceButton, part } from "./dom";
import { formatTime } from "./format";
import { patch } from "./patch";
import { RUNNING, STATES } from "./paths";
import type { Scene } from "./scene";

const nameAt = ({ model, paths }: Scene, position: number): string =>
  model.code.funcs[funcOfFrame(model.code.frameOfSite[paths.sites.items[position]])].name;

/** "server/worker 101: sleeping for 8 ms at 1.2 s, woken by the timer" */
export function describeWait(scene: Scene, sample: number): string {
  const { model, paths, selection } = scene;
  const { times, spans, values, threads } = model.samples;
  const path = model.samples.paths[sample];
  const length = selection.wording.value(values[sample]);
  const start = formatTime(times[sample]);
  // Short waits are summed, and their span is then longer than they are.
  const isSum = paths.states[path] !== RUNNING && spans[sample] > values[sample] / 1000 + 1;
  const when = isSum ? `in all, in the ${formatTime(spans[sample])} from ${start}` : `at ${start}`;
  const cause =
    paths.causes[path] >= 0 ? `, ${nameAt(scene, paths.causes[path]).slice(1, -1)}` : "";
  const state = STATES[paths.states[path]];
  return `${model.threads[threads[sample]].label}: ${state} for ${length} ${when}${cause}`;
}

/** The frames from `start` to before `end`, innermost first. */
function stackList(scene: Scene, heading: string, start: number, end: number): HTMLElement {
  const { sites, kindOfSite } = scene.model.code;
  const frames = [...scene.paths.sites.items.subarray(start, end)]
    .reverse()
    .filter((site) => kindOfSite[site] !== "marker" && kindOfSite[site] !== "process")
    .map((site) => {
      const { frame, line } = sites[site];
      const className = `name ${kindOfSite[site]}`;
      return make("li", { className }, functionLabel(scene, funcOfFrame(frame), line));
    });
  return make("div", {}, make("h3", { className: "faint" }, heading), make("ol", {}, ...frames));
}

export function showWait(scene: Scene, sample: number, close: () => void): void {
  const box = part("wait");
  const wasHidden = box.hidden;
  box.hidden = sample < 0;
  if (sample < 0) return;
  const path = scene.model.samples.paths[sample];
  const [start, end] = [scene.paths.starts[path], scene.paths.starts[path + 1]];
  const cause = scene.paths.causes[path];
  const stacks = [stackList(scene, "Its stack", start, cause >= 0 ? cause : end)];
  if (cause >= 0 && cause + 1 < end) {
    const thread = scene.model.samples.causes[sample];
    const owner = thread >= 0 ? scene.model.threads[thread].label : "its cause";
    stacks.push(stackList(scene, `The stack of ${owner}`, cause + 1, end));
  }
  patch(
    box,
    make("h2", {}, describeWait(scene, sample), " ", onceButton("Close", close, "×")),
    make("div", { className: "stacks" }, ...stacks),
  );
  if (scene.isLiveUpdate && !wasHidden) return;
  // The kernel's frames come first, and are much the same in every wait.
  for (const list of box.querySelectorAll("ol")) {
    list.scrollTop = list.querySelector<HTMLElement>("li:not(.kernel)")?.offsetTop ?? 0;
  }
}
