// What the tooltip says of a box, and what the keyboard's cursor says.

import { funcOfFrame, isInlined } from "./code";
import { make } from "./dom";
import { funcOf, nameOf, type Box } from "./flame_layout";
import { formatShareChange, percent } from "./format";
import type { Scene } from "./scene";
import type { Node } from "./tree";

const MOST_LISTED = 24;

function chainHeading(scene: Scene, chain: Node[]): HTMLElement[] {
  const names = chain.map((link) => nameOf(scene, link));
  if (names.length > MOST_LISTED) names.splice(MOST_LISTED / 2, names.length - MOST_LISTED, "…");
  return [
    make("div", { className: "chain" }, ...names.map((name) => make("div", {}, name))),
    make("div", { className: "faint" }, `${chain.length} frames that hardly fork; click to open`),
  ];
}

function frameHeading(scene: Scene, node: Node, busiestSite: number): HTMLElement[] {
  const func = funcOf(scene, node);
  const site = busiestSite < 0 ? null : scene.model.code.sites[busiestSite];
  const place = site?.line ? `${site.file}:${site.line}` : func.file;
  const notes = [node.parent && isInlined(node.frame) ? "inlined" : "", func.object, place];
  return [
    make("div", { className: "name" }, nameOf(scene, node)),
    make("div", { className: "faint" }, notes.filter(Boolean).join(" · ")),
  ];
}

const figure = (label: string, bold: string, rest = ""): HTMLElement =>
  make(
    "div",
    { className: "figure" },
    make("span", {}, label),
    " ",
    make("b", {}, bold),
    " ",
    rest,
  );

function changeFigures({ selection: { wording, before } }: Scene, node: Node): HTMLElement[] {
  const change = node.total - node.before;
  const share = `${formatShareChange(percent(change, before?.whole ?? 0))} of the earlier total`;
  return [
    figure("Before", wording.value(node.before)),
    figure("After", wording.value(node.total)),
    figure("Change", wording.change(change), wording.per === "share" ? "" : share),
  ];
}

export function describe(scene: Scene, { node, chain }: Box): HTMLElement[] {
  const { tree, selection, costs } = scene;
  const { self, busiestSite } = tree.survey(node);
  const heading =
    chain.length > 1 ? chainHeading(scene, chain) : frameHeading(scene, node, busiestSite);
  if (selection.before) return [...heading, ...changeFigures(scene, node)];

  const cost = (label: string, value: number): HTMLElement =>
    figure(
      label,
      `${percent(value, tree.root.total).toFixed(2)}%`,
      selection.wording.amount(value),
    );
  const figures = [cost("Total", node.total)];
  if (node.parent && chain.length === 1) {
    figures.push(cost("Self", self));
    // Clipped values add up a little differently in different orders.
    const everywhere = costs.total[funcOfFrame(node.frame)];
    if (everywhere > node.total * (1 + 1e-9)) figures.push(cost("Everywhere", everywhere));
  }
  return [...heading, ...figures];
}
