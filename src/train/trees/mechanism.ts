import type { Problem } from '../../learn/trees/objective.js';
import type { GrowthSettings, Loss } from '../../learn/trees/settings.js';
import type { Examples, Mechanism } from '../examples.js';
import { columnOf, type Outcomes } from './table.js';

/** The columns of `Mechanism.drivers`. */
const TERMS = ['mechanical', 'hydraulic', 'formation'] as const;
/** The terms share this much of their weight evenly, however badly one of them fits. */
const SHARE_FLOOR = 0.3;
/** How far the shares' logits move over a whole training, for a term whose error is twice the mean. */
const LOGIT_TRAVEL = 3;

interface TermFit {
  k: number;
  /** Where the term would have each row's prediction. Not finite where the row lacks its channels. */
  anchors: Float64Array;
}

interface Term extends TermFit {
  name: (typeof TERMS)[number];
  logit: number;
  share: number;
}

/**
 * The three mechanism terms. Each is a squared distance from K times a driver, taken in logs on the log scale, so
 * together they pull each row's prediction toward one point. K is fitted to the measured ROP by least squares. The
 * terms' shares are a softmax with a floor, trained by gradient descent between rounds.
 */
export class MechanismTerms {
  readonly pull: NonNullable<Problem['pull']>;
  /** Those whose channels some row has. */
  private readonly terms: Term[];

  constructor(
    mechanism: Mechanism,
    private readonly outcomes: Outcomes,
    private readonly loss: Loss,
    private readonly lambda: number,
  ) {
    const count = outcomes.targets.length;
    this.terms = TERMS.flatMap((name, at) => {
      const drivers = new Float64Array(columnOf({ values: mechanism.drivers, width: TERMS.length }, at));
      const { k, anchors } = (mechanism.scale === 'log' ? fitInLogs : fitInProportion)(drivers, outcomes);
      return Number.isFinite(k) ? { name, k, anchors, logit: 0, share: 0 } : [];
    });
    this.pull = { toward: new Float64Array(count), stiffness: new Float64Array(count) };
    this.updatePull();
  }

  /** The learnt values, for `train --json`. */
  report(): object {
    const absent = TERMS.map((name) => [name, null]);
    const present = this.terms.map(({ name, k, share }) => [name, { k, weight: share }]);
    return { lambda: this.lambda, ...Object.fromEntries([...absent, ...present]) };
  }

  /** Moves weight toward the terms that these predictions agree with. `progress` is this step's share of training. */
  train(predictions: ArrayLike<number>, progress: number): void {
    const errors = this.terms.map(({ anchors }) =>
      meanOf(this.outcomes.weights, (row) => (predictions[row] - anchors[row]) ** 2),
    );
    const mean = errors.reduce((sum, error) => sum + error, 0) / errors.length;
    if (!(mean > 0)) return;
    for (const [i, term] of this.terms.entries()) term.logit -= LOGIT_TRAVEL * progress * (errors[i] / mean - 1);
    this.updatePull();
  }

  private updatePull(): void {
    const { toward, stiffness } = this.pull;
    const { terms } = this;
    const total = terms.reduce((sum, { logit }) => sum + Math.exp(logit), 0);
    for (const term of terms)
      term.share = SHARE_FLOOR / terms.length + ((1 - SHARE_FLOOR) * Math.exp(term.logit)) / total;
    // The booster's L2 loss is half the squared error, and its L1 loss the whole absolute one.
    const curvature = this.loss === 'l1' ? 2 : 1;
    for (let row = 0; row < toward.length; row++) {
      let weight = 0;
      let sum = 0;
      for (const { anchors, share } of terms) {
        if (!Number.isFinite(anchors[row])) continue;
        weight += share;
        sum += share * anchors[row];
      }
      toward[row] = weight > 0 ? sum / weight : 0;
      stiffness[row] = curvature * this.lambda * weight;
    }
  }
}

/** The columns that expected ROP must not fall with, each up to its highest value below the founder range. */
export function risingColumns({ shape, count, applied }: Examples, mechanism: Mechanism): GrowthSettings['rising'] {
  return mechanism.rising.map(({ column }) => {
    let upTo = -Infinity;
    for (let row = 0; row < count; row++) {
      const value = applied[row * shape.appliedWidth + column];
      if (mechanism.belowFounder[row] > 0 && value > upTo) upTo = value;
    }
    return { column: shape.summaryWidth + column, upTo };
  });
}

function fitInLogs(drivers: Float64Array, { targets, weights }: Outcomes): TermFit {
  const logs = drivers.map(Math.log);
  const logK = meanOf(weights, (row) => targets[row] - logs[row]);
  return { k: Math.exp(logK), anchors: logs.map((log) => log + logK) };
}

function fitInProportion(drivers: Float64Array, { targets, weights }: Outcomes): TermFit {
  const k = meanOf(weights, (row) => targets[row] * drivers[row]) / meanOf(weights, (row) => drivers[row] ** 2);
  return { k, anchors: drivers.map((driver) => k * driver) };
}

/** The weighted mean over the rows where the value is finite. */
function meanOf(weights: Float32Array, valueAt: (row: number) => number): number {
  let sum = 0;
  let weight = 0;
  for (let row = 0; row < weights.length; row++) {
    const value = valueAt(row);
    if (!Number.isFinite(value)) continue;
    sum += weights[row] * value;
    weight += weights[row];
  }
  return sum / weight;
}
