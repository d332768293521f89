export function byId<Type extends HTMLElement>(id: string, type: new () => Type): Type {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

export const part = (id: string): HTMLElement => byId(id, HTMLElement);

/** Strings become text nodes. Names come from the target, so nothing here ever parses markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * A button that takes itself or its neighbours away. The second half of a double click would land
 * on whatever has taken its place, so that is ignored.
 */
export function onceButton(
  title: string,
  act: () => void,
  ...children: (Node | string)[]
): HTMLElement {
  const onclick = (event: MouseEvent): void => {
    if (event.detail <= 1) act();
  };
  return make("button", { title, onclick }, ...children);
}

export const isShown = (element: Element): boolean => element.getClientRects().length > 0;

export function swatch(colour: string): HTMLElement {
  const element = make("i", { className: "swatch" });
  element.style.background = colour;
  return element;
}

export const numberCell = (text: string, className = ""): HTMLElement =>
  make("td", { className: `number ${className}` }, text);

/** A cell with a bar behind its text, `share` percent long. */
export function barCell(text: string, share: number): HTMLElement {
  const cell = numberCell(text, "bar");
  cell.style.setProperty("--share", `${Math.min(100, share)}%`);
  return cell;
}

/** Clears the canvas, and readies it for drawing in CSS pixels at the screen's resolution. */
export function prepareCanvas(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
): CanvasRenderingContext2D {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser can't draw on a canvas");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
