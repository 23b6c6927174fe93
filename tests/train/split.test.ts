import { expect, test } from 'vitest';
import { readWells } from '../../src/cli/wells.js';
import { Random } from '../../src/learn/random.js';
import { groupOverlapping } from '../../src/train/overlap.js';
import { holdOut } from '../../src/train/split.js';
import { needRealData } from '../support/machine.js';
import { simulatedRows } from '../support/model.js';
import { rowsOf, wanderingRows } from '../support/rows.js';

const names = (groups) => groups.map((group) => group.map(({ name }) => name));

test('two noisy logs that share part of a hole are one group, through a third too', () => {
  const random = new Random(1);
  const hole = wanderingRows(600, 1);
  const log = (name: string, from: number, to: number) => ({
    name,
    rows: hole.slice(from, to).map((row) => ({ ...row, rop: row.rop * (1 + 0.02 * random.normal()) })),
  });
  const wells = [log('top', 0, 250), { name: 'other', rows: wanderingRows(600, 2) }, log('deep', 350, 600)];
  expect(names(groupOverlapping(wells))).toEqual([['top'], ['other'], ['deep']]);
  expect(names(groupOverlapping([...wells, log('middle', 170, 430)]))).toEqual([['top', 'deep', 'middle'], ['other']]);
});

test('offset wells through the same rock, or at the same setpoint, are not the same hole', () => {
  const offsets = [1, 2, 3].map((seed) => ({
    name: `${seed}`,
    rows: simulatedRows({ seed, fieldSeed: 1, metres: 400 }),
  }));
  const held = [1, 2].map((step) => ({
    name: `held-${step}`,
    rows: rowsOf(200, (i) => 20 + 0.05 * Math.sin(step * i)),
  }));
  expect(groupOverlapping([...offsets, ...held])).toHaveLength(5);
});

test('of the real logs, USROP 1 and 6 share hole, as do well 0 and its time log', async (context) => {
  const files = ['usrop', 'volve/drilling_4s_b.csv'].map((path) => needRealData(context, path));
  const { wells } = await readWells(files, { map: ['Mud Density In g/cm3=ignore'] });
  expect(names(groupOverlapping(wells)).filter((group) => group.length > 1)).toEqual([
    ['well0_F-9A', 'drilling_4s_b'],
    ['well1_F-7', 'well6_F-9'],
  ]);
});

test('validation takes whole groups, about a fifth of the rows', () => {
  const well = (name: string) => ({ name, rows: rowsOf(100, () => 20) });
  const groups = [[well('a'), well('a copy')], ...[...'bcdefghi'].map((name) => [well(name)])];
  for (let seed = 0; seed < 20; seed++) {
    const [fit, validation] = names(Object.values(holdOut(groups, seed)));
    expect([fit.length, validation.length]).toEqual([8, 2]);
    expect(validation.includes('a')).toBe(validation.includes('a copy'));
  }
});

test('with one well, the deepest fifth is held out, and fitting sees none of it', () => {
  const { fit, validation } = holdOut([[{ name: 'only', rows: rowsOf(100, () => 20) }]], 1);
  expect(fit[0].rows.at(-1).depth).toBe(1080);
  expect(validation[0].warmToM).toBe(1080);
});
