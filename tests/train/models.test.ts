import { expect, onTestFinished, test } from 'vitest';
import { readBundle } from '../../src/infer/bundle.js';
import { Forecaster } from '../../src/infer/forecaster.js';
import { checkGolden } from '../../src/infer/golden.js';
import { openRunner } from '../../src/infer/onnx-runtime.js';
import { MODELS } from '../../src/train/models.js';
import { trainModel } from '../../src/train/train.js';
import { simulatedWells } from '../support/model.js';

const [blind, ...wells] = simulatedWells(3, 60);
const TINY = {
  windowRows: 3,
  refit: false,
  network: { epochs: 1, units: 4, kernels: 2, engine: 'cpu' as const },
  trees: { rounds: 3 },
};

// Training itself fails unless the exported file is within 1e-4 of the trainer. bench/models.mjs runs the daemon too.
test.for(Object.keys(MODELS))('%s trains, passes its golden rows and forecasts', async (model) => {
  const bundle = readBundle((await trainModel(wells, { ...TINY, model })).bytes);
  const runner = await openRunner(bundle.onnx);
  onTestFinished(() => runner.close());
  await checkGolden(bundle, runner);
  const forecaster = new Forecaster();
  forecaster.setModel({ bundle, runner });
  const results = await Promise.all(blind.rows.slice(0, 6).map((row) => forecaster.push(row)));
  expect(results[5].forecast.model).toBe(bundle.id);
  expect(Math.abs(Math.log(results[5].forecast.ahead[0].rop_m_h / blind.rows[5].rop))).toBeLessThan(1);
});
