import { search } from "./controls";
import { byId, part } from "./dom";
import type { Flame } from "./flame";
import type { Change, State } from "./state";
import type { Table } from "./table";

/** The keyboard. page.html lists these keys in its help. */
export function wireKeys(flame: Flame, table: Table, change: Change, state: () => State): void {
  const help = byId("help", HTMLDialogElement);
  const press = (selector: string) => (): void =>
    document.querySelector<HTMLElement>(selector)?.click();
  const move = (direction: Parameters<Flame["moveCursor"]>[0]) => (): void => {
    const inTable = state().view === "table" || part("functions").contains(document.activeElement);
    if (!inTable) flame.moveCursor(direction);
    else if (direction === "up" || direction === "down")
      table.moveSelection(direction === "up" ? -1 : 1);
  };
  const back = (): void => {
    if (state().search) change({ search: "", filter: false });
    else if (state().zoom || state().selected) change({ zoom: "", selected: "" });
    else change({ from: -1, to: -1, root: "", hide: [], truncated: false });
  };
  const actions: Partial<Record<string, () => void>> = {
    ArrowLeft: move("left"),
    ArrowDown: move("down"),
    ArrowUp: move("up"),
    ArrowRight: move("right"),
    h: move("left"),
    j: move("down"),
    k: move("up"),
    l: move("right"),
    Enter: () => flame.zoomToCursor(),
    Backspace: () => flame.zoomOut(),
    Escape: back,
    "/": () => {
      search.focus();
      search.select();
    },
    n: () => flame.stepMatch(1),
    N: () => flame.stepMatch(-1),
    f: press("#filter"),
    i: press("#invert"),
    r: press("#fold"),
    c: press("#compact"),
    p: press("#pause"),
    t: press("#theme"),
    "1": press("#view [value=both]"),
    "2": press("#view [value=flame]"),
    "3": press("#view [value=table]"),
    "?": () => help.showModal(),
  };
  part("next").onclick = () => actions.n?.();
  part("previous").onclick = () => actions.N?.();
  part("show-help").onclick = () => actions["?"]?.();
  help.onclick = () => help.close();

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      help.open ||
      target instanceof HTMLSelectElement
    )
      return;
    if (target === search) {
      if (key === "Enter" || key === "Escape") part("flame").focus();
      if (key === "Escape") change({ search: "", filter: false });
      return;
    }
    const action = actions[key];
    if (!action || (key === "Enter" && target instanceof Element && target.matches("button, a")))
      return;
    event.preventDefault();
    if (key.startsWith("Arrow") && target instanceof HTMLButtonElement) target.blur();
    action();
  });
}
