import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../../src/learn/random.js';
import { kendall, pearson, spearman } from '../../../src/train/statistics/correlation.js';
import { distanceCorrelation } from '../../../src/train/statistics/distance-correlation.js';
import { mic } from '../../../src/train/statistics/mic.js';
import { selectByPearson, sigmaBounds } from '../../../src/train/statistics/screening.js';

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const mean = (values: number[]) => sum(values) / values.length;
const dot = (x: number[], y: number[]) => sum(x.map((value, i) => value * y[i]));
const cosine = (x: number[], y: number[]) => dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y));
const centred = (x: number[]) => x.map((value) => value - mean(x));
const ranks = (x: number[]) => x.map((value) => sum(x.map((other) => Math.sign(value - other))));
const signs = (x: number[]) => x.flatMap((value) => x.map((other) => Math.sign(value - other)));
function doublyCentred(x: number[]) {
  const means = x.map((value) => mean(x.map((other) => Math.abs(value - other))));
  return x.flatMap((value, i) => x.map((other, j) => Math.abs(value - other) - means[i] - means[j] + mean(means)));
}

it.each([
  ['Pearson', pearson, centred],
  ['Spearman', spearman, ranks],
  ['Kendall', kendall, signs],
  ['distance correlation', (x: number[], y: number[]) => distanceCorrelation(x, y) ** 2, doublyCentred],
])('%s is as defined, with ties, gaps and a large offset', (_, measure, transform) => {
  const cell = fc.oneof({ weight: 8, arbitrary: fc.integer({ min: -4, max: 4 }) }, fc.constantFrom(NaN, Infinity, -0));
  fc.assert(
    fc.property(fc.array(fc.tuple(cell, cell), { maxLength: 30, size: 'max' }), (pairs) => {
      const [x, y] = [0, 1].map((i) => pairs.filter((pair) => pair.every(Number.isFinite)).map((pair) => pair[i]));
      const defined = cosine(transform(x), transform(y));
      const found = measure(
        pairs.map((pair) => pair[0] + 1e6),
        pairs.map((pair) => pair[1]),
      );
      if (Number.isNaN(defined)) expect(found).toBeNaN();
      else expect(found).toBeCloseTo(defined, 7);
    }),
  );
});

describe('MIC', () => {
  const random = new Random(1);
  const x = Array.from({ length: 1000 }, (_, i) => i / 999);

  it.each([
    ['a line', (v: number) => 2 * v],
    ['a parabola', (v: number) => 4 * (v - 0.5) ** 2],
    ['an exponential', (v: number) => 10 ** (10 * v)],
    ['a fast sine', (v: number) => Math.sin(10 * Math.PI * v) + v],
  ])('is 1 for %s', (_, relation) => expect(mic(x, x.map(relation))).toBeCloseTo(1, 3));

  it('is near 0.68 for a circle, and small for independent noise', () => {
    const [across, up] = [Math.cos, Math.sin].map((wave) => x.map((v) => wave(2 * Math.PI * v + 0.1)));
    expect(mic(across, up)).toBeGreaterThan(0.63);
    expect(mic(across, up)).toBeLessThan(0.72);
    expect(
      mic(
        x,
        x.map(() => random.next()),
      ),
    ).toBeLessThan(0.16);
  });

  it('falls with noise, and depends on neither the order of its arguments nor a monotone change of one', () => {
    const [slightly, very] = [0.1, 0.5].map((noise) => x.map((v) => v + noise * random.normal()));
    expect(mic(x, slightly)).toBeGreaterThan(mic(x, very) + 0.2);
    expect(mic(very.map(Math.exp), x)).toBe(mic(x, very));
  });

  it('is the entropy of a lopsided switch that follows the other series, whatever the gaps', () => {
    const on = x.map((_, i) => (i < 250 ? 1 : 0));
    expect(mic([...x, NaN, 3], [...on, 1, NaN])).toBeCloseTo(-0.25 * Math.log2(0.25) - 0.75 * Math.log2(0.75), 9);
    expect(
      mic(
        x,
        x.map(() => 1),
      ),
    ).toBe(0);
    expect(mic([1, NaN], [1, 2])).toBeNaN();
  });

  it('equals a search of every grid that splits one axis into equal rows', () => {
    const entropy = (labels: unknown[]) =>
      -mean(labels.map((label) => Math.log(labels.filter((other) => other === label).length / labels.length)));
    const all = [...Array(12).keys()];
    fc.assert(
      fc.property(fc.shuffledSubarray(all, { minLength: 12 }), (y) => {
        const scores = [
          [all, y],
          [y, all],
        ].flatMap(([across, up]) =>
          [2, 3].flatMap((rows) =>
            all.flatMap((first) =>
              (rows === 2 ? all : [first]).map((second) => {
                const column = across.map((v) => Number(v < first) + Number(v < second));
                const row = up.map((v) => Math.floor((v * rows) / 12));
                return (entropy(column) + entropy(row) - entropy(row.map((r, i) => `${r} ${column[i]}`))) / Math.LN2;
              }),
            ),
          ),
        );
        expect(mic(all, y, { alpha: 1, maxCells: 6 })).toBeCloseTo(Math.max(...scores), 9);
      }),
      { numRuns: 10 },
    );
  });
});

it('bounds a series at three deviations', () => {
  expect(sigmaBounds([2, 4, 4, NaN, 4, 5, 5, 7, 9])).toEqual({ low: expect.closeTo(-1), high: expect.closeTo(11) });
});

it('drops the weaker of two twins, and then whatever is unrelated to the target', () => {
  const random = new Random(2);
  const [wob, rpm, noise] = [0, 1, 2].map(() => Array.from({ length: 2000 }, () => random.normal()));
  const hookload = wob.map((value) => 0.3 * random.normal() - value);
  const rop = wob.map((value, i) => value + rpm[i]);
  expect(selectByPearson([hookload, noise, rpm, wob, wob.map(() => 1)], rop)).toEqual({
    kept: [2, 3],
    redundant: [{ column: 0, repeats: 3, correlation: expect.closeTo(-0.96, 1) }],
    weak: [1, 4],
  });
});
