import { byId, hideTooltip, part, prepareCanvas, showTooltip } from "./dom";
import {
  describe,
  funcOf,
  layOut,
  legendOf,
  paint,
  ROW,
  type Box,
  type Span,
} from "./flame_painter";
import type { Scene } from "./scene";
import type { Change } from "./state";
import type { Node } from "./tree";

const GLIDE_MS = 160;
const MOST_MATCHES = 500;

/** The flame graph: what is on screen, and how the pointer and keys move it. */
export class Flame {
  private readonly scroller = part("flame");
  private readonly canvas = byId("flame-canvas", HTMLCanvasElement);
  private zoom: Node;
  private span: Span = { x: 0, width: 1 };
  private rows: Box[][] = [];
  private pointed: Node | null = null;
  private glide = 0;
  private dragged = 0;

  constructor(
    private scene: Scene,
    private readonly change: Change,
  ) {
    this.zoom = scene.tree.root;
    new ResizeObserver(() => this.show(this.span)).observe(this.scroller);
    this.scroller.onscroll = () => this.paint();
    this.canvas.onmousedown = () => (this.dragged = 0);
    this.canvas.onmousemove = (event) => this.hover(event);
    this.canvas.onmouseleave = () => {
      hideTooltip();
      this.pointed = null;
      this.paint();
    };
    this.canvas.onclick = (event) => {
      if (this.dragged < 4) this.zoomTo(this.nodeAt(event));
    };
    this.canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  update(scene: Scene): void {
    const sameTree = scene.tree === this.scene.tree;
    const moved = scene.state.zoom !== this.scene.state.zoom;
    const pointed = this.pointed && this.scene.tree.addressOf(this.pointed);
    const sameShape =
      scene.state.invert === this.scene.state.invert &&
      scene.state.order === this.scene.state.order;
    this.scene = scene;
    if (!sameTree) this.pointed = pointed && sameShape ? scene.tree.find(pointed) : null;
    const zoom = scene.tree.find(scene.state.zoom);
    const target = sameTree && zoom === this.zoom ? this.span : zoom;
    this.zoom = zoom;
    if (moved && sameTree) this.glideTo(target);
    else this.show(target);
    if (moved || !sameShape) this.reveal(zoom);
  }

  zoomTo(node: Node | null): void {
    if (!node) return;
    const selected = node.parent ? this.scene.model.keyOf(funcOf(this.scene, node)) : "";
    this.change({ zoom: this.scene.tree.addressOf(node), selected });
    this.glideTo(node);
  }

  zoomToCursor(): void {
    this.zoomTo(this.pointed);
  }

  zoomOut(): void {
    this.zoomTo(this.zoom.parent ?? this.zoom);
  }

  /** Zooms to the next or previous box that the search matches. */
  stepMatch(step: 1 | -1): void {
    const found = this.scene.matches
      ? this.scene.tree.marked(this.scene.matches, MOST_MATCHES)
      : [];
    const index = found.indexOf(this.zoom);
    this.zoomTo(found.at(index < 0 ? Math.min(0, step) : (index + step) % found.length) ?? null);
  }

  moveCursor(direction: "left" | "right" | "up" | "down"): void {
    const from = this.pointed ?? this.zoom;
    const row = (this.rows.at(from.depth) ?? []).map((box) => box.node).sort((a, b) => a.x - b.x);
    const index = row.indexOf(from);
    const below = (this.rows.at(from.depth + 1) ?? [])
      .map((box) => box.node)
      .filter((node) => node.parent === from);
    const targets = {
      left: row.slice(0, index).at(-1),
      right: row.at(index + 1),
      up: from.parent,
      down: below.sort((a, b) => b.width - a.width).at(0),
    };
    this.pointed = targets[direction] ?? from;
    this.reveal(this.pointed);
    this.paint();
    part("cursor").replaceChildren(...describe(this.scene, this.pointed).slice(0, 3));
  }

  private nodeAt({ offsetX, offsetY }: MouseEvent): Node | null {
    const row = this.rows.at(Math.floor((offsetY + this.scroller.scrollTop) / ROW));
    return row?.find((box) => offsetX >= box.left && offsetX < box.right)?.node ?? null;
  }

  private hover(event: MouseEvent): void {
    if (
      event.buttons === 1 &&
      (this.dragged += Math.abs(event.movementX) + Math.abs(event.movementY)) >= 4
    ) {
      hideTooltip();
      this.scroller.scrollTop -= event.movementY;
      this.pan(-event.movementX, 1);
      return;
    }
    const node = this.nodeAt(event);
    if (node) showTooltip(event, ...describe(this.scene, node));
    else hideTooltip();
    this.canvas.style.cursor = node ? "pointer" : "";
    if (node === this.pointed) return;
    this.pointed = node;
    part("cursor").replaceChildren();
    this.paint();
  }

  private wheel(event: WheelEvent): void {
    if (event.ctrlKey || event.metaKey) {
      const factor = Math.exp(Math.max(-0.4, Math.min(0.4, event.deltaY / 100)));
      this.pan(event.offsetX * (1 - factor), factor);
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.pan(event.deltaX, 1);
    } else {
      return;
    }
    event.preventDefault();
  }

  private pan(pixels: number, factor: number): void {
    const width = Math.max(1e-9, Math.min(1, this.span.width * factor));
    const x = this.span.x + (pixels * this.span.width) / this.scroller.clientWidth;
    this.show({ x: Math.max(0, Math.min(1 - width, x)), width });
  }

  private reveal({ depth }: Node): void {
    const { scrollTop, clientHeight } = this.scroller;
    if (depth * ROW < scrollTop || (depth + 4) * ROW > scrollTop + clientHeight) {
      this.scroller.scrollTop = depth * ROW - clientHeight / 4;
    }
  }

  private glideTo(target: Span): void {
    const from = this.span;
    const start = performance.now();
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const step = (): void => {
      const rest = still ? 0 : Math.max(0, 1 - (performance.now() - start) / GLIDE_MS) ** 3;
      this.show({
        x: target.x + (from.x - target.x) * rest,
        width: target.width + (from.width - target.width) * rest,
      });
      if (rest > 0) this.glide = requestAnimationFrame(step);
    };
    step();
  }

  private show(span: Span): void {
    cancelAnimationFrame(this.glide);
    this.span = span;
    this.rows = layOut(this.scene, span, this.scroller.clientWidth);
    part("flame-content").style.height =
      `${Math.max(this.rows.length, this.zoom.depth + 1) * ROW}px`;
    part("legend").replaceChildren(...legendOf(this.scene, this.rows));
    this.paint();
  }

  private paint(): void {
    const { clientWidth, clientHeight, scrollTop } = this.scroller;
    const context = prepareCanvas(this.canvas, clientWidth, clientHeight);
    paint(context, this.scene, this.rows, scrollTop, clientHeight, {
      zoom: this.zoom,
      pointed: this.pointed,
    });
  }
}
