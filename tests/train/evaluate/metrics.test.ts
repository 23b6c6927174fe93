import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Errors, metricsOf } from '../../../src/train/evaluate/metrics.js';

test('the four figures follow their definitions', () => {
  const { mae, rmse, mape, r2 } = metricsOf([10, 20, 30, 40], [12, 18, 33, 40]);
  expect(mae).toBeCloseTo(7 / 4, 12);
  expect(rmse).toBeCloseTo(Math.sqrt(17 / 4), 12);
  expect(mape).toBeCloseTo(10, 12);
  expect(r2).toBeCloseTo(1 - 17 / 500, 12);
});

test('an actual value of zero is left out of MAPE, and constant values have no R2', () => {
  expect(metricsOf([0, 10], [1, 11]).mape).toBeCloseTo(10, 12);
  expect(metricsOf([7.1, 7.1, 7.1], [7, 8, 9]).r2).toBeNaN();
});

test('pooling parts gives the figures of the whole', () => {
  const rop = fc.integer({ min: 1, max: 200 });
  const parts = fc.array(fc.array(fc.tuple(rop, rop)), { minLength: 1 });
  const property = fc.property(parts, (some) => {
    const all = [...some, [[1, 2] as const, [9, 3] as const]];
    const pooled = new Errors();
    for (const part of all) {
      const errors = new Errors();
      for (const [actual, predicted] of part) errors.add(actual, predicted);
      pooled.addAll(errors);
    }
    const [actual, predicted] = [0, 1].map((side) => all.flat().map((pair) => pair[side]));
    const whole = Object.entries(metricsOf(actual, predicted));
    expect(pooled.metrics()).toEqual(
      Object.fromEntries(whole.map(([name, value]) => [name, expect.closeTo(value, 6)])),
    );
  });
  fc.assert(property);
});
