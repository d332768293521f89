// The dialog that saves the profile or opens it in another viewer. Its addresses are relative to
// the page's, which holds the server's token.

import { byId, make, part } from "./dom";
import { patch } from "./patch";
import type { Scene } from "./scene";

const PERFETTO = "https://ui.perfetto.dev";
const FORMAT_NAMES: Partial<Record<string, string>> = {
  ".html": "This viewer, as one file",
  ".svg": "Flame graph",
  ".folded": "Folded stacks",
  ".pb.gz": "pprof",
  ".speedscope.json": "speedscope",
  ".firefox.json": "Firefox Profiler",
  ".pftrace": "Perfetto",
  ".d3.json": "d3-flame-graph",
  ".codeguru.json": "CodeGuru",
  ".otlp": "OpenTelemetry",
};

/** Perfetto's page may not fetch from other hosts, so it is handed the trace once it answers. */
async function openInPerfetto(address: string): Promise<void> {
  const viewer = window.open(PERFETTO);
  if (!viewer) return;
  const response = await fetch(address, { cache: "no-store" }).catch(() => null);
  if (!response?.ok) {
    viewer.close();
    return;
  }
  const buffer = await response.arrayBuffer();
  const timer = setInterval(() => {
    if (viewer.closed) clearInterval(timer);
    else viewer.postMessage("PING", PERFETTO);
  }, 100);
  const onMessage = (event: MessageEvent): void => {
    if (event.source !== viewer || event.data !== "PONG") return;
    clearInterval(timer);
    removeEventListener("message", onMessage);
    viewer.postMessage({ perfetto: { buffer, title: document.title } }, PERFETTO);
  };
  addEventListener("message", onMessage);
}

const shellWord = (text: string): string =>
  /^[\w.:/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** A page that is a file has no server to convert for it, so it gives the command that does. */
function commandFor(event: string | null): string {
  return `unspool report RECORDING${event === null ? "" : ` --show ${shellWord(event)}`} -o profile.pb.gz`;
}

export function showExports({ model, selection }: Scene): void {
  const { exports, events, comparison } = model.header;
  const event = events[selection.event].name;
  const addressOf = (suffix: string): string =>
    `profile${suffix}?event=${encodeURIComponent(event)}`;
  part("export").hidden = comparison !== undefined;
  part("export-served").hidden = exports.length === 0;
  part("export-file").hidden = exports.length > 0;
  patch(part("export-event"), event);
  patch(part("export-command"), commandFor(events.length > 1 ? event : null));
  patch(part("export-suffixes"), Object.keys(FORMAT_NAMES).join(" "));
  if (exports.length === 0) return;

  const links = exports.map((suffix) =>
    make(
      "a",
      { href: addressOf(suffix), download: `profile${suffix}` },
      FORMAT_NAMES[suffix] ?? "",
      make("span", { className: "faint" }, ` ${suffix}`),
    ),
  );
  patch(part("downloads"), ...links);
  const firefox = encodeURIComponent(new URL(addressOf(".firefox.json"), location.href).href);
  byId("firefox", HTMLAnchorElement).href = `https://profiler.firefox.com/from-url/${firefox}`;
  part("perfetto").onclick = () => void openInPerfetto(addressOf(".pftrace"));
}

/** A served page can export only while its server answers. */
export function allowExports(isAllowed: boolean): void {
  const button = byId("export", HTMLButtonElement);
  button.disabled = !isAllowed;
  button.title = isAllowed ? "Save or open elsewhere (e)" : "The server does not answer";
  if (!isAllowed) byId("exports", HTMLDialogElement).close();
}
