import { fitted } from "./addresses";
import { byId, part, prepareCanvas } from "./dom";
import { wireGestures, type Movable } from "./flame_gestures";
import { boxOf, funcOf, layOut, neighbourOf, ROW, type Box, type Direction } from "./flame_layout";
import { paint } from "./flame_painter";
import { describe } from "./flame_words";
import { patch } from "./patch";
import type { Scene } from "./scene";
import { NO_ZOOM, type Change } from "./state";
import { Tooltip, type Point } from "./tooltip";
import { Tree, type Node, type Span } from "./tree";

const GLIDE_MS = 160;
const MOST_MATCHES = 500;

/** The flame graph: what is on screen, and how the pointer and keys move it. */
export class Flame implements Movable {
  private readonly scroller = part("flame");
  private readonly canvas = byId("flame-canvas", HTMLCanvasElement);
  private readonly tooltip = new Tooltip(this.canvas, () => this.hover());
  private span: Span;
  private rows: Box[][] = [];
  private hovered: Box | undefined;
  /** The address of the keyboard's cursor, or null while the pointer is in use. */
  private cursor: string | null = null;
  private compact = false;
  private glide = 0;

  constructor(
    private scene: Scene,
    private readonly change: Change,
  ) {
    this.span = scene.freeZoom ?? scene.zoom;
    new ResizeObserver(() => {
      this.chooseCompact();
      this.show(this.span);
    }).observe(this.scroller);
    this.scroller.onscroll = () => this.paint();
    wireGestures(this.canvas, this);
  }

  update(scene: Scene): void {
    const last = this.scene;
    const lastRow = boxOf(this.rows, last.zoom)?.row ?? 0;
    const wasCompact = this.compact;
    const wasBlank = this.rows.length === 0;
    this.scene = scene;
    this.chooseCompact();
    const target = scene.freeZoom ?? scene.zoom;
    const isNewZoom = scene.state.zoom !== last.state.zoom || scene.zoom.depth !== last.zoom.depth;
    if (isNewZoom && !wasBlank && scene.tree === last.tree) {
      this.glideTo(target);
      return;
    }
    this.show(target);
    const isNewShape =
      Tree.key(scene.state) !== Tree.key(last.state) || this.compact !== wasCompact;
    if (wasBlank || isNewZoom || (isNewShape && !scene.isLiveUpdate)) {
      this.reveal(this.focusBox);
    } else {
      // Boxes above the zoom may have split or joined, and it should not move on the screen.
      this.scrollBy(((boxOf(this.rows, scene.zoom)?.row ?? 0) - lastRow) * ROW);
    }
  }

  click(point: Point): void {
    this.zoomTo(this.boxAt(point)?.node);
  }

  scrollBy(pixels: number): void {
    if (pixels !== 0) this.scroller.scrollTop += pixels;
  }

  pan(pixels: number, factor: number, gesture?: symbol): void {
    const { x, width } = this.span;
    const shift = (pixels * width) / this.scroller.clientWidth;
    const span = fitted({ x: x + shift, width: width * factor });
    if (this.rows.length === 0 || (span.x === x && span.width === width)) return;
    const effect = span.width === 1 ? NO_ZOOM : { span: this.scene.addresses.ofSpan(span) };
    this.change(effect, gesture);
  }

  /** Zooms freely about the cursor, or else about the middle. */
  magnify(factor: number): void {
    const box = boxOf(this.rows, this.cursorNode);
    const centre = box ? (box.left + box.right) / 2 : this.scroller.clientWidth / 2;
    this.pan(centre * (1 - 1 / factor), 1 / factor);
  }

  zoomToCursor(): void {
    this.zoomTo(this.cursorNode ?? this.hovered?.node);
  }

  zoomOut(): void {
    const { zoom, freeZoom } = this.scene;
    this.zoomTo(freeZoom ? zoom : boxOf(this.rows, zoom)?.caller?.node);
  }

