import { scaled } from '../../features/input-reader.js';
import { applyPca } from '../../features/pca.js';
import type { InputName, Projection, ScaledColumn } from '../../features/recipe.js';
import { kendall, pearson, spearman } from '../statistics/correlation.js';
import { distanceCorrelation } from '../statistics/distance-correlation.js';
import { mic } from '../statistics/mic.js';
import { fitPca } from '../statistics/pca.js';
import { selectByPearson } from '../statistics/screening.js';
import type { Series } from '../statistics/series.js';
import { ScalingFit } from './scaling.js';
import type { Preparation } from './settings.js';

/** A column's unscaled values over a sample of the examples. */
export type SeriesOf = (column: ScaledColumn) => number[];

export const MEASURES = { pearson, spearman, kendall, distance: distanceCorrelation, mic };

/**
 * Every model gets the last ROP reading, which is persistence. The constraints and what-ifs need the WOB and RPM that
 * are applied, which the CBT-LSTM paper too keeps whatever their correlation.
 */
function isKeptAnyway(input: InputName, name: string): boolean {
  return (input === 'applied' ? /^(wob|rpm)\./ : /^rop\.last(_value)?$/).test(name);
}

/** The columns that say enough about the target. */
export function selectColumns(
  input: InputName,
  columns: ScaledColumn[],
  seriesOf: SeriesOf,
  target: Series,
  { select, selectMin, selectMax }: Preparation,
): ScaledColumn[] {
  if (select === 'none') return columns;
  const series = columns.map(seriesOf);
  const chosen =
    select === 'two-stage'
      ? selectByPearson(series, target, { maxBetween: selectMax, minWithTarget: selectMin }).kept
      : [...series.keys()].filter((i) => Math.abs(MEASURES[select](series[i], target)) >= selectMin);
  return columns.filter(({ name }, i) => chosen.includes(i) || isKeptAnyway(input, name));
}

/** The principal components of the scaled columns, and their own scaling. */
export function fitProjection(
  columns: ScaledColumn[],
  seriesOf: SeriesOf,
  { pca: keep, scaling }: Preparation,
): { projection: Projection; components: ScaledColumn[] } {
  const series = columns.map((column) => seriesOf(column).map((value) => scaled(value, column)));
  const { pca } = fitPca(series, { keep, standardise: false });
  const fit = new ScalingFit(pca.components.map((_, i) => `pc_${i + 1}`));
  for (const i of series[0].keys()) {
    const row = series.map((values) => values[i]);
    fit.add(Float32Array.from(applyPca(pca, row)));
  }
  return { projection: { columns, pca }, components: fit.columns(scaling) };
}
