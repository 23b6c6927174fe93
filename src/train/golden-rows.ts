import type { DepthRow } from '../drilling/depth-row.js';
import { channelsOf, type Recipe } from '../features/recipe.js';
import type { Well } from './well.js';

/** The first `count` rows of one run, from whichever well has so long a run. */
export function firstRunOf(wells: readonly Well[], count: number): DepthRow[] | undefined {
  for (const { rows } of wells) {
    const start = rows.findIndex((row, i) => rows[i + count - 1]?.run === row.run);
    if (start >= 0) return rows.slice(start, start + count);
  }
  return undefined;
}

/**
 * Sound rows would pass whether or not a rig cleans and imputes as training did. Where the recipe does, the last row
 * but two is given outliers, and the last but one a gap.
 */
export function withFaults(rows: readonly DepthRow[], recipe: Recipe): DepthRow[] {
  const { limits, imputation } = recipe;
  const faulty = rows.map((row) => ({ ...row, readings: { ...row.readings } }));
  const [wild, patchy] = faulty.slice(-3).map(({ readings }) => readings);
  const read = channelsOf(recipe).filter((channel) => wild[channel] !== undefined);
  for (const channel of read) {
    const { low, high } = limits?.[channel] ?? {};
    if (high !== undefined) wild[channel] = high + Math.abs(high) + 1;
    else if (low !== undefined) wild[channel] = low - 1;
  }
  const gap = read.find((channel) => imputation?.channels.includes(channel));
  if (gap) delete patchy[gap];
  return faulty;
}
