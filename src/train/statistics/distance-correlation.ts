import { completePairs, LevelSums, moments, type Ranking, rank, type Series } from './series.js';

interface Variable extends Ranking {
  values: Float64Array;
  /** For each row, the sum of its distances to all others. */
  distances: Float64Array;
}

/** Székely's distance correlation, in n log n time and linear memory. NaN where either series is constant. */
export function distanceCorrelation(first: Series, second: Series): number {
  const pairs = completePairs(first, second);
  if (!pairs.every((values) => moments(values).deviation > 0)) return Number.NaN;
  const [x, y] = pairs.map(describe);
  // The squared distances between all pairs of a standardised series add up to 2 n^2.
  const squares = 2 * x.values.length ** 2;
  const variances = covariance(x, x, squares) * covariance(y, y, squares);
  return Math.sqrt(Math.max(0, Math.min(1, covariance(x, y, distanceProducts(x, y)) / Math.sqrt(variances))));
}

function describe(raw: Float64Array): Variable {
  // Standardising changes no correlation, and keeps large offsets from cancelling the digits that matter.
  const { mean, deviation } = moments(raw);
  const values = raw.map((value) => (value - mean) / deviation);
  const ranking = rank(values);
  const total = values.reduce((sum, value) => sum + value);
  const distances = new Float64Array(values.length);
  let sumBelow = 0;
  for (const [below, row] of ranking.order.entries()) {
    distances[row] = (2 * below - values.length) * values[row] + total - 2 * sumBelow;
    sumBelow += values[row];
  }
  return { ...ranking, values, distances };
}

/** The squared distance covariance, given the sum over all i and j of |xi - xj| |yi - yj|. */
function covariance(x: Variable, y: Variable, products: number): number {
  const count = x.values.length;
  const byRow = x.distances.reduce((sum, distance, row) => sum + distance * y.distances[row], 0);
  const [totalX, totalY] = [x, y].map(({ distances }) => distances.reduce((sum, distance) => sum + distance));
  return products / count ** 2 - (2 * byRow) / count ** 3 + (totalX * totalY) / count ** 4;
}

/** Going up in x, (xi - xj)(yi - yj) counts for the earlier rows below in y and against the rest. It expands in sums. */
function distanceProducts(x: Variable, y: Variable): number {
  const levels = y.starts.length;
  const [ones, xs, ys, xys] = Array.from({ length: 4 }, () => new LevelSums(levels));
  let total = 0;
  for (const row of x.order) {
    const [xi, yi, level] = [x.values[row], y.values[row], y.level[row]];
    const signed = (sums: LevelSums): number => 2 * sums.below(level) - sums.below(levels);
    total += xi * yi * signed(ones) - xi * signed(ys) - yi * signed(xs) + signed(xys);
    ones.add(level, 1);
    xs.add(level, xi);
    ys.add(level, yi);
    xys.add(level, xi * yi);
  }
  return 2 * total;
}
