import { expect, it } from 'vitest';
import { InputError } from '../../../src/errors.js';
import { applyPca, pcaSchema } from '../../../src/features/pca.js';
import { Random } from '../../../src/learn/random.js';
import { pearson } from '../../../src/train/statistics/correlation.js';
import { fitPca } from '../../../src/train/statistics/pca.js';
import { moments } from '../../../src/train/statistics/series.js';

const close = (values: number[]) => values.map((value) => expect.closeTo(value, 9));

it('finds the axes of a tilted cross', () => {
  const { pca, explained } = fitPca(
    [
      [16, 4, 6, 14],
      [8, -8, 3, -3],
    ],
    { standardise: false },
  );
  expect(explained).toEqual(close([0.8, 0.2]));
  expect(pca.components).toEqual([close([0.6, 0.8]), close([0.8, -0.6])]);
  expect(applyPca(pca, [16, 8])).toEqual(close([10, 0]));
  expect(applyPca(pca, [NaN, 10])).toEqual(close([8, -6]));
});

it('keeps the fewest uncorrelated components that explain the share, through JSON and whatever the units', () => {
  const random = new Random(1);
  const [a, b] = [0, 1].map(() => Array.from({ length: 500 }, () => random.normal()));
  const columns = [a, a.map((v, i) => 1e4 * (v + b[i])), b.map((v) => v + 0.01 * random.normal()), a.map(() => NaN)];
  const fitted = fitPca(columns);
  const pca = pcaSchema.parse(JSON.parse(JSON.stringify(fitted.pca)));
  expect(pca.components).toHaveLength(2);
  const scores = a.map((_, row) =>
    applyPca(
      pca,
      columns.map((column) => column[row]),
    ),
  );
  const [first, second] = [0, 1].map((i) => scores.map((score) => score[i]));
  expect(pearson(first, second)).toBeCloseTo(0, 9);
  expect(moments(first).deviation ** 2 / 3).toBeCloseTo(fitted.explained[0], 9);
  expect(fitPca(columns, { keep: 3 }).pca.components).toHaveLength(3);
});

it('refuses what has no components', () => {
  expect(() => fitPca([[1, 1, NaN]])).toThrow(InputError);
  expect(() => fitPca([[1, 2]], { keep: 1.5 })).toThrow(/not 1.5/);
  expect(pcaSchema.safeParse({ centre: [0], scale: [1], components: [[1, 0]] }).success).toBe(false);
});
