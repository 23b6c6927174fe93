import { expect, test } from 'vitest';
import { Random } from '../../../src/learn/random.js';
import { evaluateModel } from '../../../src/train/evaluate/evaluate.js';
import { simulatedWells } from '../../support/model.js';

const wells = simulatedWells(2, 240);

test('where ROP is noise, trees that could memorise a copy of the blind well gain nothing', async () => {
  const random = new Random(1);
  const noisy = wells.map(({ name, rows }) => ({
    name,
    rows: rows.map((row) => ({ ...row, rop: random.between(10, 50), lastRop: 30 })),
  }));
  const trees = { rounds: 30, learningRate: 0.5, minLeafWeight: 1, l1: 0, l2: 0, maxDepth: 8 };
  const evaluation = await evaluateModel([...noisy, { ...noisy[0], name: 'copy' }], { model: 'xgboost', trees });
  expect(evaluation.folds.map(({ blind }) => blind)).toEqual([['well-0', 'copy'], ['well-1']]);
  expect(Math.max(...evaluation.overall.map(({ model }) => model.r2))).toBeLessThan(0.05);
});

test('the blocks of k-fold add up to the cases of the whole well, on ROP that was never cleaned', async () => {
  const spiked = wells.map(({ name, rows }) => ({
    name,
    rows: rows.map((row, i) => (i === 100 ? { ...row, rop: 400 } : row)),
  }));
  const whole = await evaluateModel(spiked, { model: 'bingham' }, { kind: 'leave-one-out' }, { adapt: false });
  const blocks = await evaluateModel(spiked, { model: 'bingham', outliers: 'both' }, { kind: 'k-fold', k: 3 });
  const baseline = ({ overall }: typeof whole) =>
    overall.map(({ cases, persistence }) => [cases, persistence.rmse.toFixed(6)]);
  expect(baseline(blocks)).toEqual(baseline(whole));
});
