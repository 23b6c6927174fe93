import { expect, test } from 'vitest';
import { InputError } from '../../../src/errors.js';
import { fitNetwork } from '../../../src/train/networks/fit.js';
import { probeEngines } from '../../../src/train/networks/probe.js';
import { FULL_SHAPE, largestGap, madeUp, SMALL } from './examples.js';

const probes = await probeEngines();
const works = (name) => probes.some((probe) => probe.engine === name && probe.windows_per_s > 0);
const fitOn = (engine) =>
  fitNetwork('cbt-lstm', madeUp(FULL_SHAPE, 40), {
    ...SMALL,
    seed: 1,
    loss: 'l2',
    constraints: true,
    epochs: 3,
    engine,
  });

test('the probe lists every engine, and times the CPU', () => {
  expect(probes.map((probe) => probe.engine)).toEqual(['cpu', 'cuda', 'tfjs-gpu']);
  expect(works('cpu')).toBe(true);
});

test('with no CUDA, `auto` trains on the CPU', async ({ skip }) => {
  skip(works('cuda'), 'CUDA is present');
  expect((await fitOn('auto')).report.engine).toBe('cpu');
});

test.for([
  ['cuda', /cuda engine is not available.*ONNXRUNTIME_NODE_INSTALL/],
  ['tfjs-gpu', /tfjs-gpu engine is not available.*npm install @tensorflow\/tfjs-node-gpu/],
])('%s trains the same model as the CPU, or else says how to install it', async ([engine, help]) => {
  if (works(engine)) {
    const unseen = madeUp(FULL_SHAPE, 20, 2);
    const [there, here] = [await fitOn(engine), await fitOn('cpu')];
    expect(there.report.engine).toBe(engine);
    expect(largestGap(await there.predict(unseen), await here.predict(unseen))).toBeLessThan(1e-4);
  } else {
    const refusal = await fitOn(engine).catch((thrown) => thrown);
    expect(refusal).toBeInstanceOf(InputError);
    expect(refusal.message).toMatch(help);
  }
});
