import { part } from "./dom";
import { patch } from "./patch";

/** A place on a canvas, in CSS pixels from its top left corner. */
export interface Point {
  x: number;
  y: number;
}

export function pointOf(canvas: HTMLElement, { clientX, clientY }: MouseEvent): Point {
  const { left, top } = canvas.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** Follows the pointer over a canvas, and says what is under it even if the pointer is at rest. */
export class Tooltip {
  private readonly box = part("tooltip");
  private pointer: MouseEvent | null = null;

  /** The owner calls `show` whenever a move, or a change to the canvas, changes what to say. */
  constructor(
    private readonly canvas: HTMLElement,
    onMove: () => void,
  ) {
    canvas.addEventListener("pointermove", (event) => {
      this.pointer = event;
      onMove();
      this.place(event);
    });
    canvas.addEventListener("pointerleave", () => {
      this.pointer = null;
      this.box.hidden = true;
      onMove();
    });
  }

  /** Where the pointer is, or null if it is not over the canvas. */
  get point(): Point | null {
    return this.pointer && pointOf(this.canvas, this.pointer);
  }

  /** No content hides it. */
  show(...content: Node[]): void {
    if (!this.pointer) return;
    patch(this.box, ...content);
    this.box.hidden = content.length === 0;
    this.place(this.pointer);
  }

  private place({ clientX, clientY }: MouseEvent): void {
    const { box } = this;
    const fitsBelow = clientY + 18 + box.offsetHeight < innerHeight;
    box.style.left = `${Math.max(4, Math.min(clientX + 12, innerWidth - box.offsetWidth - 8))}px`;
    box.style.top = `${Math.max(4, clientY + (fitsBelow ? 18 : -10 - box.offsetHeight))}px`;
  }
}
