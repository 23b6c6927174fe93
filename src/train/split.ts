import { basename } from 'node:path';
import { InputError } from '../errors.js';
import { Random } from '../learn/random.js';
import { rowCount, type Well } from './well.js';

const HELD_OUT_SHARE = 0.2;

export interface Split {
  fit: Well[];
  validation: Well[];
}

/** Fitting sees nothing below the cut, even as a target. */
function splitByDepth(wells: Well[]): Split {
  const depths = Float64Array.from(wells.flatMap(({ rows }) => rows.map(({ depth }) => depth))).sort();
  const cut = depths[Math.floor((1 - HELD_OUT_SHARE) * (depths.length - 1))];
  return {
    fit: wells.map((well) => ({ ...well, rows: well.rows.filter(({ depth }) => depth <= cut) })),
    validation: wells.map((well) => ({ ...well, warmToM: cut })),
  };
}

/**
 * Holds out whole groups of overlapping wells, as near a fifth of the rows as they allow. With a single group, it
 * holds out the deepest fifth.
 */
export function holdOut(groups: readonly Well[][], seed: number): Split {
  if (groups.length === 1) return splitByDepth(groups[0]);
  const wanted = HELD_OUT_SHARE * rowCount(groups.flat());
  const miss = (held: Well[][]): number => Math.abs(rowCount(held.flat()) - wanted);
  const shuffled = new Random(seed).shuffle([...groups]);
  let held: Well[][] = [];
  for (const group of shuffled) if (miss([...held, group]) < miss(held)) held = [...held, group];
  if (held.length === 0) held = [shuffled.reduce((best, group) => (miss([group]) < miss([best]) ? group : best))];
  return { fit: groups.filter((group) => !held.includes(group)).flat(), validation: held.flat() };
}

/** The groups that hold the named wells. A well answers to its name or its file's, in any letter case. */
export function groupsNamed(groups: readonly Well[][], names: readonly string[]): Well[][] {
  const wells = groups.flat();
  const stem = (name: string): string =>
    basename(name)
      .toLowerCase()
      .replace(/(\.[a-z]\w{1,5})+$/, '');
  const named = names.map((wanted) => {
    const exact = wells.filter(({ name }) => name === wanted);
    const found = exact.length > 0 ? exact : wells.filter(({ name }) => stem(name) === stem(wanted));
    if (found.length === 1) return found[0];
    const [fault, among] = found.length === 0 ? ['no well is', wells] : ['several wells are', found];
    throw new InputError(`${fault} named "${wanted}". Choose from: ${among.map(({ name }) => name).join(', ')}.`);
  });
  return groups.filter((group) => group.some((well) => named.includes(well)));
}

/** Holds out the named wells, and any log that shares hole with one. */
export function splitByName(groups: readonly Well[][], names: readonly string[]): Split {
  const held = groupsNamed(groups, names);
  const fit = groups.filter((group) => !held.includes(group)).flat();
  if (fit.length === 0) throw new InputError('the validation wells leave no well to train on.');
  return { fit, validation: held.flat() };
}
