import * as tf from '@tensorflow/tfjs-core';
import type { NamedTensors } from '../../export/trace/trace.js';
import { adamShapes, adamStep } from './adam.js';
import { batchShapes, maskShapes } from './batches.js';
import type { Engine } from './engines.js';
import { gradientsOf } from './gradients.js';
import { batchLoss, type Objective } from './loss.js';
import type { Arrays } from './program.js';
import { type Layout, scopeOf } from './scope.js';

/** One step of training: the optimiser's next state, from its present one and each thread's share of a batch. */
export interface Step {
  run(state: Arrays, shares: Arrays[]): Promise<Arrays>;
  close(): Promise<unknown>;
}

/** The loss's gradient for the flat `parameters`, on one batch with its masks. */
export function flatGradient(objective: Objective, layout: Layout, inputs: NamedTensors): tf.Tensor {
  const masks = Object.keys(maskShapes(layout.dropouts, 1)).map((name) => inputs[name]);
  const loss = (weights: tf.Tensor[]): tf.Tensor => batchLoss(scopeOf(weights, { masks }), objective, inputs);
  return tf.concat(gradientsOf(loss, layout.unpack(inputs.parameters)).map((part) => tf.reshape(part, [-1])));
}

/** On one thread the whole step is one graph. On several, each finds a gradient, and a second graph applies their mean. */
export async function compileStep(
  engine: Engine,
  objective: Objective,
  layout: Layout,
  { threads, share }: { threads: number; share: number },
): Promise<Step> {
  const gradient = (inputs: NamedTensors): tf.Tensor => flatGradient(objective, layout, inputs);
  const shapes = { ...batchShapes(objective, share), ...maskShapes(layout.dropouts, share), parameters: [layout.size] };
  if (threads === 1 || !engine.compileCopies) {
    const whole = await engine.compile((inputs) => adamStep(gradient(inputs), inputs), {
      ...shapes,
      ...adamShapes(layout.size),
    });
    return { run: (state, [batch]) => whole.run({ ...state, ...batch }), close: whole.close };
  }

  const names = Array.from({ length: threads }, (_, thread) => `gradient${thread}`);
  const update = await engine.compile(
    (inputs) =>
      adamStep(
        tf.mul(
          names.map((name) => inputs[name]).reduce((a, b) => tf.add(a, b)),
          1 / threads,
        ),
        inputs,
      ),
    { ...adamShapes(layout.size), ...Object.fromEntries(names.map((name) => [name, [layout.size]])) },
  );
  const copies = await engine.compileCopies((inputs) => ({ gradient: gradient(inputs) }), shapes, threads);
  return {
    async run(state: Arrays, shares: Arrays[]): Promise<Arrays> {
      const found = await Promise.all(
        copies.map((copy, at) => copy.run({ ...shares[at], parameters: state.parameters })),
      );
      return update.run({ ...state, ...Object.fromEntries(names.map((name, at) => [name, found[at].gradient])) });
    },
    close: () => Promise.all([update, ...copies].map((program) => program.close())),
  };
}
