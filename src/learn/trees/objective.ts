import { weightedMedian } from './median.js';
import type { Derivatives } from './packed.js';
import type { BoostSettings, Loss } from './settings.js';
import { afterL1 } from './splits.js';

/** What to learn, with one entry for each row. A row with no weight, or whose target is not finite, is left out. */
export interface Problem {
  targets: Float32Array;
  weights?: Float32Array;
  /** Predictions that the trees are to correct. The caller adds them to what the ensemble gives. */
  initial?: Float32Array;
  /** Adds weight * stiffness * (prediction - toward)^2 / 2 to each row's loss. It may be changed between rounds. */
  pull?: { toward: Float64Array; stiffness: Float64Array };
}

/** A loss: the derivatives that choose splits, and the step that is best for a leaf. */
export class Objective {
  private readonly residuals: Float64Array;
  private readonly residualWeights: Float64Array;

  constructor(
    private readonly problem: Problem,
    private readonly loss: Loss,
  ) {
    this.residuals = new Float64Array(problem.targets.length);
    this.residualWeights = new Float64Array(problem.targets.length);
  }

  /** An L1 loss has no curvature, so its hessian is the row's weight. */
  differentiate(rows: Int32Array, weights: Float32Array, predictions: Float64Array, out: Derivatives): void {
    const { targets, pull } = this.problem;
    const { gradient, hessian } = out;
    const isAbsolute = this.loss === 'l1';
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const residual = targets[row] - predictions[row];
      gradient[row] = weights[row] * (isAbsolute ? +(residual > 0) - +(residual < 0) : residual);
      hessian[row] = weights[row];
      if (pull) {
        gradient[row] += weights[row] * pull.stiffness[row] * (pull.toward[row] - predictions[row]);
        hessian[row] += weights[row] * pull.stiffness[row];
      }
    }
  }

  /** The step that minimises these rows' loss, shrunk as the penalties shrink a Newton step. */
  bestStep(
    rows: Int32Array,
    weights: Float32Array,
    predictions: Float64Array,
    { l1, l2 }: Pick<BoostSettings, 'l1' | 'l2'>,
  ): number {
    const { targets, pull } = this.problem;
    const { residuals, residualWeights } = this;
    const isAbsolute = this.loss === 'l1';
    let gradient = 0;
    let weight = 0;
    let force = 0;
    let stiffness = 0;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const residual = targets[row] - predictions[row];
      weight += weights[row];
      if (isAbsolute) {
        residuals[i] = residual;
        residualWeights[i] = weights[row];
        gradient += weights[row] * (+(residual > 0) - +(residual < 0));
      } else gradient += weights[row] * residual;
      if (pull) {
        force += weights[row] * pull.stiffness[row] * (pull.toward[row] - predictions[row]);
        stiffness += weights[row] * pull.stiffness[row];
      }
    }
    gradient += force;
    const hessian = weight + stiffness;
    if (gradient === 0) return 0;
    const step = isAbsolute
      ? weightedMedian(residuals, residualWeights, rows.length, stiffness, force)
      : gradient / hessian;
    return step * (afterL1(gradient, l1) / Math.abs(gradient)) * (hessian / (hessian + l2));
  }
}
