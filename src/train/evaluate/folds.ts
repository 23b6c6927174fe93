import { InputError } from '../../errors.js';
import { HORIZONS_M } from '../../features/horizons.js';
import { Random } from '../../learn/random.js';
import { groupsNamed, type Split, splitByName } from '../split.js';
import type { Well } from '../well.js';

/** How wells are divided into those that teach a model and those that judge it. */
export type Scheme =
  | { kind: 'leave-one-out' }
  /** Every choice of `p` wells or, where there are more than `maxFolds`, that many drawn at random. */
  | { kind: 'leave-p-out'; p: number; maxFolds?: number }
  /** Each fold holds out one of `k` blocks of depth in every well. */
  | { kind: 'k-fold'; k: number }
  /** The wells that are not named are trained on. */
  | { kind: 'named'; blind: string[]; validation?: string[] };

export interface BlindWell extends Well {
  /** Forecasts made below this depth are not scored. The rows there only give the outcomes of those above. */
  scoreToM?: number;
}

export interface Fold {
  /** All that training may see. */
  training: Well[];
  /** Where the validation wells among them are named. */
  split?: Split;
  blind: BlindWell[];
}

export const DEFAULT_MAX_FOLDS = 20;
/** Training sees nothing this near a held-out block, so no metre is an outcome on both sides. */
const PURGE_M = Math.max(...HORIZONS_M);

/** `groups` are those of `groupOverlapping`. The logs of one group are always on the same side. */
export function foldsOf(groups: readonly Well[][], scheme: Scheme, seed: number): Fold[] {
  switch (scheme.kind) {
    case 'leave-one-out':
      return leaveOut(groups, 1, Infinity, seed);
    case 'leave-p-out':
      return leaveOut(groups, scheme.p, scheme.maxFolds ?? DEFAULT_MAX_FOLDS, seed);
    case 'k-fold':
      return purgedBlocks(groups, scheme.k);
    case 'named':
      return [named(groups, scheme.blind, scheme.validation ?? [])];
  }
}

function leaveOut(groups: readonly Well[][], p: number, maxFolds: number, seed: number): Fold[] {
  if (groups.length <= p) {
    throw new InputError(
      `leaving ${p} out needs ${p + 1} wells or more, and there ${groups.length === 1 ? 'is 1' : `are ${groups.length}`} ` +
        '(logs that share hole count as one). --k-fold holds out blocks of depth instead.',
    );
  }
  return choices(groups.length, p, maxFolds, new Random(seed)).map((held) => ({
    training: groups.filter((_, i) => !held.includes(i)).flat(),
    blind: held.flatMap((i) => groups[i]),
  }));
}

function* combinations(count: number, size: number, from = 0): Generator<number[]> {
  if (size === 0) yield [];
  for (let first = from; size > 0 && first <= count - size; first++) {
    for (const rest of combinations(count, size - 1, first + 1)) yield [first, ...rest];
  }
}

function choices(count: number, size: number, most: number, random: Random): number[][] {
  let possible = 1;
  for (let i = 1; i <= size; i++) possible = (possible * (count - size + i)) / i;
  if (possible <= most) return [...combinations(count, size)];
  const drawn = new Map<string, number[]>();
  const indices = [...Array(count).keys()];
  while (drawn.size < most) {
    const choice = random.shuffle(indices).slice(0, size);
    drawn.set(choice.sort((a, b) => a - b).join(), choice);
  }
  return [...drawn.values()];
}

function purgedBlocks(groups: readonly Well[][], k: number): Fold[] {
  const cuts = groups.map((group) => {
    const depths = Float64Array.from(group.flatMap(({ rows }) => rows.map(({ depth }) => depth))).sort();
    return Array.from({ length: k + 1 }, (_, i) => depths[Math.ceil((i * depths.length) / k) - 1] ?? -Infinity);
  });
  return Array.from({ length: k }, (_, block) => {
    const stretches = groups.flatMap((group, i) =>
      group.map((well) => ({ well, top: cuts[i][block], bottom: cuts[i][block + 1] })),
    );
    return {
      training: stretches.map(({ well, top, bottom }) => without(well, top, bottom)).filter(({ rows }) => rows.length),
      blind: stretches.map(({ well, top, bottom }) => ({ ...well, warmToM: top, scoreToM: bottom })),
    };
  });
}

/** The hole below the block becomes runs of its own, so that no window or running mean spans the block. */
function without(well: Well, top: number, bottom: number): Well {
  const runs = well.rows.at(-1)?.run ?? 0;
  const above = well.rows.filter(({ depth }) => depth <= top - PURGE_M);
  const below = well.rows.filter(({ depth }) => depth > bottom + PURGE_M);
  return { ...well, rows: [...above, ...below.map((row) => ({ ...row, run: row.run + runs }))] };
}

function named(groups: readonly Well[][], blindNames: string[], validationNames: string[]): Fold {
  const blind = groupsNamed(groups, blindNames);
  const both = groupsNamed(groups, validationNames).find((group) => blind.includes(group));
  if (both) {
    const names = both.map(({ name }) => name).join(' and ');
    throw new InputError(
      `${names}${both.length > 1 ? ', which share hole,' : ''} cannot be both blind and validation.`,
    );
  }
  const rest = groups.filter((group) => !blind.includes(group));
  if (rest.length === 0)
    throw new InputError('every well is blind, or shares hole with one: none is left to train on.');
  const split = validationNames.length > 0 ? splitByName(rest, validationNames) : undefined;
  return { training: rest.flat(), split, blind: blind.flat() };
}
