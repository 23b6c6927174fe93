import { EigenvalueDecomposition } from 'ml-matrix';
import { InputError } from '../../errors.js';
import type { Pca } from '../../features/pca.js';
import { moments, type Series } from './series.js';

export interface PcaOptions {
  /** How many components to keep or, below 1, the share of the variance that they must explain. */
  keep?: number;
  /** Whether columns are first divided by their deviations, as those in different units must be. */
  standardise?: boolean;
}

/** The CBT-LSTM paper's six components of ten explain 98.68%. */
const DEFAULT_SHARE = 0.98;

/** Also gives every component's share of the variance, kept or not. A missing value counts as its column's mean. */
export function fitPca(
  columns: readonly Series[],
  { keep = DEFAULT_SHARE, standardise = true }: PcaOptions = {},
): { pca: Pca; explained: number[] } {
  if (!(keep > 0 && (keep < 1 || Number.isInteger(keep)))) {
    throw new InputError(`PCA keeps a whole number of components, or a share of the variance below 1, not ${keep}`);
  }
  const spreads = columns.map(moments);
  if (!spreads.some(({ deviation }) => deviation > 0)) throw new InputError('PCA needs a column whose values vary');
  const centre = spreads.map(({ mean }) => mean || 0);
  const scale = spreads.map(({ deviation }) => (standardise && deviation > 0 ? deviation : 1));
  const scaled = columns.map((column, i) =>
    new Float64Array(column).map((value) => (Number.isFinite(value) ? (value - centre[i]) / scale[i] : 0)),
  );
  const lower = scaled.map((column, i) => scaled.slice(0, i + 1).map((other) => sumOfProducts(column, other)));
  const scatter = lower.map((_, i) => lower.map((_, j) => lower[Math.max(i, j)][Math.min(i, j)]));
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(scatter, { assumeSymmetric: true });
  const variances = realEigenvalues.map((variance) => Math.max(0, variance));
  const total = variances.reduce((sum, variance) => sum + variance);
  const order = [...variances.keys()].sort((a, b) => variances[b] - variances[a]);
  const explained = order.map((i) => variances[i] / total);
  const kept = order.slice(0, keep < 1 ? countToExplain(explained, keep) : keep);
  return { pca: { centre, scale, components: kept.map((i) => signed(eigenvectorMatrix.getColumn(i))) }, explained };
}

function sumOfProducts(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let row = 0; row < a.length; row++) sum += a[row] * b[row];
  return sum;
}

function countToExplain(explained: number[], share: number): number {
  let count = 0;
  for (let sum = 0; sum < share && count < explained.length; count++) sum += explained[count];
  return count;
}

/** An eigenvector's sign is arbitrary. Like scikit-learn, this makes the largest loading positive. */
function signed(component: number[]): number[] {
  const largest = component.reduce((found, loading) => (Math.abs(loading) > Math.abs(found) ? loading : found));
  return component.map((loading) => loading * Math.sign(largest));
}
