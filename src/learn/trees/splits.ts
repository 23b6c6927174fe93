import type { BinnedTable } from './bins.js';
import { gradientOf, hessianOf, type Packing } from './packed.js';
import type { GrowthSettings } from './settings.js';
import type { Split } from './tree.js';

/** A leaf's histogram and its packed sum. */
export interface LeafSums {
  histogram: Float64Array;
  total: number;
}

/** Gains below this share of a leaf's score are rounding error. */
const GAIN_TOLERANCE = 1e-9;

/** What is left of a gradient's size after the L1 penalty. */
export function afterL1(gradient: number, l1: number): number {
  const excess = Math.abs(gradient) - l1;
  return (excess + Math.abs(excess)) * 0.5;
}

/** Finds one tree's splits by their second-order gain, working in its packed units. */
export class SplitFinder {
  private readonly l1: number;
  private readonly l2: number;
  private readonly minHessian: number;
  /** Turns a packed score into a fall in the loss. */
  private readonly gainScale: number;
  private readonly minGain: number;
  private bestScore = 0;

  constructor(
    private readonly starts: Int32Array,
    /** For each column, the last bin at which a split must rise. */
    private readonly lastRisingBin: Int32Array,
    settings: GrowthSettings,
    { gradientScale, hessianScale }: Packing,
  ) {
    this.l1 = settings.l1 * gradientScale;
    this.l2 = settings.l2 * hessianScale;
    this.minHessian = Math.max(1, settings.minLeafWeight * hessianScale);
    this.gainScale = hessianScale / gradientScale ** 2 / 2;
    this.minGain = settings.minGain / this.gainScale;
  }

  static lastRisingBins(table: BinnedTable, rising: GrowthSettings['rising']): Int32Array {
    const bins = new Int32Array(table.edges.length);
    for (const { column, upTo } of rising) bins[column] = table.edges[column].filter((edge) => edge < upTo).length;
    return bins;
  }

  canSplit(total: number): boolean {
    return hessianOf(total) >= 2 * this.minHessian;
  }

  /** The packed sum of the rows that a split sends left. */
  leftTotal(histogram: Float64Array, { column, bin, missingLeft }: Split): number {
    let sum = 0;
    for (let i = missingLeft ? 0 : 1; i <= bin; i++) sum += histogram[this.starts[column] + i];
    return sum;
  }

  best({ histogram, total }: LeafSums, columns: Int32Array): Split | undefined {
    const unsplit = this.score(total);
    this.bestScore = unsplit * (1 + GAIN_TOLERANCE) + this.minGain;
    let best: Split | undefined;
    for (let i = 0; i < columns.length; i++) {
      const column = columns[i];
      const missing = histogram[this.starts[column]];
      for (let side = 0; side < (missing === 0 ? 1 : 2); side++) {
        const bin = this.scan(histogram, column, side * missing, total);
        if (bin > 0) best = this.describe(column, bin, side === 1, this.bestScore - unsplit);
      }
    }
    return best && this.settleMissing(best, [{ histogram, total }]);
  }

  /** The one split that gains most over all these leaves. A leaf that cannot take it adds nothing. */
  bestShared(leaves: LeafSums[], columns: Int32Array): Split | undefined {
    let best: Split | undefined;
    let bestGain = this.minGain + GAIN_TOLERANCE * leaves.reduce((sum, { total }) => sum + this.score(total), 0);
    const gains = new Float64Array(256);
    for (const column of columns) {
      const start = this.starts[column];
      const bins = this.starts[column + 1] - start;
      const sides = leaves.some(({ histogram }) => histogram[start] !== 0) ? 2 : 1;
      for (let side = 0; side < sides; side++) {
        gains.fill(0, 0, bins);
        for (const { histogram, total } of leaves) {
          const unsplit = this.score(total);
          let left = side * histogram[start];
          for (let bin = 1; bin < bins; bin++) {
            left += histogram[start + bin];
            if (this.allows(left, total, bin <= this.lastRisingBin[column])) {
              gains[bin] += this.score(left) + this.score(total - left) - unsplit;
            }
          }
        }
        for (let bin = 1; bin < bins; bin++) {
          if (gains[bin] <= bestGain) continue;
          bestGain = gains[bin];
          best = this.describe(column, bin, side === 1, bestGain);
        }
      }
    }
    return best && this.settleMissing(best, leaves);
  }

  /** Whether both sides are heavy enough and, where they must rise, in order. */
  allows(left: number, total: number, rising: boolean): boolean {
    const leftHessian = hessianOf(left);
    const rightHessian = hessianOf(total - left);
    if (leftHessian < this.minHessian || rightHessian < this.minHessian) return false;
    return !rising || gradientOf(left) * (rightHessian + this.l2) <= gradientOf(total - left) * (leftHessian + this.l2);
  }

  /**
   * The column's best bin if it beats `bestScore`, which it then raises, or else 0.
   *
   * Without the L1 penalty, which can only lower it, a split's score is G^2 / W + (Gl W - G Wl)^2 / (W Wl Wr), where
   * each W is a hessian plus the L2 penalty and W = Wl + Wr. The inner loop uses that to pass over nearly every bin
   * with no division and no call.
   */
  private scan(histogram: Float64Array, column: number, missingOnLeft: number, total: number): number {
    const { l2 } = this;
    const hessianIn = hessianOf;
    const start = this.starts[column];
    const end = this.starts[column + 1];
    const gradient = gradientOf(total);
    const weight = hessianOf(total) + 2 * l2;
    let bestBin = 0;
    let left = missingOnLeft;
    for (let at = start + 1; at < end; at++) {
      const bar = this.bestScore * weight - gradient * gradient;
      for (; at < end; at++) {
        left += histogram[at];
        const hessian = hessianIn(left);
        const leftWeight = hessian + l2;
        const contrast = (left - hessian) * weight - gradient * leftWeight;
        if (contrast * contrast > bar * leftWeight * (weight - leftWeight)) break;
      }
      if (at === end || !this.allows(left, total, at - start <= this.lastRisingBin[column])) continue;
      const score = this.score(left) + this.score(total - left);
      if (score <= this.bestScore) continue;
      this.bestScore = score;
      bestBin = at - start;
    }
    return bestBin;
  }

  private score(packed: number): number {
    const hessian = hessianOf(packed);
    const pull = afterL1(gradientOf(packed), this.l1);
    return (pull * pull) / (hessian + this.l2);
  }

  private describe(column: number, bin: number, missingLeft: boolean, score: number): Split {
    return { column, bin, missingLeft, rising: bin <= this.lastRisingBin[column], gain: score * this.gainScale };
  }

  /** A channel that was never missing in training may still drop out on the rig. It then follows most rows. */
  private settleMissing(split: Split, leaves: LeafSums[]): Split {
    let leftExcess = 0;
    for (const { histogram, total } of leaves) {
      if (histogram[this.starts[split.column]] !== 0) return split;
      leftExcess += 2 * hessianOf(this.leftTotal(histogram, split)) - hessianOf(total);
    }
    split.missingLeft = leftExcess > 0;
    return split;
  }
}
