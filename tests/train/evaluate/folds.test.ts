import { expect, test } from 'vitest';
import { foldsOf, type Scheme } from '../../../src/train/evaluate/folds.js';
import { groupOverlapping } from '../../../src/train/overlap.js';
import type { Well } from '../../../src/train/well.js';
import { simulatedWells } from '../../support/model.js';

const wells = simulatedWells(4, 300);
const copy = { name: 'copy', rows: wells[0].rows.slice(100) };
const groups = groupOverlapping([...wells, copy]);
const names = (some: Well[]) => some.map(({ name }) => name);

test.for<Scheme>([
  { kind: 'leave-one-out' },
  { kind: 'leave-p-out', p: 2 },
  { kind: 'leave-p-out', p: 2, maxFolds: 3 },
  { kind: 'named', blind: ['copy'], validation: ['well-1'] },
])('%j keeps a well and its partial copy on one side', (scheme) => {
  for (const { training, blind } of foldsOf(groups, scheme, 1)) {
    expect([...names(training), ...names(blind)].sort()).toEqual(['copy', ...names(wells)]);
    expect(names(blind).includes('copy')).toBe(names(blind).includes('well-0'));
  }
});

test('leave-P-out takes every choice, or a seeded sample of different ones', () => {
  const held = (maxFolds: number) =>
    foldsOf(groups, { kind: 'leave-p-out', p: 2, maxFolds }, 1).map(({ blind }) => names(blind).join());
  expect(new Set(held(20)).size).toBe(6);
  expect(new Set(held(5)).size).toBe(5);
  expect(held(5)).toEqual(held(5));
});

test('k-fold scores each metre once, and training has nothing within 30 m of it, in any log of that hole', () => {
  const scored: number[] = [];
  for (const { training, blind } of foldsOf(groups, { kind: 'k-fold', k: 4 }, 1)) {
    const { rows, warmToM = 0, scoreToM = 0 } = blind[0];
    const depths = rows.map(({ depth }) => depth).filter((depth) => depth > warmToM && depth <= scoreToM);
    scored.push(...depths);
    for (const well of training.filter(({ name }) => name === 'well-0' || name === 'copy')) {
      const gaps = well.rows.flatMap(({ depth }) => depths.map((held) => Math.abs(held - depth)));
      expect(Math.min(...gaps)).toBeGreaterThan(30);
      const runsAbove = well.rows.filter(({ depth }) => depth < depths[0]).map(({ run }) => run);
      expect(well.rows.filter(({ depth, run }) => depth > depths[0] && runsAbove.includes(run))).toEqual([]);
    }
  }
  expect(scored).toEqual(wells[0].rows.map(({ depth }) => depth));
});

test('a well may be named by its file, in any case', () => {
  const [{ split, blind }] = foldsOf(groups, { kind: 'named', blind: ['logs/WELL-2.csv.gz'], validation: ['copy'] }, 1);
  expect([blind, split?.validation ?? [], split?.fit ?? []].map(names)).toEqual([
    ['well-2'],
    ['well-0', 'copy'],
    ['well-1', 'well-3'],
  ]);
});

test.for<[Scheme, RegExp]>([
  [{ kind: 'named', blind: ['nine'] }, /no well is named "nine". Choose from: well-0/],
  [{ kind: 'named', blind: ['copy'], validation: ['well-0'] }, /share hole, cannot be both/],
  [{ kind: 'named', blind: names(wells) }, /none is left to train on/],
  [{ kind: 'named', blind: ['well-0'], validation: ['well-1', 'well-2', 'well-3'] }, /no well to train on/],
  [{ kind: 'leave-p-out', p: 4 }, /needs 5 wells or more, and there are 4/],
])('%j is refused', ([scheme, message]) => {
  expect(() => foldsOf(groups, scheme, 1)).toThrow(message);
});
