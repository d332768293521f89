import type { Func } from "./code";
import type { Listing } from "./listing";
import type { Model } from "./model";

/** A listing, or why there is none. */
export type Found = Listing | string;

const NOT_EMBEDDED =
  "This page is a file, and holds no code. Write it with --embed-source, or use unspool serve.";
const NOT_AMONG_HOTTEST =
  "This page holds the code of only the hottest functions. Use unspool annotate or unspool serve.";

/** Gets functions' listings: from the page itself, or else from its server. */
export class Listings {
  private shown: { key: string; found: Found } | null = null;
  /** What `shown` was asked for with. A live function gains locations, and is then asked for again. */
  private asked = "";
  private isWaiting = false;

  constructor(private readonly onArrival: () => void) {}

  find(model: Model, id: number): Found {
    const func = model.code.funcs[id];
    const { mode, listings, generation } = model.header;
    if (["marker", "truncated", "process"].includes(func.kind)) return "This frame is not code.";
    if (mode === "file") {
      const isOwn = ({ name, file, object }: Listing): boolean =>
        name === func.name && file === func.file && object === func.object;
      return listings ? (listings.find(isOwn) ?? NOT_AMONG_HOTTEST) : NOT_EMBEDDED;
    }
    const key = `${generation} ${func.key}`;
    const wanted = `${model.countLocationsOf(id)} ${key}`;
    if (wanted !== this.asked && !this.isWaiting) {
      this.asked = wanted;
      this.isWaiting = true;
      void fetchListing(func, generation).then((found) => {
        this.shown = { key, found };
        this.isWaiting = false;
        this.onArrival();
      });
    }
    return this.shown?.key === key ? this.shown.found : "Loading…";
  }
}

async function fetchListing({ name, file, object }: Func, generation: number): Promise<Found> {
  try {
    const query = Object.entries({ name, file, object }).map(
      ([key, text]) => `${key}=${encodeURIComponent(text)}`,
    );
    const response = await fetch(`code?${query.join("&")}`, { cache: "no-store" });
    if (!response.ok) return await response.text();
    const answer = (await response.json()) as { generation: number; listing: Listing };
    // Each generation numbers its locations afresh.
    return answer.generation === generation ? answer.listing : "Resume the page to see this code.";
  } catch {
    return "The server does not answer.";
  }
}
