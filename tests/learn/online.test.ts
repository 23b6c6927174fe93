import { expect, test } from 'vitest';
import { conformalBounds, learnConformal, seededConformal } from '../../src/learn/conformal.js';
import { expertWeights, recordError } from '../../src/learn/expert-weights.js';
import { emptyOnlineLinear, learnLinear } from '../../src/learn/online-linear.js';
import { Random } from '../../src/learn/random.js';

test('the online linear model finds its coefficients through outliers, and follows a change', () => {
  const random = new Random(1);
  const model = emptyOnlineLinear(2);
  for (const truth of [0.7, -0.4]) {
    for (let i = 0; i < 3000; i++) {
      const x = Float32Array.of(random.normal(), random.normal());
      const noise = i % 10 === 0 ? 20 : 0.05 * random.normal();
      learnLinear(model, x, truth * x[0] + noise, { ridge: 10, memory: 0.995, leastResidual: 0.05 });
    }
    expect([...model.coefficients]).toEqual([expect.closeTo(truth, 1), expect.closeTo(0, 1)]);
  }
});

test('conformal bounds miss a tenth of skewed, drifting scores on each side, in bounded memory', () => {
  const random = new Random(2);
  const conformal = seededConformal(1);
  const misses = [0, 0];
  for (let i = 0; i < 5000; i++) {
    const score = (Math.exp(random.normal()) - 1) * (2 + Math.sin(i / 400));
    const bounds = conformalBounds(conformal);
    misses[0] += Number(score < bounds[0]) / 5000;
    misses[1] += Number(score > bounds[1]) / 5000;
    learnConformal(conformal, score, bounds, 0.03);
  }
  for (const share of misses) expect(Math.abs(share - 0.1)).toBeLessThan(0.01);
  expect(conformal.sorted).toEqual(conformal.scores.toSorted((a, b) => a - b));
  expect(conformal.scores).toHaveLength(300);
});

test('experts start at their priors, and a losing one loses its weight', () => {
  const settings = { memory: 0.99, sharpness: 15, trustCases: 30 };
  const experts = [
    { name: 'good', prior: 1 },
    { name: 'bad', prior: 3 },
  ];
  const records = {};
  expect(expertWeights(records, experts, settings)).toEqual([expect.closeTo(0.25), expect.closeTo(0.75)]);
  for (let i = 0; i < 50; i++) {
    recordError(records, 'good', 0.9, 1, settings);
    recordError(records, 'bad', 2, 1, settings);
  }
  expect(expertWeights(records, experts, settings)[1]).toBeLessThan(0.001);
});
