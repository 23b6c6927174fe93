import type { Random } from '../random.js';
import type { SamplingSettings } from './settings.js';

/** GOSS finds the error that marks its top rows from this many of them. */
const CUTOFF_SAMPLE = 512;

/** The rows that one tree learns from, and those that it does not see. Both are in ascending order. */
export interface Sample {
  rows: Int32Array;
  unseen: Int32Array;
  /** For each row of the table, its weight in this tree. */
  weights: Float32Array;
}

/** Draws each tree's rows. A sample lasts until the next is drawn. */
export class Sampler {
  private readonly drawn: Int32Array;
  private readonly unseen: Int32Array;
  private readonly drawnWeights: Float32Array;

  constructor(
    private readonly rows: Int32Array,
    private readonly weights: Float32Array,
    private readonly settings: SamplingSettings,
    private readonly random: Random,
  ) {
    this.drawn = new Int32Array(rows.length);
    this.unseen = new Int32Array(rows.length);
    this.drawnWeights = new Float32Array(weights.length);
  }

  draw(targets: Float32Array, predictions: Float64Array): Sample {
    const { rows, weights, drawn, unseen, drawnWeights, random } = this;
    const { sampling, rowsPerTree } = this.settings;
    if (sampling !== 'bootstrap' && rowsPerTree >= 1) {
      drawn.set(rows);
      return { rows: drawn, unseen: unseen.subarray(0, 0), weights };
    }
    if (sampling === 'goss') this.weighOneSided(targets, predictions);
    else if (sampling === 'bootstrap') {
      drawnWeights.fill(0);
      for (let i = 0; i < rowsPerTree * rows.length; i++) {
        const row = rows[random.below(rows.length)];
        drawnWeights[row] += weights[row];
      }
    } else {
      for (let i = 0; i < rows.length; i++) drawnWeights[rows[i]] = weights[rows[i]] * +(random.next() < rowsPerTree);
    }
    let count = 0;
    for (let i = 0; i < rows.length; i++) {
      drawn[count] = rows[i];
      unseen[i - count] = rows[i];
      count += +(drawnWeights[rows[i]] > 0);
    }
    return { rows: drawn.subarray(0, count), unseen: unseen.subarray(0, rows.length - count), weights: drawnWeights };
  }

  /**
   * Keeps the rows with the largest weighted errors, and weighs up a draw of the rest to stand for them all. Those are
   * the largest gradients of an L2 loss; an L1 loss's gradients are all of one size, and so give no order.
   */
  private weighOneSided(targets: Float32Array, predictions: Float64Array): void {
    const { rows, weights, drawnWeights, random } = this;
    const { rowsPerTree, topRows } = this.settings;
    const errorOf = (row: number): number => weights[row] * Math.abs(targets[row] - predictions[row]);
    const errors = new Float64Array(CUTOFF_SAMPLE).map(() => errorOf(rows[random.below(rows.length)])).sort();
    const cutoff = errors[Math.max(0, Math.ceil((1 - topRows) * CUTOFF_SAMPLE) - 1)];
    const chance = Math.min(1, rowsPerTree / (1 - topRows));
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      drawnWeights[row] = errorOf(row) > cutoff ? weights[row] : (weights[row] / chance) * +(random.next() < chance);
    }
  }
}
