import { Annotation } from "./annotation";
import { showChips } from "./chips";
import { showControls, wireControls, wireDivider } from "./controls";
import { Details } from "./details";
import { byId, isShown, part } from "./dom";
import { showExports } from "./exports";
import { Flame } from "./flame";
import { Steps } from "./history";
import { wireKeys, type Panes } from "./keys";
import { showLegend } from "./legend";
import type { Model } from "./model";
import { Palette } from "./palette";
import { keepingFocus } from "./patch";
import { showPickers } from "./pickers";
import { Scene, searchedTexts } from "./scene";
import { Search } from "./search";
import { changed, readState, writeState, type Change, type State } from "./state";
import { showMatched, showQuality, showSummary } from "./summary";
import { Table } from "./table";
import { Timeline } from "./timeline";
import { Tracks } from "./tracks";

/** Wires the views to one state. Every change makes a new Scene, which all of them then show. */
export class Page {
  private readonly prefersDark = matchMedia("(prefers-color-scheme: dark)");
  private readonly steps = new Steps((state) => this.showState(state));
  private readonly search = new Search(() => this.showState(this.scene.state));
  private readonly panes: Panes;
  private readonly tracks: Tracks;
  private scene: Scene;

  private readonly change: Change = (effect, gesture) => {
    const state = changed(this.scene.state, effect);
    if (writeState(state) === writeState(this.scene.state)) return;
    this.showState(state);
    this.steps.record(state, gesture);
  };

  constructor(model: Model) {
    const { change } = this;
    const scene = (this.scene = this.stage(model, readState(location.hash), null));
    this.panes = {
      timeline: new Timeline(scene, change),
      flame: new Flame(scene, change),
      table: new Table(scene, change),
      details: new Details(scene, change),
      annotation: new Annotation(scene),
    };
    this.tracks = new Tracks(scene, change);
    wireControls(change, () => this.scene.state);
    wireKeys(this.panes, change, () => this.scene);
    wireDivider();
    wireDialog("help", "show-help");
    wireDialog("exports", "export");
    part("next").onclick = () => this.stepMatch(1);
    part("previous").onclick = () => this.stepMatch(-1);
    part("theme").onclick = () => change({ theme: this.scene.palette.isDark ? "light" : "dark" });
    this.prefersDark.onchange = () => this.showState(this.scene.state);
    this.show(scene, null);
  }

  /** Shows a profile that has grown, or a new one that has taken its place. */
  showModel(model: Model): void {
    this.show(this.stage(model, this.scene.state, null), null);
  }

  private showState(state: State): void {
    this.show(this.stage(this.scene.model, state, this.scene), this.scene);
  }

  private stage(model: Model, state: State, last: Scene | null): Scene {
    // The two sides of a comparison are different builds, with no one listing.
    if (model.header.comparison && state.view === "code") state = { ...state, view: "both" };
    const isDark = state.theme ? state.theme === "dark" : this.prefersDark.matches;
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    const palette = last?.palette.isDark === isDark ? last.palette : new Palette(isDark);
    if (state.search !== last?.state.search) {
      const funcs = state.search ? model.code.funcs : [];
      // A name that was copied from the table has a line after its file.
      this.search.ask(
        state.search.replace(/(\.\w+):\d+\)$/, "$1)"),
        funcs.flatMap((func) => searchedTexts(func, state.search)),
      );
    }
    return new Scene(model, state, this.search.answer, palette, last);
  }

  private show(scene: Scene, last: Scene | null): void {
    const { timeline, flame, table, details, annotation } = this.panes;
    this.scene = scene;
    keepingFocus(() => {
      document.body.dataset.view = scene.state.view;
      document.body.dataset.mode = scene.model.header.mode;
      showControls(scene);
      showChips(scene, this.change);
      showMatched(scene, this.search.isWaiting);
      showLegend(scene);
      if (scene.selection !== last?.selection) {
        for (const show of [showSummary, showQuality, showPickers, showExports]) show(scene);
      }
      timeline.update(scene);
      this.tracks.update(scene);
      flame.update(scene);
      table.update(scene);
      details.update(scene, scene.state.view === "flame" ? -1 : table.current);
      annotation.update(scene, scene.state.view === "code" ? table.current : -1);
    });
  }

  /** Without the graph, the matches are the table's rows. */
  private stepMatch(step: 1 | -1): void {
    if (isShown(part("flame"))) this.panes.flame.stepMatch(step);
    else this.panes.table.moveSelection(step);
  }
}

function wireDialog(id: string, buttonId: string): void {
  const dialog = byId(id, HTMLDialogElement);
  part(buttonId).onclick = () => dialog.showModal();
  // Its form fills it, so a click on the dialog itself is on the backdrop.
  dialog.onclick = ({ target }) => {
    if (target === dialog) dialog.close();
  };
}
