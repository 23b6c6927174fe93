import { expect, test } from 'vitest';
import { CHANNEL_UNITS, NUMERIC_CHANNELS } from '../../src/drilling/channels.js';
import { findUnit, fromCanonical, toCanonical, UNIT_SETS, unitInSet, unitsOf } from '../../src/drilling/units.js';

test.for([
  ['wob', 'k-lbs', 1, 4.448222],
  ['wob', '1000 lbf', 1, 4.448222],
  ['wob', 'KDN', 1, 10],
  ['wob', 'KN', 1, 1],
  ['hookload', 'kkgf', 1, 9.80665],
  ['torque', 'kft_lb', 1, 1.355818],
  ['torque', 'ft-lbs', 1000, 1.355818],
  ['torque', 'KN·m', 1, 1],
  ['spp', 'Mpa', 1, 1000],
  ['spp', 'psi', 1, 6.894757],
  ['flow_in', 'gal_per_min', 1, 3.785412],
  ['flow_in', 'liters/min', 1, 1],
  ['flow_in', 'L/M', 1, 1],
  ['flow_in', 'm³/min', 1, 1000],
  ['mud_density', 'ppg', 10, 1.198264],
  ['mud_density', 'lb/ft3', 100, 1.601846],
  ['rop', 'ft_per_hr', 100, 30.48],
  ['rop', 'min/m', 3, 20],
  ['rpm', 'rad/s', 1, 9.549297],
  ['hole_depth', 'F', 100, 30.48],
  ['hole_depth', '.1IN', 1000, 2.54],
  ['temp_in', 'F', 212, 100],
  ['temp_in', '℃', 50, 50],
  ['temp_in', 'K', 300, 26.85],
  ['bit_size', 'in', 8.5, 215.9],
] as const)('%s in %s', ([channel, label, value, canonical]) => {
  expect(toCanonical(value, findUnit(channel, label))).toBeCloseTo(canonical, 5);
});

test.for([
  ['wob', 't'],
  ['wob', 'ton'],
  ['wob', ''],
  ['torque', 'psi'],
  ['torque', 'AMPS'],
  ['temp_in', 'DEGREES'],
  ['rop', 'ft'],
] as const)('%s in "%s" is no unit', ([channel, label]) => {
  expect(findUnit(channel, label)).toBeUndefined();
});

test('every unit is found by its name, converts back, and every set has one for every channel', () => {
  for (const channel of NUMERIC_CHANNELS) {
    expect(unitsOf(channel)[0].name).toBe(CHANNEL_UNITS[channel]);
    for (const set of UNIT_SETS) expect(unitsOf(channel)).toContain(unitInSet(channel, set));
    for (const unit of unitsOf(channel)) {
      expect(findUnit(channel, unit.name)).toBe(unit);
      expect(fromCanonical(toCanonical(12.5, unit), unit)).toBeCloseTo(12.5, 9);
    }
  }
});
