import type { ScaledColumn } from '../../features/recipe.js';
import type { Preparation } from './settings.js';

/** A column that fewer of the rows have than this is left out. */
const LEAST_PRESENT_SHARE = 0.05;
/** A column that barely moved in training is not magnified past this, for the day that it does move. */
const LEAST_SCALE = 0.01;

/** Gathers what the scaling of a table's columns needs, in constant memory. */
export class ScalingFit {
  private readonly counts: Float64Array;
  private readonly sums: Float64Array;
  private readonly squares: Float64Array;
  private readonly lows: Float64Array;
  private readonly highs: Float64Array;
  private rows = 0;

  constructor(private readonly names: readonly string[]) {
    const filled = (value: number): Float64Array => new Float64Array(names.length).fill(value);
    [this.counts, this.sums, this.squares, this.lows, this.highs] = [0, 0, 0, Infinity, -Infinity].map(filled);
  }

  /** Takes one row of values, or several end to end. */
  add(values: Float32Array): void {
    const width = this.names.length;
    for (let start = 0; start < values.length; start += width, this.rows++) {
      for (let i = 0; i < width; i++) {
        const value = values[start + i];
        if (Number.isNaN(value)) continue;
        this.counts[i]++;
        this.sums[i] += value;
        this.squares[i] += value * value;
        if (value < this.lows[i]) this.lows[i] = value;
        if (value > this.highs[i]) this.highs[i] = value;
      }
    }
  }

  /** The columns that enough rows have. */
  columns(method: Preparation['scaling']): ScaledColumn[] {
    return this.names.flatMap((name, i) => {
      if (this.counts[i] <= LEAST_PRESENT_SHARE * this.rows) return [];
      const mean = this.sums[i] / this.counts[i];
      const deviation = Math.sqrt(Math.max(0, this.squares[i] / this.counts[i] - mean * mean));
      if (method === 'standard') return [{ name, centre: mean, scale: Math.max(LEAST_SCALE, deviation) }];
      const scale = Math.max(LEAST_SCALE, this.highs[i] - this.lows[i]);
      return [{ name, centre: this.lows[i], scale, missing: (mean - this.lows[i]) / scale }];
    });
  }

  /** The names of the columns that took more than one value. */
  varying(): string[] {
    return this.names.filter((_, i) => this.highs[i] > this.lows[i]);
  }
}
