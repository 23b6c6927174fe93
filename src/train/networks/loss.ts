import * as tf from '@tensorflow/tfjs-core';
import type { NamedTensors } from '../../export/trace/trace.js';
import type { Examples, FitOptions, Mechanism } from '../examples.js';
import { forward, type Network, type Outputs, predictions, zeroIfMissing } from './network.js';
import type { Scope } from './scope.js';

/** The columns of `Mechanism.drivers`. */
const TERMS = ['mechanical', 'hydraulic', 'formation'] as const;
export const TERM_COUNT = TERMS.length;
/** Free weights would turn negative, and the loss would have no minimum. The terms share this much evenly. */
const SHARE_FLOOR = 0.3;
/** Lambda stays above this part of its upper bound, for the same reason. */
const LAMBDA_FLOOR = 0.25;
/** The least rise in `expected` over a trial step that goes unpenalised. With none, a flat response would do. */
const RISE_MARGIN = 0.005;
/** A logit that gives a term no share. */
const LEFT_OUT = -1e4;

export interface Objective {
  network: Network;
  loss: FitOptions['loss'];
  constraints?: Constraints;
  /** How many examples share the ridge penalty, which therefore fades as they grow. */
  count: number;
}

export interface Constraints extends Pick<Mechanism, 'scale' | 'rising'> {
  /** For each term, whether any example has its channels. */
  present: boolean[];
}

export function constraintsOf({ scale, rising, drivers }: Mechanism): Constraints {
  const present = TERMS.map((_, term) => drivers.some((value, at) => at % TERM_COUNT === term && !Number.isNaN(value)));
  return { scale, rising, present };
}

/** The loss of one batch, whose tensors are named as the arrays of `Examples` and `Mechanism` are. */
export function batchLoss(
  scope: Scope,
  { network, loss, constraints, count }: Objective,
  batch: NamedTensors,
): tf.Tensor {
  const outputs = forward(scope, network, batch);
  const cost = (error: tf.Tensor): tf.Tensor => (loss === 'l1' ? tf.abs(error) : tf.mul(error, error));
  const errors = tf.sum(tf.mul(cost(tf.sub(predictions(outputs), batch.targets)), batch.weights));
  const ridge = (network.settings.ridge * batch.targets.shape[0]) / count;
  const ridges = outputs.restrained.map(([weights, strength]) =>
    tf.mul(tf.sum(tf.mul(weights, weights)), strength * ridge),
  );
  // The constraints act on `expected`, so they are weighed against its error, however many horizons there are.
  const terms = constraints
    ? [
        mechanismLoss(scope, network, constraints, outputs, batch, cost),
        ...risingLosses(network, constraints, outputs, batch),
      ]
    : [];
  return tf.mul(
    [...ridges, ...terms].reduce((total, term) => tf.add(total, term), errors),
    1 / batch.targets.size,
  );
}

/** How many weights `mechanismWeights` asks for. They are the last in the layout. */
export const MECHANISM_WEIGHTS = 3;

/** K1 to K3 and the terms' shares, each [1, 3], and lambda. */
export function mechanismWeights(
  scope: Scope,
  { settings }: Network,
  { present }: Constraints,
): Record<'k' | 'shares' | 'lambda', tf.Tensor> {
  const row = (value: (held: boolean) => number): tf.Tensor => tf.tensor([present.map(value)]);
  const k = tf.exp(scope.weight({ shape: [1, TERM_COUNT] }));
  const logits = tf.add(
    scope.weight({ shape: [1, TERM_COUNT] }),
    row((held) => (held ? 0 : LEFT_OUT)),
  );
  const floors = row((held) => (held ? SHARE_FLOOR / present.filter(Boolean).length : 0));
  const part = tf.add(tf.mul(tf.sigmoid(scope.weight({ shape: [1, 1] })), 1 - LAMBDA_FLOOR), LAMBDA_FLOOR);
  return {
    k,
    shares: tf.add(tf.mul(tf.softmax(logits), 1 - SHARE_FLOOR), floors),
    lambda: tf.mul(part, settings.mechanismWeight),
  };
}

/** The learnt values, for `train --json`. */
export function mechanismReport({ present }: Constraints, learnt: Record<string, Float32Array>): object {
  const terms = TERMS.map((name, at) => [name, present[at] ? { k: learnt.k[at], weight: learnt.shares[at] } : null]);
  return { lambda: learnt.lambda[0], ...Object.fromEntries(terms) };
}

/** One where `x` is a number, and zero where it is missing. */
function isKnown(x: tf.Tensor): tf.Tensor {
  return zeroIfMissing(tf.add(tf.mul(x, 0), 1));
}

function mechanismLoss(
  scope: Scope,
  network: Network,
  constraints: Constraints,
  { expected }: Outputs,
  { drivers }: NamedTensors,
  cost: (error: tf.Tensor) => tf.Tensor,
): tf.Tensor {
  const { k, shares, lambda } = mechanismWeights(scope, network, constraints);
  const rop = tf.reshape(constraints.scale === 'log' ? tf.exp(expected) : expected, [-1, 1]);
  const costs = tf.mul(cost(tf.sub(rop, tf.mul(k, zeroIfMissing(drivers)))), isKnown(drivers));
  return tf.sum(tf.mul(costs, tf.mul(shares, lambda)));
}

function risingLosses(
  { shape, settings }: Network,
  { rising }: Constraints,
  { expected, expectedWith }: Outputs,
  { applied, belowFounder }: NamedTensors,
): tf.Tensor[] {
  return rising.map(({ column, step }) => {
    const unit = tf.tensor(
      Float32Array.from({ length: shape.appliedWidth }, (_, at) => Number(at === column)),
      [shape.appliedWidth, 1],
    );
    const shortfall = tf.relu(tf.sub(tf.add(expected, RISE_MARGIN), expectedWith(tf.mul(unit, step))));
    const holds = tf.mul(tf.matMul(isKnown(applied), unit), belowFounder);
    return tf.sum(tf.matMul(shortfall, tf.mul(holds, settings.risingWeight)));
  });
}

/** The mean error of `predicted`, weighted as in training, with no constraints. */
export function meanError(loss: FitOptions['loss'], predicted: Float32Array, { targets, weights }: Examples): number {
  let total = 0;
  for (let at = 0; at < targets.length; at++) {
    const error = Math.abs(predicted[at] - targets[at]);
    total += weights[at] * (loss === 'l1' ? error : error * error);
  }
  return total / targets.length;
}
