// The columns of the table of functions. A narrow table has fewer, so that names keep their room.

import { changeCell, functionLabel, shareCell, statesCell, valueCell } from "./cells";
import { labelOf } from "./code";
import { MEASURE_NAMES, MEASURES, type Costs, type Measure } from "./costs";
import { make, numberCell } from "./dom";
import { formatShareChange, percent } from "./format";
import type { Scene } from "./scene";

/** The least widths of the table, in pixels, at which it has these. */
const ROOM_FOR = {
  states: 420,
  values: 480,
  valuesBesideStates: 640,
  beforeAndAfter: 560,
  beforeAndAfterTwice: 1100,
  objects: 640,
  objectsBesideMore: 860,
};

export interface Column {
  heading: string;
  /** One for each <td> under the heading. */
  cells: ((func: number) => HTMLElement)[];
  isNumber?: boolean;
  /** Its name in State.sort, and what it sorts by: numbers go down at first, and names up. */
  order?: { key: string; rank: (func: number) => number | string };
}

const sortedMeasure = ({ state }: Scene): Measure => (state.sort === "total" ? "total" : "self");

function costColumns(scene: Scene, width: number): Column[] {
  const { costs, selection } = scene;
  const largestSelf = costs.self.reduce((a, b) => Math.max(a, b), 0);
  const fullBar = { self: largestSelf, total: selection.now.weights.total };
  const columns = MEASURES.map((measure): Column => {
    const share = (func: number): HTMLElement =>
      shareCell(scene, costs[measure][func], fullBar[measure]);
    const value = (func: number): HTMLElement => valueCell(scene, costs[measure][func]);
    const hasValues = width >= (selection.hasWaits ? ROOM_FOR.valuesBesideStates : ROOM_FOR.values);
    return {
      heading: MEASURE_NAMES[measure],
      cells: hasValues ? [share, value] : [share],
      isNumber: true,
      order: { key: measure, rank: (func) => costs[measure][func] },
    };
  });
  if (!selection.hasWaits || width < ROOM_FOR.states) return columns;
  const measure = sortedMeasure(scene);
  const states = (func: number): HTMLElement => statesCell(scene, func, measure);
  return [...columns, { heading: `${MEASURE_NAMES[measure]} by state`, cells: [states] }];
}

/** The noise by function's key. It was worked out for the whole comparison, and holds only there. */
function noiseOf({ model, selection, state }: Scene): Map<string, Record<Measure, number>> {
  const { comparison } = model.header;
  const isAltered = selection.isFiltered || state.own || selection.wording.per !== comparison?.per;
  return new Map(
    (isAltered ? [] : (comparison?.noise ?? [])).map(([name, file, isKernel, self, total]) => [
      model.code.keyOf({ name, file, kind: isKernel ? "kernel" : "native", object: "" }),
      { self, total },
    ]),
  );
}

function changeColumns(scene: Scene, before: Costs, width: number): Column[] {
  const { model, costs, selection } = scene;
  const noise = noiseOf(scene);
  return MEASURES.flatMap((measure): Column[] => {
    const changeOf = (func: number): number => costs[measure][func] - before[measure][func];
    const change = (func: number): HTMLElement =>
      changeCell(scene, changeOf(func), noise.get(model.code.funcs[func].key)?.[measure]);
    const share = (func: number): HTMLElement => {
      const text = formatShareChange(percent(changeOf(func), selection.before?.whole ?? 0));
      return Object.assign(numberCell(text, "faint"), { title: "Of the earlier total" });
    };
    const side = (heading: string, of: Costs): Column => ({
      heading,
      cells: [(func) => numberCell(selection.wording.value(of[measure][func]))],
      isNumber: true,
    });
    const isDetailed =
      width >=
      (measure === sortedMeasure(scene) ? ROOM_FOR.beforeAndAfter : ROOM_FOR.beforeAndAfterTwice);
    return [
      ...(isDetailed ? [side("Before", before), side("After", costs)] : []),
      {
        heading: `${MEASURE_NAMES[measure]} change`,
        cells: isDetailed && selection.wording.per !== "share" ? [change, share] : [change],
        isNumber: true,
        order: { key: measure, rank: changeOf },
      },
    ];
  });
}

/** Interpreted code is in no object, so its name and file take that column's room too. */
function nameColumns(scene: Scene, withObjects: boolean): Column[] {
  const { funcs } = scene.model.code;
  const takesBoth = (func: number): boolean => withObjects && funcs[func].kind === "interpreted";
  const name = (func: number): HTMLElement => {
    const line = funcs[func].shortFile ? scene.costs.busiestLine(func) : 0;
    const title = [funcs[func].name, funcs[func].file].filter(Boolean).join("\n");
    const colSpan = takesBoth(func) ? 2 : 1;
    return make("td", { className: "name", title, colSpan }, functionLabel(scene, func, line));
  };
  const object = (func: number): HTMLElement => {
    const title = funcs[func].object;
    return make("td", { className: "object faint", title, hidden: takesBoth(func) }, title);
  };
  const columns: Column[] = [
    {
      heading: "Function",
      cells: [name],
      order: { key: "name", rank: (func) => labelOf(funcs[func]) },
    },
    {
      heading: "Object",
      cells: [object],
      order: { key: "object", rank: (func) => funcs[func].object },
    },
  ];
  return withObjects ? columns : [columns[0]];
}

export function columnsOf(scene: Scene, width: number): Column[] {
  const { costsBefore, selection, state } = scene;
  const isCrowded = costsBefore !== null || selection.hasWaits;
  const hasRoom = width >= (isCrowded ? ROOM_FOR.objectsBesideMore : ROOM_FOR.objects);
  return [
    ...(costsBefore ? changeColumns(scene, costsBefore, width) : costColumns(scene, width)),
    ...nameColumns(scene, hasRoom || state.sort === "object"),
  ];
}
