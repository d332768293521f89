import { readState, writeState, type State } from "./state";

/** Browsers refuse a burst of changes to the address, so a gesture saves only when it rests. */
const REST_MS = 100;

/** Keeps the state in the page's address, with an entry in the browser's history for each step. */
export class Steps {
  private gesture: symbol | undefined;
  private unsaved: string | null = null;
  private timer = 0;

  /** `onMove` is called when the user goes back or forward, or edits the address. */
  constructor(onMove: (state: State) => void) {
    addEventListener("popstate", () => {
      this.gesture = undefined;
      this.unsaved = null;
      onMove(readState(location.hash));
    });
  }

  record(state: State, gesture?: symbol): void {
    const address = writeState(state);
    if (gesture && gesture === this.gesture) {
      this.unsaved = address;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.save(), REST_MS);
      return;
    }
    this.save();
    this.gesture = gesture;
    history.pushState(null, "", address);
  }

  private save(): void {
    if (this.unsaved !== null) history.replaceState(null, "", this.unsaved);
    this.unsaved = null;
  }
}
