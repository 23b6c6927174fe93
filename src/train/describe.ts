import type { NumericChannel } from '../drilling/channels.js';
import type { DepthRow } from '../drilling/depth-row.js';
import { channelsOf, type Recipe } from '../features/recipe.js';
import { quantileOfSorted } from '../features/trail.js';
import type { Manifest } from '../infer/manifest.js';
import { depthRange, type Well } from './well.js';

/** A channel's trained range leaves out this share of the rows at each end, where the bad readings are. */
const RANGE_TAIL = 0.001;
/** What a driller sets. A model that learnt from them is a different model without them. */
const CONTROLS: readonly NumericChannel[] = ['wob', 'rpm'];

function valuesOf(rows: readonly DepthRow[], channel: NumericChannel): number[] {
  return rows.flatMap((row) => (channel === 'rop' ? row.rop : (row.readings[channel] ?? [])));
}

/** What a manifest says of the wells and channels that a model learnt from. */
export function describeWells(
  wells: readonly Well[],
  recipe: Recipe,
): Pick<Manifest, 'wells' | 'channels' | 'required_channels'> {
  const rows = wells.flatMap((well) => well.rows);
  const ranges = channelsOf(recipe).flatMap((channel) => {
    const sorted = Float64Array.from(valuesOf(rows, channel)).sort();
    const [low, high] = [RANGE_TAIL, 1 - RANGE_TAIL].map((share) => quantileOfSorted(sorted, share));
    return sorted.length === 0 ? [] : [[channel, { low, high }] as const];
  });
  const channels = Object.fromEntries(ranges);
  return {
    wells: wells.map((well) => {
      const [top_m, bottom_m] = depthRange(well);
      return { name: well.name, rows: well.rows.length, top_m, bottom_m };
    }),
    channels,
    required_channels: CONTROLS.filter(
      (channel) => channel in channels && wells.every((well) => valuesOf(well.rows, channel).length > 0),
    ),
  };
}

/** The first `count` rows of one run, from whichever well has so long a run. */
export function firstRunOf(wells: readonly Well[], count: number): DepthRow[] | undefined {
  for (const { rows } of wells) {
    const start = rows.findIndex((row, i) => rows[i + count - 1]?.run === row.run);
    if (start >= 0) return rows.slice(start, start + count);
  }
  return undefined;
}
