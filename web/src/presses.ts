/** A menu or a list that opens on a press swallows the release, so the later of these count too. */
const ENDINGS = ["pointerup", "pointercancel", "contextmenu", "change", "keydown", "blur"];

/** Knows whether a button of the pointer is down, anywhere on the page. */
export class Presses {
  /** This is settled when no button is down, and the click that a release brings has been handled. */
  released = Promise.resolve();
  private settle: (() => void) | null = null;

  constructor() {
    const press = (): void => {
      if (!this.settle) this.released = new Promise((resolve) => (this.settle = resolve));
    };
    const release = (): void => {
      if (this.settle) setTimeout(this.settle);
      this.settle = null;
    };
    addEventListener("pointerdown", press);
    for (const type of ENDINGS) addEventListener(type, release);
    addEventListener("pointermove", ({ buttons }) => {
      if (buttons === 0) release();
    });
  }
}
