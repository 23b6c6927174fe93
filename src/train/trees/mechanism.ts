import type { Problem } from '../../learn/trees/objective.js';
import type { GrowthSettings, Loss } from '../../learn/trees/settings.js';
import type { Examples, Mechanism } from '../examples.js';
import type { Outcomes } from './table.js';

const TERMS = [0, 1, 2];
/** The three terms' weight beside the data's. If it were trainable it would fall to whatever floor it had. */
const PHYSICS_WEIGHT = 0.05;
/** No term's share of that weight falls below this, however badly it fits. */
const SHARE_FLOOR = 0.1;
/** How far the shares' logits move over a whole training, for a term whose error is twice the mean. */
const LOGIT_TRAVEL = 3;

/**
 * The three mechanism terms. Each is a squared distance from K times a driver, taken in logs on the log scale, so
 * together they pull each row's prediction toward one point. K is fitted to the measured ROP by least squares. The
 * terms' shares are a softmax with a floor, trained by gradient descent between rounds.
 */
export class MechanismTerms {
  readonly pull: NonNullable<Problem['pull']>;
  readonly k: number[];
  /** For each term, where it would have each row's prediction, or NaN. */
  private readonly anchors: Float64Array[] = [];
  private readonly logits = [0, 0, 0];

  constructor(
    mechanism: Mechanism,
    private readonly outcomes: Outcomes,
    private readonly loss: Loss,
  ) {
    const count = outcomes.targets.length;
    this.k = TERMS.map((term) => {
      const drivers = new Float64Array(count).map((_, row) => mechanism.drivers[TERMS.length * row + term]);
      const { k, anchors } = (mechanism.scale === 'log' ? fitInLogs : fitInProportion)(drivers, outcomes);
      this.anchors.push(anchors.map((anchor) => (Number.isFinite(anchor) ? anchor : NaN)));
      return k;
    });
    this.pull = { toward: new Float64Array(count), stiffness: new Float64Array(count) };
    this.updatePull();
  }

  /** Each term's weight in the loss. */
  get weights(): number[] {
    const sum = this.logits.reduce((total, logit) => total + Math.exp(logit), 0);
    const free = 1 - TERMS.length * SHARE_FLOOR;
    return this.logits.map((logit) => PHYSICS_WEIGHT * (SHARE_FLOOR + (free * Math.exp(logit)) / sum));
  }

  /** Moves weight toward the terms that these predictions agree with. `progress` is this step's share of training. */
  train(predictions: ArrayLike<number>, progress: number): void {
    const errors = this.anchors.map((anchors) =>
      meanOf(this.outcomes.weights, (row) => (predictions[row] - anchors[row]) ** 2),
    );
    const present = TERMS.filter((term) => errors[term] > 0);
    const mean = present.reduce((sum, term) => sum + errors[term], 0) / present.length;
    for (const term of present) this.logits[term] -= LOGIT_TRAVEL * progress * (errors[term] / mean - 1);
    this.updatePull();
  }

  private updatePull(): void {
    const { toward, stiffness } = this.pull;
    const { weights, anchors } = this;
    // The booster's L2 loss is half the squared error, and its L1 loss the whole absolute one.
    const curvature = this.loss === 'l1' ? 2 : 1;
    for (let row = 0; row < toward.length; row++) {
      let weight = 0;
      let sum = 0;
      for (let term = 0; term < TERMS.length; term++) {
        if (Number.isNaN(anchors[term][row])) continue;
        weight += weights[term];
        sum += weights[term] * anchors[term][row];
      }
      toward[row] = weight > 0 ? sum / weight : 0;
      stiffness[row] = curvature * weight;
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

interface TermFit {
  /** NaN when no row has the term's channels. */
  k: number;
  anchors: Float64Array;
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
