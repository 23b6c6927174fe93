/** One column's values. Any that is not finite is missing. */
export type Series = ArrayLike<number>;

/** The rows in which both have a value. */
export function completePairs(x: Series, y: Series): [Float64Array, Float64Array] {
  if (x.length !== y.length) throw new RangeError(`series of ${x.length} and ${y.length} values cannot be paired`);
  const keptX = new Float64Array(x.length);
  const keptY = new Float64Array(x.length);
  let count = 0;
  for (let row = 0; row < x.length; row++) {
    if (!Number.isFinite(x[row]) || !Number.isFinite(y[row])) continue;
    keptX[count] = x[row];
    keptY[count++] = y[row];
  }
  return [keptX.subarray(0, count), keptY.subarray(0, count)];
}

/** The mean and the population's standard deviation. Both are NaN where there are no values. */
export function moments(series: Series): { mean: number; deviation: number } {
  // Welford's update, which gives a constant series a deviation of exactly zero.
  let count = 0;
  let mean = 0;
  let squares = 0;
  for (let row = 0; row < series.length; row++) {
    if (!Number.isFinite(series[row])) continue;
    const step = series[row] - mean;
    mean += step / ++count;
    squares += step * (series[row] - mean);
  }
  return { mean: count > 0 ? mean : Number.NaN, deviation: Math.sqrt(squares / count) };
}

/** Complete values in order. */
export interface Ranking {
  /** The rows from the least value to the greatest. */
  order: Int32Array;
  /** For each row, how many different values lie below its own. */
  level: Int32Array;
  /** Where each level starts in `order`, and last, the number of rows. */
  starts: Int32Array;
}

export function rank(values: Float64Array): Ranking {
  const sorted = values.toSorted();
  const firsts = new Int32Array(values.length).map((_, i) => i).filter((i) => i === 0 || sorted[i] !== sorted[i - 1]);
  const starts = new Int32Array(firsts.length + 1).fill(values.length);
  starts.set(firsts);
  const order = new Int32Array(values.length);
  const level = new Int32Array(values.length);
  for (let row = 0; row < values.length; row++) {
    let low = 0;
    for (let high = firsts.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (sorted[starts[middle]] < values[row]) low = middle + 1;
      else high = middle;
    }
    level[row] = low;
    order[firsts[low]++] = row;
  }
  return { order, level, starts };
}

/** Running sums by level, with logarithmic updates and queries (a Fenwick tree). */
export class LevelSums {
  private readonly sums: Float64Array;

  constructor(levels: number) {
    this.sums = new Float64Array(levels + 1);
  }

  add(level: number, amount: number): void {
    for (let i = level + 1; i < this.sums.length; i += i & -i) this.sums[i] += amount;
  }

  below(level: number): number {
    let sum = 0;
    for (let i = level; i > 0; i -= i & -i) sum += this.sums[i];
    return sum;
  }
}
