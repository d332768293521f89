// The figures above the graph: what is selected, how much of it is whole, and how much matches.

import { byId, part } from "./dom";
import { formatCount, formatShare, formatTime, percent } from "./format";
import { patch } from "./patch";
import type { Scene } from "./scene";

function summaryOf({ model, selection }: Scene): string {
  const { events, duration, comparison } = model.header;
  const { wording, now, sides } = selection;
  if (comparison) {
    const kept = sides.map(({ weights }) => wording.value(weights.total)).join(" → ");
    return comparison.summary + (selection.isFiltered ? `; selected: ${kept}` : "");
  }
  let text = wording.amount(now.whole);
  if (Math.round(now.weights.total) !== now.whole)
    text = `${wording.value(now.weights.total)} of ${text}`;
  const { name, isSnapshot } = events[selection.event];
  if (name !== "samples") text = `${name}: ${text}`;
  if (isSnapshot) return `${text} live`;
  return duration > 0 ? `${text} in ${formatTime(duration)}` : text;
}

export function showSummary(scene: Scene): void {
  const title = scene.model.header.title || "Profile";
  part("title").title = document.title = title;
  patch(part("title"), title);
  patch(part("summary"), summaryOf(scene));
}

/** The badge would say "0% whole" of its own filter, so it leaves that filter out. */
export function showQuality({ model, paths, selection, state }: Scene): void {
  const { isKnown, taken, lost } = model.header.quality;
  const cutByMarker = new Map<number, number>();
  let [cut, total] = [0, 0];
  for (const weights of selection.sides.map((side) => side.without("truncated"))) {
    total += weights.total;
    paths.truncations.forEach((marker, path) => {
      if (marker < 0 || weights.ofPath[path] === 0) return;
      cut += weights.ofPath[path];
      cutByMarker.set(marker, (cutByMarker.get(marker) ?? 0) + weights.ofPath[path]);
    });
  }
  const whole = (1 - percent(cut, total) / 100) * (100 - percent(lost, taken));
  // Rounding down keeps "100%" for when it is true. The small term absorbs errors of arithmetic.
  const figures = [`${Math.floor(10 * whole + 1e-9) / 10}% whole stacks`];
  const reasons = [...cutByMarker].map(
    ([marker, weight]) =>
      `${selection.wording.value(weight)} ${model.code.funcs[marker].name.slice(1, -1)}`,
  );
  if (cut > 0) figures.push(`${selection.wording.value(cut)} truncated`);
  if (lost > 0) figures.push(`${formatCount(lost)} lost`);
  if (lost > 0)
    reasons.push(`${formatCount(lost)} lost: record with a larger --buffer or a lower -F`);
  if (cut > 0) reasons.push("Click to see the truncated stacks.");

  const badge = byId("quality", HTMLButtonElement);
  badge.hidden = total === 0 || (!isKnown && cut === 0);
  // A disabled button would drop the focus when a live view's last truncated stack goes by.
  badge.ariaDisabled = String(cut === 0 && !state.truncated);
  badge.ariaPressed = String(state.truncated);
  badge.className = whole > 99 ? "good" : "poor";
  badge.title = reasons.join("\n");
  patch(badge, figures.join(", "));
}

/** Like the badge, this leaves out its own filter, under which everything would match. */
function matchedOf({ selection, matches, answer }: Scene): string {
  if (!answer || !matches) return "";
  if (answer.refusal) return answer.refusal;
  if (answer.found.size === 0) return "No function matches";
  const figures = selection.sides.map((side) => {
    const all = side.without("search");
    const { total } = all.within(matches.paths);
    return selection.before
      ? selection.wording.value(total)
      : formatShare(percent(total, all.total));
  });
  return `${figures.join(" → ")} matched`;
}

export function showMatched(scene: Scene, isWaiting: boolean): void {
  part("found").hidden = scene.state.search === "";
  patch(part("matched"), isWaiting ? "Searching…" : matchedOf(scene));
}
