import { InputError } from '../../errors.js';
import { gapsOf, type KnnImputer, MAX_REFERENCE_ROWS } from '../../features/impute.js';
import { NeighbourIndex } from './neighbour-index.js';
import { moments, type Series } from './series.js';

export interface KnnOptions {
  neighbours?: number;
  /** Whether distances are in standard deviations, as they must be between columns in different units. */
  standardise?: boolean;
}

/** 500 rows of 10 channels add about 12 kB to a bundle. */
const DEFAULT_REFERENCE_ROWS = 500;
/** No rig sensor is good to more digits, and each costs a byte. */
const STORED_DIGITS = 6;

function describe(
  columns: readonly Series[],
  { neighbours = 5, standardise = true }: KnnOptions,
): Omit<KnnImputer, 'rows'> {
  checkCount('neighbours', neighbours);
  const spreads = columns.map(moments);
  return {
    neighbours,
    scale: spreads.map(({ deviation }) => (standardise && deviation > 0 ? deviation : 1)),
    mean: spreads.map(({ mean }) => (Number.isNaN(mean) ? null : mean)),
  };
}

function checkCount(what: string, count: number): void {
  if (Number.isInteger(count) && count >= 1 && count <= MAX_REFERENCE_ROWS) return;
  throw new InputError(`KNN imputation takes 1 to ${MAX_REFERENCE_ROWS} ${what}, not ${count}`);
}

/** An imputer for a bundle. Its reference rows are spread evenly through the table. */
export function fitKnnImputer(columns: readonly Series[], options: KnnOptions & { maxRows?: number } = {}): KnnImputer {
  const { maxRows = DEFAULT_REFERENCE_ROWS } = options;
  checkCount('reference rows', maxRows);
  const count = columns[0]?.length ?? 0;
  const kept = Math.min(count, maxRows);
  const rows = Array.from({ length: kept }, (_, i) =>
    columns.map((column) => {
      const value = column[Math.floor((i * count) / kept)];
      return Number.isFinite(value) ? Number(value.toPrecision(STORED_DIGITS)) : null;
    }),
  );
  return { ...describe(columns, options), rows };
}

/**
 * Fills a table from its own rows, as scikit-learn's `KNNImputer.fit_transform` does, except that a column with no
 * values stays. It reads later rows too, so it is for training wells and the papers' protocol.
 */
export function imputeTable(columns: readonly Series[], options: KnnOptions = {}): Float64Array[] {
  const { neighbours, scale, mean } = describe(columns, options);
  const filled = columns.map((column) => new Float64Array(column));
  const index = new NeighbourIndex(columns, scale);
  // In the index's order, one search after another reads the same rows, which are then in the cache.
  for (const row of index.rows) {
    const gaps = gapsOf(
      columns.map((column) => column[row]),
      neighbours,
    );
    index.search(row, gaps);
    for (const { column, donors } of gaps) filled[column][row] = donors.meanOr(mean[column] ?? Number.NaN);
  }
  return filled;
}
