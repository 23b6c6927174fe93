import * as tf from '@tensorflow/tfjs-core';
import type { NamedTensors } from '../../export/trace/trace.js';
import type { ExampleShape } from '../examples.js';
import { ENCODERS } from './encoders.js';
import { glorot, type Matrix, type Scope } from './scope.js';
import type { NetworkName, NetworkSettings } from './settings.js';

/** With none, the hidden layer grows to undo the penalty on the layer after it. With much more, it falls silent. */
const HIDDEN_RIDGE = 0.01;

export interface Network {
  name: NetworkName;
  shape: ExampleShape;
  settings: NetworkSettings;
  /** What each summary column is multiplied by. */
  summaryGains?: number[];
}

export interface Outputs {
  /** [horizons, batch] */
  ahead?: Matrix;
  /** [1, batch] */
  expected: Matrix;
  /** `expected` had `applied` been different by `change`, a column. It runs only the head again. */
  expectedWith(change: Matrix): Matrix;
  attention?: tf.Tensor;
  /** What the ridge penalty acts on, and how strongly. The papers' own heads, with no summary, have nothing here. */
  restrained: [weights: Matrix, strength: number][];
}

export function zeroIfMissing(x: tf.Tensor): tf.Tensor {
  return tf.where(tf.isNaN(x), tf.zerosLike(x), x);
}

/** `inputs` are those of the exported file, with the batch first. Any of no width is absent. */
export function forward(scope: Scope, { name, shape, settings, summaryGains }: Network, inputs: NamedTensors): Outputs {
  const [window, unweighted, applied] = [inputs.window, inputs.summary, inputs.applied].map(
    (input: tf.Tensor | undefined) => input && tf.transpose(tf.reshape(zeroIfMissing(input), [input.shape[0], -1])),
  );
  const summary =
    unweighted && summaryGains ? tf.mul(unweighted, tf.tensor(summaryGains, [summaryGains.length, 1])) : unweighted;
  const encoded = ENCODERS[name](scope, tf.split(window as Matrix, shape.windowRows), settings);
  let known = summary ? tf.concat([encoded.context, summary]) : encoded.context;
  const hasHidden = encoded.denseHead || summary || applied;
  if (hasHidden) [known] = scope.dropout([known], settings.dropout2);

  const restrained: Outputs['restrained'] = [];

  /** Its output layer starts at zero, so the untrained network forecasts the reference level. */
  function head(outputs: number, extra?: Matrix): (extra?: Matrix) => Matrix {
    const zeros = (inputs: number): Matrix => scope.weight({ shape: [outputs, inputs], decays: true });
    const bias = scope.weight({ shape: [outputs, 1] });
    if (!hasHidden) {
      const weights = zeros(known.shape[0]);
      return () => tf.add(tf.matMul(weights, known), bias);
    }
    const fromKnown = scope.weight(glorot(settings.units, known.shape[0]));
    const shared = tf.add(tf.matMul(fromKnown, known), scope.weight({ shape: [settings.units, 1] }));
    const weights = zeros(settings.units);
    let skipped = bias;
    if (summary) {
      const skip = zeros(summary.shape[0]);
      skipped = tf.add(tf.matMul(skip, summary), bias);
      restrained.push([weights, 1], [skip, 1], [fromKnown, HIDDEN_RIDGE]);
    }
    if (!extra) return () => tf.add(tf.matMul(weights, tf.relu(shared)), skipped);
    const [toHidden, skip] = [scope.weight(glorot(settings.units, extra.shape[0])), zeros(extra.shape[0])];
    return (given = extra) => {
      const hidden = tf.relu(tf.add(shared, tf.matMul(toHidden, given)));
      return tf.add(tf.matMul(weights, hidden), tf.add(skipped, tf.matMul(skip, given)));
    };
  }

  const ahead = shape.horizons ? head(shape.horizons)() : undefined;
  const expected = head(1, applied);
  return {
    ahead,
    expected: expected(),
    expectedWith: (change) => expected(applied && tf.add(applied, change)),
    attention: encoded.attention,
    restrained,
  };
}

/** [batch, horizons + 1], as targets are. */
export function predictions({ ahead, expected }: Outputs): tf.Tensor {
  return tf.transpose(ahead ? tf.concat([ahead, expected]) : expected);
}
