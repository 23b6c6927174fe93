import * as tf from '@tensorflow/tfjs-core';
import { type NamedTensors, trace } from '../../export/trace/trace.js';
import { Random } from '../../learn/random.js';
import type { Examples } from '../examples.js';
import { batchShapes, gatherer, inOrder, maskDrawer, maskShapes } from './batches.js';
import type { Arrays, Engine } from './engines.js';
import { gradientsOf } from './gradients.js';
import { batchLoss, type Objective } from './loss.js';
import { Layout, scopeOf } from './scope.js';

/** Adam's usual constants. */
const MEAN_DECAY = 0.9;
const VARIANCE_DECAY = 0.999;
const EPSILON = 1e-8;

export interface Trainer {
  /** Takes this many steps, through the examples in an order that is shuffled anew for each epoch. */
  train(steps: number): Promise<void>;
  readonly stepsPerEpoch: number;
  readonly batch: number;
  /** The model so far: the moving average of the weights. */
  weights(): Float32Array;
  /** Over the steps so far, with no start-up or validation. */
  windowsPerSecond(): number;
  close(): Promise<void>;
}

/** Finds the weights and masks that an objective asks for, by tracing it with no outputs. */
export function layoutOf(objective: Objective): Layout {
  const layout = new Layout();
  trace(
    (batch) => {
      batchLoss(layout, objective, batch);
      return {};
    },
    batchShapes(objective, 1),
  );
  return layout;
}

/** The loss's gradient for the flat `parameters`, on one batch with its masks. */
export function flatGradient(objective: Objective, layout: Layout, inputs: NamedTensors): tf.Tensor {
  const masks = Object.keys(maskShapes(layout.dropouts, 1)).map((name) => inputs[name]);
  const loss = (weights: tf.Tensor[]): tf.Tensor => batchLoss(scopeOf(weights, { masks }), objective, inputs);
  return tf.concat(gradientsOf(loss, layout.unpack(inputs.parameters)).map((part) => tf.reshape(part, [-1])));
}

/** One step of AdamW. The moments are kept unscaled, and `stepSize` holds their factors and bias corrections. */
function adamStep(gradient: tf.Tensor, state: NamedTensors): NamedTensors {
  const mean = tf.add(tf.mul(state.mean, MEAN_DECAY), gradient);
  const variance = tf.add(tf.mul(state.variance, VARIANCE_DECAY), tf.mul(gradient, gradient));
  const change = tf.mul(tf.div(mean, tf.add(tf.sqrt(variance), EPSILON)), state.stepSize);
  const parameters = tf.sub(tf.mul(state.parameters, state.shrink), change);
  const average = tf.add(state.average, tf.mul(tf.sub(parameters, state.average), state.averageRate));
  return { nextParameters: parameters, nextMean: mean, nextVariance: variance, nextAverage: average };
}

export async function openTrainer(
  engine: Engine,
  objective: Objective,
  layout: Layout,
  examples: Examples,
  seed: number,
): Promise<Trainer> {
  const { learningRate, weightDecay, averageEpochs, batch: wanted } = objective.network.settings;
  const batch = Math.min(wanted, examples.count);
  const stepsPerEpoch = Math.ceil(examples.count / batch);
  const random = new Random(seed);
  const start = layout.fill((spec, index) => spec.start?.(random, index) ?? 0);
  const zeros = new Float32Array(start.length);
  const shrink = layout.fill((spec) => (spec.decays ? Math.exp(-learningRate * weightDecay) : 1));
  let state: Arrays = { parameters: start, mean: zeros, variance: zeros, average: start, shrink };

  const program = await engine.compile((inputs) => adamStep(flatGradient(objective, layout, inputs), inputs), {
    ...Object.fromEntries(Object.keys(state).map((name) => [name, [start.length]])),
    ...batchShapes(objective, batch),
    ...maskShapes(layout.dropouts, batch),
    stepSize: [1],
    averageRate: [1],
  });
  const order = inOrder(examples.count);
  const gather = gatherer(examples, batchShapes(objective, batch), order);
  const drawMasks = maskDrawer(layout.dropouts, batch, random);
  let taken = 0;
  let busyMs = 0;

  async function step(): Promise<void> {
    const place = taken++ % stepsPerEpoch;
    if (place === 0) random.shuffle(order);
    const meanScale = (1 - MEAN_DECAY) / (1 - MEAN_DECAY ** taken);
    const varianceScale = (1 - VARIANCE_DECAY) / (1 - VARIANCE_DECAY ** taken);
    const next = await program.run({
      ...state,
      ...gather(place * batch),
      ...drawMasks(),
      stepSize: Float32Array.of((learningRate * meanScale) / Math.sqrt(varianceScale)),
      averageRate: Float32Array.of(1 / Math.max(1, Math.min(taken, averageEpochs * stepsPerEpoch))),
    });
    state = {
      parameters: next.nextParameters,
      mean: next.nextMean,
      variance: next.nextVariance,
      average: next.nextAverage,
      shrink,
    };
  }

  return {
    stepsPerEpoch,
    batch,
    async train(steps: number): Promise<void> {
      const began = performance.now();
      for (let left = steps; left > 0; left--) await step();
      busyMs += performance.now() - began;
    },
    weights: () => state.average,
    windowsPerSecond: () => Math.round((taken * batch * 1000) / busyMs),
    close: () => program.close(),
  };
}
