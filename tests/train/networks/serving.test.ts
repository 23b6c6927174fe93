import { fromBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema } from 'onnx-buf';
import { expect, test } from 'vitest';
import { openRunner } from '../../../src/infer/onnx-runtime.js';
import { fitNetwork } from '../../../src/train/networks/fit.js';
import { NETWORK_NAMES } from '../../../src/train/networks/settings.js';
import { FULL_SHAPE, largestGap, madeUp, PAPER_SHAPE, SMALL } from './examples.js';

const OPTIONS = { ...SMALL, seed: 1, loss: 'l1', constraints: true, epochs: 3, learningRate: 0.02 } as const;
const ATTENDING = ['att-lstm', 'att-gru', 'cbt-lstm', 'cnn-lstm-tpa', 'cnn-bilstm-selfattention'];

async function serve(onnx, { count, shape, window, summary, applied }) {
  const runner = await openRunner([onnx]);
  const outputs = await runner.run(0, {
    window: { dims: [count, shape.windowRows, shape.windowWidth], data: window },
    summary: { dims: [count, shape.summaryWidth], data: summary },
    applied: { dims: [count, shape.appliedWidth], data: applied },
  });
  await runner.close();
  const { horizons } = shape;
  const rows = Array.from(outputs.expected.data, (expected, at) => [
    ...(outputs.ahead?.data.subarray(at * horizons, (at + 1) * horizons) ?? []),
    expected,
  ]);
  return { ...outputs, predicted: rows.flat() };
}

test.for([
  ...NETWORK_NAMES.map((name) => ({ name, shape: FULL_SHAPE, settings: {} })),
  { name: 'att-lstm', shape: PAPER_SHAPE, settings: {} },
  { name: 'cbt-lstm', shape: PAPER_SHAPE, settings: { kernelRows: 3, kernelColumns: 3 } },
  {
    name: 'cbt-lstm',
    shape: { ...FULL_SHAPE, windowRows: 1, windowWidth: 1 },
    settings: { batch: 1, kernelColumns: 3 },
  },
  { name: 'att-gru', shape: { ...FULL_SHAPE, windowRows: 1, summaryWidth: 0 }, settings: { units: 1 } },
])('$name exports what it learnt, for any batch size ($settings)', async ({ name, shape, settings }) => {
  const fitted = await fitNetwork(name, madeUp(shape, 40), { ...OPTIONS, ...settings });
  for (const count of [1, 70]) {
    const unseen = madeUp(shape, count, 2);
    const { predicted, attention } = await serve(fitted.onnx, unseen);
    expect(largestGap(predicted, await fitted.predict(unseen))).toBeLessThan(1e-5);
    expect(Math.max(...predicted.map(Math.abs))).toBeGreaterThan(1e-3);
    expect(attention?.dims).toEqual(ATTENDING.includes(name) ? [count, shape.windowRows] : undefined);
    if (attention) expect(attention.data.reduce((total, share) => total + share)).toBeCloseTo(count, 3);
  }
});

test('a missing input reads as zero, and `ahead` ignores what was applied', async () => {
  const { onnx } = await fitNetwork('att-lstm', madeUp(FULL_SHAPE, 40), OPTIONS);
  const examples = madeUp(FULL_SHAPE, 3, 2);
  const filled = (value) =>
    Object.fromEntries(['window', 'summary', 'applied'].map((name) => [name, examples[name].map(() => value)]));
  const [missing, zero] = await Promise.all(
    [Number.NaN, 0].map((value) => serve(onnx, { ...examples, ...filled(value) })),
  );
  expect(missing.predicted).toEqual(zero.predicted);

  const given = await serve(onnx, examples);
  const changed = await serve(onnx, { ...examples, applied: filled(2).applied });
  expect(changed.ahead).toEqual(given.ahead);
  expect(changed.expected).not.toEqual(given.expected);
});

test.for([
  ['cbt-lstm', 'LSTM', 4],
  ['att-gru', 'GRU', 1],
])('%s serves through the fused %s operator, and takes no masks', async ([name, operator, count]) => {
  const { onnx } = await fitNetwork(name, madeUp(FULL_SHAPE, 8), OPTIONS);
  const { graph } = fromBinary(ModelProtoSchema, onnx);
  expect(graph.node.filter((node) => node.opType === operator)).toHaveLength(count);
  expect(graph.input.map((input) => input.name)).toEqual(['window', 'summary', 'applied']);
});
