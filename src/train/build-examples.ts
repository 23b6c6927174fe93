import { FeatureStream } from '../features/feature-stream.js';
import { HORIZONS_M, ropAhead, TARGET_COUNT } from '../features/horizons.js';
import type { Recipe } from '../features/recipe.js';
import type { Examples, Mechanism } from './examples.js';
import { driversOf, founderWob, risingColumns } from './mechanism-inputs.js';
import type { Well } from './well.js';

const DRIVER_COUNT = 3;

/** The arrays of `Examples` that hold something for each example. */
type Table = Pick<Examples, 'window' | 'summary' | 'applied' | 'targets' | 'weights'> &
  Pick<Mechanism, 'drivers' | 'belowFounder'>;

function tableOf(widths: Record<keyof Table, number>, make: (width: number, key: keyof Table) => Float32Array): Table {
  return Object.fromEntries(
    Object.entries(widths).map(([key, width]) => [key, make(width, key as keyof Table)]),
  ) as Table;
}

/** Adds one well's examples from `start` on, and returns where they end. */
function addWell({ rows, warmToM }: Well, recipe: Recipe, table: Table, start: number): number {
  const stream = new FeatureStream(recipe);
  const founder = founderWob(rows);
  const meanRop = rows.reduce((sum, { rop }) => sum + rop, 0) / rows.length;
  let count = start;
  for (const [i, next] of rows.entries()) {
    const { before } = stream.push(next);
    if (!before?.features.ready || rows[i - 1].depth <= (warmToM ?? Number.NEGATIVE_INFINITY)) continue;
    const { window, summary, outlooks } = before.features;
    table.window.set(window, count * window.length);
    table.summary.set(summary, count * summary.length);
    table.applied.set(before.applied, count * before.applied.length);
    table.drivers.set(driversOf(rows[i - 1], next), count * DRIVER_COUNT);
    table.belowFounder[count] = (next.readings.wob ?? 0) > founder ? 0 : 1;
    const outcomes = [...HORIZONS_M.map((length) => ropAhead(rows, i - 1, length)), next.rop];
    for (const [target, rop] of outcomes.entries()) {
      if (Number.isNaN(rop)) continue;
      table.targets[count * TARGET_COUNT + target] = Math.log(rop / outlooks[target].level);
      // Errors are judged in m/h, where the same log ratio costs more in fast hole.
      table.weights[count * TARGET_COUNT + target] = outlooks[target].level / meanRop;
    }
    count++;
  }
  return count;
}

/** Runs wells through the same features as the rig does, and pairs each row with the ROP that followed it. */
export function buildExamples(wells: readonly Well[], recipe: Recipe): Examples {
  const shape = {
    windowRows: recipe.window_rows,
    windowWidth: recipe.window.length,
    summaryWidth: recipe.summary.length,
    appliedWidth: recipe.applied.length,
    horizons: HORIZONS_M.length,
  };
  const widths = {
    window: shape.windowRows * shape.windowWidth,
    summary: shape.summaryWidth,
    applied: shape.appliedWidth,
    targets: TARGET_COUNT,
    weights: TARGET_COUNT,
    drivers: DRIVER_COUNT,
    belowFounder: 1,
  };
  const most = wells.reduce((sum, { rows }) => sum + rows.length, 0);
  const table = tableOf(widths, (width) => new Float32Array(most * width));
  const count = wells.reduce((start, well) => addWell(well, recipe, table, start), 0);
  const { drivers, belowFounder, ...arrays } = tableOf(widths, (width, key) => table[key].subarray(0, count * width));
  return { shape, count, ...arrays, mechanism: { scale: 'log', drivers, belowFounder, rising: risingColumns(recipe) } };
}
