import type { DepthRow } from '../drilling/depth-row.js';
import { logParameter, type Parameter } from '../features/history.js';
import type { Recipe } from '../features/recipe.js';
import { quantileOfSorted } from '../features/trail.js';
import type { Mechanism } from './examples.js';
import { moments } from './statistics/series.js';

export const DRIVER_COUNT = 3;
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

/** The drivers as the mechanism paper prints them: WOB x RPM, SPP x flow and 1 / ECD. NaN where a channel is absent. */
export function absoluteDrivers({ readings }: Pick<DepthRow, 'readings'>): number[] {
  const product = (first = Number.NaN, second = Number.NaN): number => Math.max(0, first) * Math.max(0, second);
  const { wob, rpm, spp, flow_in, ecd, mud_density } = readings;
  return [product(wob, rpm), product(spp, flow_in), 1 / (ecd || mud_density || Number.NaN)];
}

/** In place. Each K then starts near 1, whatever its units. */
export function divideByMeans(drivers: Float32Array): void {
  for (let term = 0; term < DRIVER_COUNT; term++) {
    const { mean } = moments(drivers.filter((_, at) => at % DRIVER_COUNT === term));
    for (let at = term; at < drivers.length; at += DRIVER_COUNT) drivers[at] /= mean;
  }
}

/** The WOB below which ROP is held to rise with it. NaN for a well with no WOB. */
export function founderWob(rows: readonly DepthRow[]): number {
  return quantileOfSorted(
    Float64Array.from(rows.flatMap(({ readings }) => readings.wob ?? [])).sort(),
    FOUNDER_QUANTILE,
  );
}

export function risingColumns({ applied }: Recipe): Mechanism['rising'] {
  return applied.flatMap(({ name, centre, scale, missing = 0 }, column) => {
    if (!/^(wob|rpm)\./.test(name)) return [];
    // The other columns are logs, in which a share is the same step anywhere.
    const size = name.endsWith('.value') ? centre + missing * scale : 1;
    return size > 0 ? [{ column, step: (RISING_STEP * size) / scale }] : [];
  });
}
