import '@tensorflow/tfjs-backend-cpu';
import * as tf from '@tensorflow/tfjs-core';
import { expect, test } from 'vitest';
import { Random } from '../../../src/learn/random.js';
import { batchShapes, gatherer, inOrder, maskDrawer, maskShapes } from '../../../src/train/networks/batches.js';
import { eagerEngine, openEngine } from '../../../src/train/networks/engines.js';
import { batchLoss, constraintsOf } from '../../../src/train/networks/loss.js';
import { scopeOf } from '../../../src/train/networks/scope.js';
import { NETWORK_NAMES, networkSettings } from '../../../src/train/networks/settings.js';
import { flatGradient } from '../../../src/train/networks/step.js';
import { layoutOf } from '../../../src/train/networks/trainer.js';
import { FULL_SHAPE, largestGap, madeUp, SMALL } from './examples.js';

const BATCH = 5;
const NUDGE = 1e-3;

// Silences tfjs's advice to install its native backend.
tf.env().set('IS_NODE', false);

test.for([
  ...NETWORK_NAMES.map((name) => ({ name, loss: 'l2', settings: {} })),
  { name: 'att-lstm', loss: 'l1', settings: {} },
  { name: 'cbt-lstm', loss: 'l2', settings: { kernelRows: 3, kernelColumns: 3 } },
])('the traced gradient of $name ($loss, $settings) equals eager tfjs and finite differences', async (given) => {
  const examples = madeUp(FULL_SHAPE, BATCH);
  const settings = networkSettings({ ...SMALL, mechanismWeight: 1, ...given.settings });
  const network = { name: given.name, shape: FULL_SHAPE, settings };
  const objective = { network, loss: given.loss, count: 10, constraints: constraintsOf(examples.mechanism) };
  const layout = layoutOf(objective);
  const random = new Random(3);
  const parameters = layout.fill(() => random.between(-0.6, 0.6));
  const masks = maskDrawer(layout.dropouts, BATCH, random)();
  const batch = { ...gatherer(examples, batchShapes(objective, BATCH), inOrder(BATCH))(0), ...masks };
  const shapes = { ...batchShapes(objective, BATCH), ...maskShapes(layout.dropouts, BATCH), parameters: [layout.size] };

  const engines = [await openEngine('cpu'), eagerEngine('eager', 'cpu')];
  const [traced, eager] = await Promise.all(
    engines.map(async (engine) => {
      const program = await engine.compile((inputs) => ({ gradient: flatGradient(objective, layout, inputs) }), shapes);
      return (await program.run({ ...batch, parameters })).gradient;
    }),
  );
  expect(largestGap(traced, eager)).toBeLessThan(1e-5);

  const program = await engines[0].compile((inputs) => {
    const scope = scopeOf(layout.unpack(inputs.parameters), { masks: Object.keys(masks).map((name) => inputs[name]) });
    return { loss: batchLoss(scope, objective, inputs) };
  }, shapes);
  const lossAt = async (at, by) =>
    (await program.run({ ...batch, parameters: parameters.with(at, parameters[at] + by) })).loss[0];
  const slopes = [];
  for (let at = 0; at < layout.size; at++)
    slopes.push(((await lossAt(at, NUDGE)) - (await lossAt(at, -NUDGE))) / (2 * NUDGE));
  // A nudge may cross the corner of a ReLU, so the slopes are compared as a whole.
  const size = Math.hypot(...slopes);
  expect(size).toBeGreaterThan(0.1);
  expect(Math.hypot(...slopes.map((slope, at) => slope - traced[at])) / size).toBeLessThan(0.005);
});
