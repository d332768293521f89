// What the page does when `unspool serve` is behind it. Its addresses are relative to the page's,
// which holds the token.

import { part } from "./dom";
import { allowExports } from "./exports";
import { Model } from "./model";
import { keepingFocus, patch } from "./patch";
import { Presses } from "./presses";
import { Reader, type Cursor } from "./wire";

const POLL_MS = 1000;
/** A server that takes this long is said not to answer, though its answer is still awaited. */
const PATIENCE_MS = 2500;
/** After this long the request is made afresh, in case its connection has died unnoticed. */
const GIVE_UP_MS = 60_000;

/** What the server has past the cursor. */
export async function fetchUpdate(cursor: Partial<Cursor>, signal?: AbortSignal): Promise<Reader> {
  const query = Object.entries(cursor).map(([key, count]) => `${key}=${count}`);
  const response = await fetch(`data?${query.join("&")}`, { cache: "no-store", signal });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return Reader.unpack(await response.blob());
}

/** A cursor past the end of every table, which asks for nothing but the header. */
function pastTheEnd(generation: number): Cursor {
  const all = 2 ** 32 - 1;
  const tables = { functions: all, locations: all, stacks: all, threads: all, contexts: all };
  return { generation, ...tables, samples: all };
}

/** Keeps a live profile up to date, and for as long as the page is open, says how the server is. */
export class Follower {
  private isPaused = false;
  private trouble: "" | "not answering" | "disconnected" = "";
  /** The server's last header, which is ahead of the model's while the page is paused. */
  private latest;
  private readonly presses = new Presses();

  constructor(
    private model: Model,
    private readonly show: (model: Model) => void,
  ) {
    this.latest = model.header;
    part("pause").onclick = () => {
      this.isPaused = !this.isPaused;
      this.showStatus();
    };
  }

  async run(): Promise<never> {
    for (;;) {
      this.showStatus();
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      if (document.hidden) continue;
      const wantsSamples = this.model.header.mode === "live" && !this.isPaused;
      const update = await this.ask(
        wantsSamples ? this.model.cursor() : pastTheEnd(this.latest.generation),
      );
      if (!update) continue;
      // What the user pressed must still be under the pointer at the release.
      if (wantsSamples) await this.presses.released;
      this.latest = update.header;
      if (wantsSamples) this.apply(update);
    }
  }

  private async ask(cursor: Cursor): Promise<Reader | null> {
    const timer = setTimeout(() => {
      this.trouble = "not answering";
      this.showStatus();
    }, PATIENCE_MS);
    const signal = AbortSignal.timeout(GIVE_UP_MS);
    const update = await fetchUpdate(cursor, signal).catch(() => null);
    clearTimeout(timer);
    if (!signal.aborted) this.trouble = update ? "" : "disconnected";
    return update;
  }

  private apply(update: Reader): void {
    if (this.isPaused) return;
    if (update.header.generation !== this.model.header.generation) {
      this.model = new Model(update.header);
    }
    this.model.add(update);
    this.show(this.model);
  }

  private showStatus(): void {
    const { isPaused, trouble } = this;
    const expectsMore = this.model.header.mode === "live";
    const hasEnded = this.latest.mode === "ended";
    const words = [isPaused && expectsMore && "paused", hasEnded && "ended", trouble].filter(
      Boolean,
    );
    const text = words.join(", ") || (expectsMore ? "live" : "");
    keepingFocus(() => {
      const status = part("status");
      status.hidden = text === "";
      status.className = trouble ? "poor" : text === "live" ? "good" : "";
      patch(status, text);
      part("pause").hidden = !expectsMore || (trouble === "disconnected" && !isPaused);
      patch(part("pause"), isPaused ? "Resume" : "Pause");
      allowExports(trouble === "");
    });
  }
}