  /** Zooms to the next or previous box that the search matches. */
  stepMatch(step: 1 | -1): void {
    const { matches, tree, zoom } = this.scene;
    const found = matches ? tree.marked(matches, MOST_MATCHES) : [];
    const index = found.indexOf(zoom);
    this.zoomTo(found.at(index < 0 ? Math.min(0, step) : (index + step) % found.length));
  }

  moveCursor(direction: Direction): void {
    const from = boxOf(this.rows, this.cursorNode) ?? this.hovered ?? this.focusBox;
    if (!from) return;
    const box = neighbourOf(this.rows, from, direction) ?? from;
    this.cursor = this.scene.addresses.ofNode(box.node);
    this.reveal(box);
    this.paint();
  }

  private get cursorNode(): Node | null {
    return this.cursor === null ? null : this.scene.addresses.node(this.cursor);
  }

  /** The box that the view is about: the zoom, or after a free zoom the deepest to fill it. */
  private get focusBox(): Box | undefined {
    const { state, addresses, zoom, freeZoom } = this.scene;
    return boxOf(this.rows, freeZoom ? addresses.holderOf(state.span) : zoom);
  }

  private zoomTo(node: Node | undefined): void {
    if (!node) return;
    const zoom = this.scene.addresses.ofNode(node);
    this.change({ zoom, span: "", selected: funcOf(this.scene, node).key });
  }

  private boxAt({ x, y }: Point): Box | undefined {
    const row = y < 0 ? [] : this.rows.at(Math.floor((y + this.scroller.scrollTop) / ROW));
    return row?.find((box) => x >= box.left && x < box.right);
  }

  /** A graph that fits on the screen has nothing to gain. */
  private chooseCompact(): void {
    const { clientWidth, clientHeight } = this.scroller;
    const rows = layOut(this.scene, this.scene.tree.root, clientWidth / 20, false);
    const isTall = rows.length * ROW > clientHeight;
    part("compact").hidden = !isTall;
    this.compact = isTall && this.scene.state.compact;
  }

  private hover(): void {
    const { point } = this.tooltip;
    const isSameBox = point && this.cursor === null && this.boxAt(point) === this.hovered;
    if (point) this.cursor = null;
    if (!isSameBox) this.paint();
  }

  private reveal(box: Box | undefined): void {
    const { scrollTop, clientHeight } = this.scroller;
    const top = (box?.row ?? 0) * ROW;
    if (top < scrollTop || top + 4 * ROW > scrollTop + clientHeight) {
      this.scroller.scrollTop = top - clientHeight / 4;
      this.paint();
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
      else this.reveal(this.focusBox);
    };
    step();
  }

  private show(span: Span): void {
    cancelAnimationFrame(this.glide);
    this.span = span;
    this.rows = layOut(this.scene, span, this.scroller.clientWidth, this.compact);
    part("flame-content").style.height = `${this.rows.length * ROW}px`;
    this.paint();
  }

  /** The tooltip and the cursor's words are made here too, so they always fit what is drawn. */
  private paint(): void {
    const { scene, rows, tooltip } = this;
    this.hovered = tooltip.point ? this.boxAt(tooltip.point) : undefined;
    const cursor = boxOf(rows, this.cursorNode);
    tooltip.show(...(this.hovered && !cursor ? describe(scene, this.hovered) : []));
    patch(part("cursor"), ...(cursor ? describe(scene, cursor) : []));
    this.canvas.style.cursor = this.hovered ? "pointer" : "";

    const { clientWidth, clientHeight, scrollTop } = this.scroller;
    paint(
      prepareCanvas(this.canvas, clientWidth, clientHeight),
      scene,
      rows,
      scrollTop,
      clientHeight,
      {
        zoomRow: scene.freeZoom ? 0 : (boxOf(rows, scene.zoom)?.row ?? 0),
        pointed: (cursor ?? this.hovered)?.node ?? null,
      },
    );
  }
}
