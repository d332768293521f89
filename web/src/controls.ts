// The bars above the graph.

import { byId, make, part } from "./dom";
import { formatAmount, formatShare, formatTime, formatValue, percent } from "./format";
import type { Scene } from "./scene";
import type { Change, State } from "./state";

export const search = byId("search", HTMLInputElement);
const TOGGLES = ["invert", "fold", "compact", "filter"] as const;

function choices(key: "view" | "order"): HTMLButtonElement[] {
  return [...part(key).querySelectorAll("button")];
}

export function wireControls(change: Change, state: () => State): void {
  const reshape: Change = (effect) => change({ zoom: "", ...effect });
  for (const button of choices("view")) button.onclick = () => change({ view: button.value });
  for (const button of choices("order")) button.onclick = () => reshape({ order: button.value });
  for (const key of TOGGLES) {
    part(key).onclick = () => (key === "compact" ? change : reshape)({ [key]: !state()[key] });
  }
  const onSelect = (id: string, effect: (value: string) => Partial<State>): void => {
    const select = byId(id, HTMLSelectElement);
    select.onchange = () => change(effect(select.value));
  };
  onSelect("event", (event) => ({ event }));
  onSelect("process", (process) => ({ process, thread: "" }));
  onSelect("thread", (thread) => ({ thread }));
  onSelect("latest", (seconds) => ({ latest: Number(seconds), from: -1, to: -1 }));
  search.oninput = () => change({ search: search.value });
  part("quality").onclick = () => reshape({ truncated: !state().truncated });
}

export function showControls(scene: Scene, change: Change): void {
  const { model, state, selection, matches } = scene;
  for (const key of ["view", "order"] as const) {
    for (const button of choices(key)) button.ariaPressed = String(button.value === state[key]);
  }
  for (const key of TOGGLES) part(key).ariaPressed = String(state[key]);
  part("time-order").hidden = model.lastTime < 0;
  byId("latest", HTMLSelectElement).value = String(state.latest);
  if (search.value !== state.search) search.value = state.search;
  part("found").hidden = !matches;
  if (matches) {
    const sides = selection.before ? [selection.before, selection.weights] : [selection.weights];
    const shares = sides.map((side) => formatShare(percent(side.sumOver(matches), side.total)));
    part("matched").textContent = `${shares.join(" → ")} matched`;
  }
  part("empty").hidden = selection.weights.total + (selection.before?.total ?? 0) > 0;
  showSummary(scene);
  showQuality(scene);
  showPickers(scene);
  showChips(scene, change);
}

function showSummary({ model, selection: { weights, before, unit, event } }: Scene): void {
  const { events, title, duration } = model.header;
  part("title").textContent = part("title").title = document.title = title || "Profile";
  let all = 0;
  model.sampleEvents.forEach(
    (of, sample) => (all += of === event ? model.sampleValues[sample] : 0),
  );
  let text = formatAmount(weights.total, unit);
  if (before) {
    text = `${formatAmount(before.total, events[0].unit)} → ${text}`;
  } else {
    if (weights.total !== all)
      text = `${formatValue(weights.total, unit)} of ${formatAmount(all, unit)}`;
    if (events[event].name !== "samples") text = `${events[event].name}: ${text}`;
    if (duration > 0) text += ` in ${formatTime(duration)}`;
  }
  part("summary").textContent = text;
}

function showQuality({ model, state }: Scene): void {
  const { taken, lost, summary, truncated } = model.header.quality;
  const banner = byId("quality", HTMLButtonElement);
  const hasCuts = model.funcs.some((func) => func.kind === "truncated");
  banner.hidden = !summary && !hasCuts;
  banner.textContent = summary || "some stacks are truncated";
  banner.disabled = !hasCuts;
  banner.ariaPressed = String(state.truncated);
  const flawed = truncated.reduce((sum, { count }) => sum + count, lost);
  banner.className = !summary || percent(flawed, taken) >= 1 ? "poor" : "good";
  const reasons = truncated.map(({ reason, count }) => `${count} truncated: ${reason}`);
  if (lost > 0) reasons.push(`${lost} lost: record with a larger --buffer or a lower -F`);
  if (hasCuts) reasons.push("Click to see the truncated stacks.");
  banner.title = reasons.join("\n");
}

function fillPicker(
  id: string,
  options: [value: string, label: string][],
  value: string,
  needed: boolean,
): void {
  const select = byId(id, HTMLSelectElement);
  select.hidden = !needed;
  // Replacing the options of a live view would shut the list under the user's pointer.
  if (select !== document.activeElement) {
    select.replaceChildren(...options.map(([key, label]) => new Option(label, key)));
  }
  select.value = value;
}

function showPickers({ model, state, selection }: Scene): void {
  const { events } = model.header;
  fillPicker(
    "event",
    events.map(({ name }) => [name, name]),
    events[selection.event].name,
    events.length > 1 && !selection.before,
  );

  const totals = new Float64Array(model.threads.length);
  model.sampleEvents.forEach((event, sample) => {
    if (event === selection.event)
      totals[model.sampleThreads[sample]] += model.sampleValues[sample];
  });
  const whole = totals.reduce((sum, total) => sum + total, 0);
  const picker = (
    id: "process" | "thread",
    everything: string,
    least: number,
    entryOf: (thread: number) => [string, string] | null,
  ): number => {
    const entries = new Map<string, { label: string; total: number }>();
    totals.forEach((total, thread) => {
      const entry = entryOf(thread);
      if (entry)
        entries.set(entry[0], {
          label: entry[1],
          total: total + (entries.get(entry[0])?.total ?? 0),
        });
    });
    const options = [...entries]
      .sort((a, b) => b[1].total - a[1].total)
      .map(([key, { label, total }]): [string, string] => [
        key,
        `${label} (${formatShare(percent(total, whole))})`,
      ]);
    fillPicker(
      id,
      [["", everything], ...options],
      state[id],
      (entries.size > least && !selection.before) || state[id] !== "",
    );
    return entries.size;
  };
  const processes = picker("process", "All processes", 1, (thread) => {
    const { pid, process } = model.threads[thread];
    return [String(pid), `${process} ${pid}`];
  });
  // With one thread in each process, this would be the same list again.
  picker("thread", "All threads", state.process ? 1 : processes, (thread) => {
    const { pid, label } = model.threads[thread];
    return ["", String(pid)].includes(state.process) ? [label, label] : null;
  });
}

/** A chip for each filter that has no control of its own; clicking it takes the filter off. */
function showChips({ state, model }: Scene, change: Change): void {
  const chip = (label: string, undo: Partial<State>): HTMLElement =>
    make("button", { title: `${label}: click to remove`, onclick: () => change(undo) }, label);
  const chips = state.hide.map((key) =>
    chip(`without ${key}`, { hide: state.hide.filter((other) => other !== key) }),
  );
  if (state.root)
    chips.push(
      chip(`${state.invert ? "callers" : "callees"} of ${state.root}`, {
        root: "",
        zoom: "",
        invert: false,
      }),
    );
  if (state.truncated) chips.push(chip("truncated stacks", { truncated: false }));
  if (state.from >= 0 || state.to >= 0) {
    const range = [Math.max(0, state.from), state.to < 0 ? model.duration : state.to];
    chips.push(chip(range.map(formatTime).join(" – "), { from: -1, to: -1 }));
  }
  if (state.zoom) chips.push(chip("zoomed", { zoom: "" }));
  part("chips").replaceChildren(...chips);
}
