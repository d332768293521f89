// The script inside an SVG flame graph: zoom, search and hover. src/formats/svg.cc draws the boxes.

import { Search } from "./search";

interface Box {
  element: SVGSVGElement;
  /** Its name as shown, and the same without any file after it. */
  names: string[];
  /** Its place in the whole graph, in percent. */
  x: number;
  width: number;
  y: number;
}

const HINT = "Click a frame to zoom, Esc to reset, / to search.";
const ROUNDING = 1e-5;

const boxes = [...document.querySelectorAll<SVGSVGElement>("#boxes > svg")].map((element): Box => {
  const number = (name: string): number => parseFloat(element.getAttribute(name) ?? "");
  const name = element.lastElementChild?.textContent ?? "";
  const names = [name, name.replace(/ \([^()]*\)$/, "")];
  return { element, names, x: number("x"), width: number("width"), y: number("y") };
});
const input = document.createElementNS("http://www.w3.org/1999/xhtml", "input") as HTMLInputElement;
const search = new Search(showMatches);
let restingText = HINT;

function say(text: string): void {
  document.getElementById("details")?.replaceChildren(text);
}

function zoom(target: Box): void {
  for (const box of boxes) {
    const above = box.y < target.y;
    const middle = above ? target.x + target.width / 2 : box.x + box.width / 2;
    const span = above ? box : target;
    const shown = middle > span.x && middle < span.x + span.width;
    box.element.style.display = shown ? "" : "none";
    if (!shown) continue;
    box.element.classList.toggle("above", above);
    box.element.setAttribute("x", `${above ? 0 : (100 * (box.x - target.x)) / target.width}%`);
    box.element.setAttribute("width", `${above ? 100 : (100 * box.width) / target.width}%`);
  }
}

/** In a comparison, each box has its two amounts as percentages of the earlier total. */
function describeMatches(outermost: Box[]): string {
  const sum = (share: (box: Box) => number): string =>
    `${outermost.reduce((total, box) => total + share(box), 0).toFixed(2)}%`;
  if (boxes[0].element.dataset.before === undefined) return `Matched: ${sum((box) => box.width)}`;
  const [before, after] = ["before", "after"].map((side) =>
    sum((box) => Number(box.element.dataset[side])),
  );
  return `Matched: ${before} before, ${after} after, of the earlier total`;
}

function showMatches(): void {
  const { answer, isWaiting } = search;
  const outermost: Box[] = [];
  let end = 0;
  // Boxes come depth first, so a match that starts before `end` lies under one already counted.
  for (const box of boxes.slice(1)) {
    const matches = box.names.some((name) => answer?.found.has(name));
    box.element.classList.toggle("match", matches);
    if (matches && box.x >= end - ROUNDING) {
      outermost.push(box);
      end = box.x + box.width;
    }
  }
  if (isWaiting) restingText = "Searching…";
  else if (!answer) restingText = HINT;
  else if (outermost.length > 0) restingText = describeMatches(outermost);
  else restingText = answer.refusal || "No function matches";
  say(restingText);
}

function startSearch(): void {
  search.ask(input.value, [...new Set(boxes.slice(1).flatMap((box) => box.names))]);
  showMatches();
}

for (const box of boxes) {
  box.element.onclick = () => {
    zoom(box);
  };
  box.element.onmouseenter = () => {
    say(box.element.firstElementChild?.textContent ?? "");
  };
  box.element.onmouseleave = () => {
    say(restingText);
  };
}

window.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    input.value = "";
    input.blur();
    startSearch();
    zoom(boxes[0]);
  } else if (event.key === "/" && event.target !== input) {
    event.preventDefault();
    input.focus();
  }
});

input.placeholder = "Search: text or a regex";
input.setAttribute("aria-label", "Search");
input.oninput = startSearch;
document.getElementById("search")?.append(input);
say(HINT);
