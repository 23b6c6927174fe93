import * as tf from '@tensorflow/tfjs-core';
import { trace } from '../../export/trace/trace.js';
import { ANY_BATCH } from '../../export/trace/tracer.js';
import type { Examples } from '../examples.js';
import { gatherer, inOrder, inputShapes } from './batches.js';
import type { Engine } from './engines.js';
import { forward, type Network, predictions } from './network.js';
import { type Layout, scopeOf } from './scope.js';

const PREDICTION_BATCH = 64;

export interface Predictor {
  /** [count, horizons + 1] */
  predict(parameters: Float32Array, examples: Examples): Promise<Float32Array>;
  close(): Promise<void>;
}

/** Runs the network as the trainer does, but with no dropout. */
export async function openPredictor(engine: Engine, network: Network, layout: Layout): Promise<Predictor> {
  const shapes = inputShapes(network.shape, PREDICTION_BATCH);
  const program = await engine.compile(
    (inputs) => ({ predicted: predictions(forward(scopeOf(layout.unpack(inputs.parameters)), network, inputs)) }),
    { ...shapes, parameters: [layout.size] },
  );
  return {
    async predict(parameters: Float32Array, examples: Examples): Promise<Float32Array> {
      const width = network.shape.horizons + 1;
      const all = new Float32Array(examples.count * width);
      const gather = gatherer(examples, shapes, inOrder(examples.count));
      for (let from = 0; from < examples.count; from += PREDICTION_BATCH) {
        const { predicted } = await program.run({ ...gather(from), parameters });
        all.set(predicted.subarray(0, (examples.count - from) * width), from * width);
      }
      return all;
    },
    close: () => program.close(),
  };
}

/** The file for the rig, with the signature that `ModelRunner` describes. */
export function exportNetwork(network: Network, layout: Layout, parameters: Float32Array): Uint8Array {
  return trace(
    (inputs) => {
      const { ahead, expected, attention } = forward(
        scopeOf(layout.unpack(parameters), { fused: true }),
        network,
        inputs,
      );
      return {
        ...(ahead && { ahead: tf.transpose(ahead) }),
        expected: tf.reshape(expected, [-1, 1]),
        ...(attention && { attention }),
      };
    },
    inputShapes(network.shape, ANY_BATCH),
  );
}
