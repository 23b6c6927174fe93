import { expect, test } from 'vitest';
import { surfaceMseKpa } from '../../src/drilling/mse.js';

const readings = { wob: 25 * 4.448222, rpm: 120, torque: 8 * 1.355818, bit_size: 8.5 * 25.4 };

test('25 klbf, 120 rpm and 8 kft.lbf at 100 ft/h with an 8.5 in bit is 64,219 psi', () => {
  expect(Number(surfaceMseKpa(readings, 30.48)) / 6.894757).toBeCloseTo(64_219, -1);
});

test('there is no MSE without torque, bit size or progress', () => {
  expect(surfaceMseKpa({ ...readings, torque: undefined }, 30)).toBeNull();
  expect(surfaceMseKpa({ ...readings, bit_size: undefined }, 30)).toBeNull();
  expect(surfaceMseKpa(readings, 0)).toBeNull();
});
