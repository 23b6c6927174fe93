import { describe, expect, it } from 'vitest';
import { InputError } from '../../../src/errors.js';
import { openRunner } from '../../../src/infer/onnx-runtime.js';
import { Random } from '../../../src/learn/random.js';
import type { Examples, Fitted } from '../../../src/train/examples.js';
import { encodeForTraining } from '../../../src/train/trees/categories.js';
import { fitTrees } from '../../../src/train/trees/fit.js';
import { TREE_NAMES } from '../../../src/train/trees/settings.js';

/** The defaults draw few columns, which suits dozens of them and not these five. */
const QUICK = {
  seed: 1,
  loss: 'l1',
  constraints: false,
  rounds: 40,
  learningRate: 0.2,
  columnsPerTree: 0.8,
  columnsPerSplit: 0.8,
} as const;
/** By formation code, in no order that a threshold could follow. */
const SOFTNESS = [0.6, -0.6, 0.3, -0.3, 0.6, -0.6];

/** `summary` is a trend, noise and a formation; `applied` is WOB and noise. The targets are one horizon and expected. */
function drill(count: number, seed: number, wobEffect = (wob: number) => 0.5 * wob): Examples {
  const random = new Random(seed);
  const sometimes = (value: number) => (random.next() < 0.05 ? NaN : value);
  const rows = Array.from({ length: count }, () => {
    const [trend, wob, formation] = [random.normal(), random.between(-1, 1), random.below(SOFTNESS.length)];
    const ahead = 0.5 * trend + SOFTNESS[formation];
    return {
      wob,
      summary: [sometimes(trend), sometimes(random.normal()), sometimes(formation)],
      applied: [wob, sometimes(random.normal())],
      targets: [ahead + 0.1 * random.normal(), ahead + wobEffect(wob) + 0.1 * random.normal()],
    };
  });
  return {
    shape: { windowRows: 0, windowWidth: 0, summaryWidth: 3, appliedWidth: 2, horizons: 1, categorical: [2] },
    count,
    window: new Float32Array(),
    summary: new Float32Array(rows.flatMap((row) => row.summary)),
    applied: new Float32Array(rows.flatMap((row) => row.applied)),
    targets: new Float32Array(rows.flatMap((row) => row.targets)),
    weights: new Float32Array(2 * count).fill(1),
    mechanism: {
      scale: 'log',
      drivers: new Float32Array(rows.flatMap((row) => [Math.exp(row.targets[1]) / 2, Math.exp(random.normal()), NaN])),
      rising: [{ column: 0, step: 0.1 }],
      belowFounder: new Float32Array(rows.map((row) => (row.wob <= 0.5 ? 1 : 0))),
    },
  };
}

async function meanError(fitted: Fitted, examples: Examples) {
  const predictions = await fitted.predict(examples);
  return predictions.reduce((sum, value, i) => sum + Math.abs(value - examples.targets[i]), 0) / predictions.length;
}

async function expectOnnxToMatch(fitted: Fitted, examples: Examples) {
  const { count, shape } = examples;
  const runner = await openRunner([fitted.onnx]);
  const { ahead, expected } = await runner.run(0, {
    summary: { dims: [count, shape.summaryWidth], data: examples.summary },
    applied: { dims: [count, shape.appliedWidth], data: examples.applied },
  });
  await runner.close();
  expect(expected.dims).toEqual([count, 1]);
  expect(ahead?.dims).toEqual(shape.horizons > 0 ? [count, shape.horizons] : undefined);
  const served = Array.from(expected.data).flatMap((value, row) => [
    ...(ahead?.data.subarray(row * shape.horizons, (row + 1) * shape.horizons) ?? []),
    value,
  ]);
  const trained = await fitted.predict(examples);
  expect(Math.max(...served.map((value, i) => Math.abs(value - trained[i])))).toBeLessThan(1e-4);
}

/** Expected ROP for each example, with WOB set to one value. */
async function atWob(fitted: Fitted, examples: Examples, wob: number) {
  const applied = examples.applied.map((value, i) => (i % 2 === 0 ? wob : value));
  return (await fitted.predict({ ...examples, applied })).filter((_, i) => i % 2 === 1);
}

const training = drill(1500, 1);
const unseen = drill(300, 2);

describe.each(TREE_NAMES)('%s', (name) => {
  it.each(['l1', 'l2'] as const)('learns with an %s loss, and ONNX Runtime gives the same', async (loss) => {
    const fitted = await fitTrees(name, training, { ...QUICK, loss });
    // A constant is 0.58 out, and the best model that ignores the formation 0.5.
    expect(await meanError(fitted, unseen)).toBeLessThan(name === 'random-forest' ? 0.3 : 0.2);
    await expectOnnxToMatch(fitted, unseen);
    await expectOnnxToMatch(fitted, { ...unseen, summary: unseen.summary.map((_, i) => [NaN, Infinity, 99][i % 3]) });
    const [trend, noise, formation, wob, otherNoise] = fitted.importance ?? [];
    expect(trend + noise + formation + wob + otherNoise).toBeCloseTo(1);
    expect(Math.min(trend, formation, wob)).toBeGreaterThan(Math.max(noise, otherNoise));
  });

  it('with constraints, never lets ROP fall with WOB below the founder range, and does above it', async () => {
    const foundering = drill(1500, 3, (wob) => (wob < 0.5 ? 0.3 * Math.sin(6 * wob) : 2 - 4 * wob));
    const fallsBelowFounder = async (fitted: Fitted) => {
      const sweep = await Promise.all([-1, -0.7, -0.5, -0.3, 0, 0.2, 0.45].map((wob) => atWob(fitted, unseen, wob)));
      return sweep.slice(1).some((rops, step) => rops.some((rop, row) => rop < sweep[step][row]));
    };
    expect(await fallsBelowFounder(await fitTrees(name, foundering, QUICK))).toBe(true);
    const held = await fitTrees(name, foundering, { ...QUICK, constraints: true });
    expect(await fallsBelowFounder(held)).toBe(false);
    const [best, foundered] = [await atWob(held, unseen, 0.45), await atWob(held, unseen, 0.95)];
    expect(best.every((rop, row) => rop > foundered[row])).toBe(true);
  });

  it('fits K, and moves bounded weights toward the term that holds', async () => {
    const { report } = await fitTrees(name, training, { ...QUICK, constraints: true });
    const { mechanical, hydraulic, formation } = report.mechanism as Record<string, { k: number; weight: number }>;
    expect(mechanical.k).toBeCloseTo(2, 4);
    expect(formation).toBeNull();
    expect(mechanical.weight + hydraulic.weight).toBeCloseTo(1);
    expect(mechanical.weight).toBeGreaterThan(0.7);
    expect(hydraulic.weight).toBeGreaterThan(0.15);
  });

  it('gives the same file for the same seed', async () => {
    const [first, again, other] = await Promise.all(
      [1, 1, 2].map(async (seed) => Buffer.from((await fitTrees(name, unseen, { ...QUICK, rounds: 5, seed })).onnx)),
    );
    expect(first.equals(again)).toBe(true);
    expect(first.equals(other)).toBe(false);
  });
});

