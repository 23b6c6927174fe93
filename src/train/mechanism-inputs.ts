import type { DepthRow } from '../drilling/depth-row.js';
import { logParameter, type Parameter } from '../features/history.js';
import type { Recipe } from '../features/recipe.js';
import { quantileOfSorted } from '../features/trail.js';
import type { Mechanism } from './examples.js';

/** A driver is held within this factor of its value in the row before; more than that is a sensor, not physics. */
const MOST_CHANGE = 3;
/** The trial step of the monotonicity penalty: 10% more WOB or RPM. */
const RISING_STEP = 0.1;
/** Drillers seldom stay past the founder point, so a well's heaviest weights are where it may lie. */
const FOUNDER_QUANTILE = 0.85;

/** The three mechanism terms' drivers in `next`, each over its value in `row`. NaN where a channel is absent. */
export function driversOf(row: DepthRow, next: DepthRow): number[] {
  const change = (parameter: Parameter): number => logParameter(next, parameter) - logParameter(row, parameter);
  const ratio = (channel: 'ecd' | 'mud_density'): number =>
    (row.readings[channel] ?? Number.NaN) / (next.readings[channel] ?? Number.NaN);
  return [
    Math.exp(change('wob') + change('rpm')),
    Math.exp(change('spp') + change('flow_in')),
    ratio('ecd') || ratio('mud_density'),
  ].map((driver) => Math.max(1 / MOST_CHANGE, Math.min(MOST_CHANGE, driver)));
}

/** The WOB below which ROP is held to rise with it. NaN for a well with no WOB. */
export function founderWob(rows: readonly DepthRow[]): number {
  return quantileOfSorted(
    Float64Array.from(rows.flatMap(({ readings }) => readings.wob ?? [])).sort(),
    FOUNDER_QUANTILE,
  );
}

export function risingColumns({ applied }: Recipe): Mechanism['rising'] {
  return applied.flatMap(({ name, scale }, column) =>
    name === 'wob.change' || name === 'rpm.change' ? [{ column, step: RISING_STEP / scale }] : [],
  );
}
