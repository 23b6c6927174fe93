import fc from 'fast-check';
import { Matrix, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import { savitzkyGolayWeights, TrailingSavitzkyGolay } from '../../src/features/savitzky-golay.js';

function leastSquares(points: number[], order: number) {
  const span = Math.max(1, points.length - 1);
  const powers = points.map((_, i) => Array.from({ length: order + 1 }, (_, p) => (i / span - 1) ** p));
  const [value, slope = 0] = solve(new Matrix(powers), Matrix.columnVector(points)).to1DArray();
  return { value, slope: slope / span };
}

test('the value and slope equal a direct least-squares fit of the newest points', () => {
  const series = fc.array(fc.integer({ min: -1000, max: 1000 }), { minLength: 2, maxLength: 80, size: 'max' });
  fc.assert(
    fc.property(series, fc.nat(5), fc.integer({ min: 6, max: 60 }), (points, order, width) => {
      const smoother = new TrailingSavitzkyGolay({ order, width });
      const direct = leastSquares(points.slice(-width), Math.min(order, points.length - 1));
      expect(smoother.value(points)).toBeCloseTo(direct.value, 6);
      expect(smoother.slope(points)).toBeCloseTo(direct.slope, 5);
    }),
  );
});

test('the centred five-point quadratic has its textbook weights', () => {
  const { value } = savitzkyGolayWeights({ order: 2, width: 5 }, 2);
  expect([...value].map((weight) => Math.round(35 * weight))).toEqual([-3, 12, 17, 12, -3]);
});

test('a high order keeps its digits', () => {
  const points = Array.from({ length: 201 }, (_, i) => Math.sin(i / 40));
  const smoother = new TrailingSavitzkyGolay({ order: 25, width: 201 });
  expect(smoother.value(points)).toBeCloseTo(Math.sin(5), 9);
  expect(smoother.slope(points)).toBeCloseTo(Math.cos(5) / 40, 8);
});
