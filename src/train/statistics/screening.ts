import { pearson } from './correlation.js';
import { moments, type Series } from './series.js';

/** The range outside which a value is an outlier. Both ends are NaN where the series has no values. */
export function sigmaBounds(series: Series, sigmas = 3): { low: number; high: number } {
  const { mean, deviation } = moments(series);
  return { low: mean - sigmas * deviation, high: mean + sigmas * deviation };
}

export interface Selection {
  /** In their first order. */
  kept: number[];
  /** Each with the stronger column that it repeats. */
  redundant: { column: number; repeats: number; correlation: number }[];
  weak: number[];
}

/**
 * The two-stage Pearson selection. Of two columns correlated above `maxBetween`, the one less correlated with the target
 * goes. Then so does any whose correlation with the target is below `minWithTarget`, or undefined.
 */
export function selectByPearson(
  columns: readonly Series[],
  target: Series,
  { maxBetween = 0.9, minWithTarget = 0.1 } = {},
): Selection {
  const strength = columns.map((column) => Math.abs(pearson(column, target)) || 0);
  const distinct: number[] = [];
  const redundant: Selection['redundant'] = [];
  for (const column of [...columns.keys()].sort((a, b) => strength[b] - strength[a])) {
    const twin = distinct
      .map((repeats) => ({ column, repeats, correlation: pearson(columns[column], columns[repeats]) }))
      .find(({ correlation }) => Math.abs(correlation) > maxBetween);
    if (twin) redundant.push(twin);
    else distinct.push(column);
  }
  distinct.sort((a, b) => a - b);
  return {
    kept: distinct.filter((column) => strength[column] >= minWithTarget),
    redundant,
    weak: distinct.filter((column) => strength[column] < minWithTarget),
  };
}
