// The script inside an SVG flame graph: zoom, search and hover. src/formats/svg.cc draws the boxes.

import { compilePattern } from "./pattern";

interface Box {
  element: SVGSVGElement;
  name: string;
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
  return { element, name, x: number("x"), width: number("width"), y: number("y") };
});
const input = document.createElementNS("http://www.w3.org/1999/xhtml", "input") as HTMLInputElement;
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

function search(): void {
  const pattern = compilePattern(input.value);
  let matched = 0;
  let end = 0;
  // Boxes come depth first, so a match that starts before `end` lies under one already counted.
  for (const box of boxes.slice(1)) {
    const matches = pattern?.test(box.name) ?? false;
    box.element.classList.toggle("match", matches);
    if (matches && box.x >= end - ROUNDING) {
      matched += box.width;
      end = box.x + box.width;
    }
  }
  restingText = pattern ? `Matched: ${matched.toFixed(2)}%` : HINT;
  say(restingText);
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
    search();
    zoom(boxes[0]);
  } else if (event.key === "/" && event.target !== input) {
    event.preventDefault();
    input.focus();
  }
});

input.placeholder = "Search (regular expression)";
input.setAttribute("aria-label", "Search");
input.oninput = search;
document.getElementById("search")?.append(input);
say(HINT);
