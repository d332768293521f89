// The lists that choose an event, a process, a thread and a label.

import { byId } from "./dom";
import { formatShare, percent } from "./format";
import { keyed, patch } from "./patch";
import type { Scene } from "./scene";
import type { Thread } from "./wire";

/** Where every request has its own value, only the heaviest are worth listing. */
const MOST_VALUES = 200;

type Choice = [value: string, label: string];

/** A browser that can't say whether a list is open is taken to have it open while in focus. */
const isOpen = (select: HTMLSelectElement): boolean =>
  select.matches(CSS.supports("selector(:open)") ? ":open" : ":focus");

function fill(scene: Scene, id: string, choices: Choice[], value: string, isNeeded: boolean): void {
  const select = byId(id, HTMLSelectElement);
  // New shares would reorder the list under the user's pointer.
  if (scene.isLiveUpdate && isOpen(select)) return;
  select.hidden = !isNeeded;
  patch(select, ...choices.map(([key, label]) => keyed(key, new Option(label, key))));
  select.value = value;
}

/** The groups that `groupOf` puts the threads in, heaviest first, each with its share. */
function groups({ model, selection }: Scene, groupOf: (thread: Thread) => Choice | null): Choice[] {
  const found = new Map<string, { label: string; total: number }>();
  let whole = 0;
  selection.ofThread.forEach((weight, thread) => {
    if (!model.samples.sampledThreads.has(thread)) return;
    whole += weight;
    const [key, label] = groupOf(model.threads[thread]) ?? [];
    if (key === undefined || label === undefined) return;
    found.set(key, { label, total: weight + (found.get(key)?.total ?? 0) });
  });
  return [...found]
    .sort((a, b) => b[1].total - a[1].total)
    .map(([key, { label, total }]) => [key, `${label} (${formatShare(percent(total, whole))})`]);
}

function showLabels(scene: Scene): void {
  const { model, state, selection } = scene;
  const keys = [...model.labels.keys].sort().map((key): Choice => [key, key]);
  fill(scene, "label", [["", "Labels"], ...keys], state.label, keys.length > 0);

  let whole = 0;
  for (const weight of selection.ofValue.values()) whole += weight;
  const all = [...selection.ofValue].filter(([text]) => text !== "").sort((a, b) => b[1] - a[1]);
  const listed = all.filter(([text], rank) => rank < MOST_VALUES || text === state.value);
  if (state.value && !selection.ofValue.has(state.value)) listed.push([state.value, 0]);
  const values = listed.map(([text, weight]): Choice => [
    text,
    `${text} (${formatShare(percent(weight, whole))})`,
  ]);
  const any = all.length > MOST_VALUES ? `Any of ${all.length.toLocaleString("en")}` : "Any value";
  fill(scene, "value", [["", any], ...values], state.value, state.label !== "");
}

export function showPickers(scene: Scene): void {
  const { model, state, selection } = scene;
  if (selection.before) return;
  const events = model.header.events.map(({ name }): Choice => [name, name]);
  fill(scene, "event", events, events[selection.event][0], events.length > 1);

  const processes = groups(scene, ({ pid, process }) => [String(pid), `${process} ${pid}`]);
  const hasProcesses = processes.length > 1 || state.process !== "";
  fill(scene, "process", [["", "All processes"], ...processes], state.process, hasProcesses);

  const threads = groups(scene, ({ pid, label }) =>
    ["", String(pid)].includes(state.process) ? [label, label] : null,
  );
  // With one thread in each process, this would be the same list again.
  const hasThreads = threads.length > (state.process ? 1 : processes.length) || state.thread !== "";
  fill(scene, "thread", [["", "All threads"], ...threads], state.thread, hasThreads);
  showLabels(scene);
}