it('pulls expected ROP toward the mechanism, and leaves the horizons alone', async () => {
  const flat = drill(1500, 4, () => 0);
  const drivers = new Float32Array(3 * flat.count).map((_, i) => 3 + flat.applied[2 * Math.floor(i / 3)]);
  const examples: Examples = {
    ...flat,
    targets: flat.targets.map((_, i) => (i % 2 === 1 ? 3 : flat.targets[i])),
    mechanism: { scale: 'linear', drivers, rising: [], belowFounder: new Float32Array(flat.count) },
  };
  const options = { ...QUICK, loss: 'l2', mechanismWeight: 0.05 } as const;
  const held = await fitTrees('xgboost', examples, { ...options, l1: 0, constraints: true });
  const free = await fitTrees('xgboost', examples, { ...options, l1: 0 });
  const slope = async (fitted: Fitted) =>
    (await atWob(fitted, unseen, 0.5))[0] - (await atWob(fitted, unseen, -0.5))[0];
  expect(await slope(free)).toBe(0);
  // The minimum of (p - 3)^2 + 0.05 (p - K d)^2 has slope 0.05 K / 1.05, and K is 9 / (9 + 1/3).
  expect(await slope(held)).toBeCloseTo(0.046, 2);
  expect((await held.predict(unseen))[0]).toBe((await free.predict(unseen))[0]);
});

it('stops each target at its own best round', async () => {
  const misleading = { ...unseen, targets: unseen.targets.map((target, i) => (i % 2 === 0 ? -target : target)) };
  let rounds = 0;
  const fitted = await fitTrees('lightgbm', training, {
    ...QUICK,
    rounds: 5000,
    patience: 5,
    validation: misleading,
    onProgress: () => rounds++,
  });
  const [ahead, expected] = fitted.report.trees as number[];
  expect(ahead).toBeLessThan(3);
  expect(expected).toBeGreaterThan(20);
  expect([fitted.rounds, rounds]).toEqual([expected, expected + 5]);
  expect(fitted.report.validation_loss).toBeCloseTo(await meanError(fitted, misleading), 5);
});

it.each([
  ['no horizons', { horizons: 0 }],
  ['no applied parameters', { appliedWidth: 0 }],
  ['only applied parameters', { horizons: 0, summaryWidth: 0 }],
])('trains and serves with %s', async (_, change) => {
  const shape = { ...unseen.shape, categorical: [], ...change };
  const targets = shape.horizons > 0 ? unseen.targets : unseen.targets.filter((_, i) => i % 2 === 1);
  const examples = { ...unseen, shape, targets, weights: targets.map(() => 1) };
  await expectOnnxToMatch(await fitTrees('catboost', examples, QUICK), examples);
});

it.each(TREE_NAMES)('%s predicts zero for a target that is never known', async (name) => {
  const examples = { ...unseen, weights: unseen.weights.map((_, i) => i % 2) };
  const fitted = await fitTrees(name, examples, { ...QUICK, rounds: 3, validation: examples });
  expect((await fitted.predict(unseen))[0]).toBe(0);
  await expectOnnxToMatch(fitted, unseen);
});

it('passes over a target that is not a number', async () => {
  const spoilt = { ...training, targets: training.targets.with(0, NaN).with(1, Infinity) };
  const fitted = await fitTrees('catboost', spoilt, { ...QUICK, validation: spoilt });
  expect(await meanError(fitted, unseen)).toBeLessThan(0.2);
});

it("keeps a row's own target out of its category's statistic", () => {
  const inputs = { values: Float32Array.from(training.targets.keys()), width: 1 };
  const outcomes = { targets: training.targets, weights: training.weights };
  const { table, encodings } = encodeForTraining(inputs, [0], outcomes, 'statistics', new Random(1));
  expect(new Set(table.values)).toEqual(new Set([NaN, 0]));
  expect(new Set(encodings[0].statistics).size).toBeGreaterThan(1000);
});

it('names a setting that is out of range, and takes the default for one that is undefined', async () => {
  const refused = fitTrees('xgboost', unseen, { ...QUICK, maxBins: 300 });
  await expect(refused).rejects.toThrow(
    new InputError('xgboost: maxBins must be a whole number from 2 to 255, not 300'),
  );
  expect((await fitTrees('random-forest', unseen, { ...QUICK, rounds: undefined })).rounds).toBe(60);
});
