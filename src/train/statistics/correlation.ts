import { completePairs, LevelSums, moments, type Ranking, rank, type Series } from './series.js';

/** NaN where either series is constant over the rows that both have, as are Spearman's and Kendall's. */
export function pearson(first: Series, second: Series): number {
  const [x, y] = completePairs(first, second);
  const [ofX, ofY] = [moments(x), moments(y)];
  let sum = 0;
  for (let row = 0; row < x.length; row++) sum += (x[row] - ofX.mean) * (y[row] - ofY.mean);
  return Math.max(-1, Math.min(1, sum / x.length / ofX.deviation / ofY.deviation));
}

/** Tied values share the mean of their ranks. */
export function spearman(first: Series, second: Series): number {
  const [x, y] = completePairs(first, second).map((values) => {
    const { level, starts } = rank(values);
    return values.map((_, row) => (starts[level[row]] + starts[level[row] + 1]) / 2);
  });
  return pearson(x, y);
}

/** Kendall's tau-b, in n log n time. */
export function kendall(first: Series, second: Series): number {
  const [x, y] = completePairs(first, second).map(rank);
  const passed = new LevelSums(y.starts.length);
  let agreement = 0;
  for (let level = 0; level + 1 < x.starts.length; level++) {
    const [start, end] = [x.starts[level], x.starts[level + 1]];
    for (let i = start; i < end; i++) {
      const height = y.level[x.order[i]];
      agreement += passed.below(height) - (start - passed.below(height + 1));
    }
    for (let i = start; i < end; i++) passed.add(y.level[x.order[i]], 1);
  }
  return agreement / Math.sqrt(untiedPairs(x) * untiedPairs(y));
}

function untiedPairs({ starts }: Ranking): number {
  let pairs = 0;
  for (let level = 0; level + 1 < starts.length; level++) pairs += starts[level] * (starts[level + 1] - starts[level]);
  return pairs;
}
