import { byId, hideTooltip, part, prepareCanvas, showTooltip } from "./dom";
import { funcOf, layOut, type Box, type Span } from "./flame_layout";
import { describe, legendOf, paint, ROW } from "./flame_painter";
import type { Scene } from "./scene";
import type { Change } from "./state";
import type { Node } from "./tree";

const GLIDE_MS = 160;
const MOST_MATCHES = 500;
const WHOLE: Span = { x: 0, width: 1 };

/** The flame graph: what is on screen, and how the pointer and keys move it. */
export class Flame {
  private readonly scroller = part("flame");
  private readonly canvas = byId("flame-canvas", HTMLCanvasElement);
  private zoom: Node;
  private span = WHOLE;
  private rows: Box[][] = [];
  private pointed: Node | null = null;
  private compact = false;
  private glide = 0;
  private dragged = 0;

  constructor(
    private scene: Scene,
    private readonly change: Change,
  ) {
    this.zoom = scene.tree.root;
    new ResizeObserver(() => {
      this.chooseCompact();
      this.show(this.span);
    }).observe(this.scroller);
    this.scroller.onscroll = () => this.paint();
    this.canvas.onmousedown = () => (this.dragged = 0);
    this.canvas.onmousemove = (event) => this.hover(event);
    this.canvas.onmouseleave = () => {
      hideTooltip();
      this.pointed = null;
      this.paint();
    };
    this.canvas.onclick = (event) => {
      if (this.dragged < 4) this.zoomTo(this.boxAt(event)?.node ?? null);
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
    this.chooseCompact();
    if (moved && sameTree) {
      this.glideTo(target);
    } else {
      this.show(target);
      if (moved || !sameShape) this.reveal(this.boxOf(zoom));
    }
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
    this.zoomTo(this.boxOf(this.zoom)?.caller?.node ?? this.zoom);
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
    const from = this.boxOf(this.pointed) ?? this.boxOf(this.zoom);
    if (!from) return;
    const row = [...this.rows[from.row]].sort((a, b) => a.left - b.left);
    const index = row.indexOf(from);
    const below = (this.rows.at(from.row + 1) ?? []).filter((box) => box.caller === from);
    const targets = {
      left: row.slice(0, index).at(-1),
      right: row.at(index + 1),
      up: from.caller,
      down: below.sort((a, b) => b.node.width - a.node.width || a.left - b.left).at(0),
    };
    const box = targets[direction] ?? from;
    this.pointed = box.node;
    this.reveal(box);
    this.paint();
    part("cursor").replaceChildren(...describe(this.scene, box).slice(0, 3));
  }

  private boxOf(node: Node | null): Box | undefined {
    return this.rows.flat().find((box) => box.node === node);
  }

  private boxAt({ offsetX, offsetY }: MouseEvent): Box | undefined {
    const row = this.rows.at(Math.floor((offsetY + this.scroller.scrollTop) / ROW));
    return row?.find((box) => offsetX >= box.left && offsetX < box.right);
  }

  /** A graph that fits on the screen has nothing to gain. */
  private chooseCompact(): void {
    const { clientWidth, clientHeight } = this.scroller;
    const rows = layOut(this.scene, WHOLE, clientWidth / 20, false, this.zoom);
    const isTall = rows.length * ROW > clientHeight;
    part("compact").hidden = !isTall;
    this.compact = isTall && this.scene.state.compact;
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
    const box = this.boxAt(event);
    const node = box?.node ?? null;
    if (box) showTooltip(event, ...describe(this.scene, box));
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

  private reveal(box: Box | undefined): void {
    const { scrollTop, clientHeight } = this.scroller;
    const top = (box?.row ?? 0) * ROW;
    if (top < scrollTop || top + 4 * ROW > scrollTop + clientHeight) {
      this.scroller.scrollTop = top - clientHeight / 4;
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
      else this.reveal(this.boxOf(this.zoom));
    };
    step();
  }

  private show(span: Span): void {
    cancelAnimationFrame(this.glide);
    this.span = span;
    this.rows = layOut(this.scene, span, this.scroller.clientWidth, this.compact, this.zoom);
    part("flame-content").style.height = `${this.rows.length * ROW}px`;
    part("legend").replaceChildren(...legendOf(this.scene, this.rows));
    this.paint();
  }

  private paint(): void {
    const { clientWidth, clientHeight, scrollTop } = this.scroller;
    const context = prepareCanvas(this.canvas, clientWidth, clientHeight);
    paint(context, this.scene, this.rows, scrollTop, clientHeight, {
      zoomRow: this.boxOf(this.zoom)?.row ?? 0,
      pointed: this.pointed,
    });
  }
}
