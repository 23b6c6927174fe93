import { EXPECTED, HORIZONS_M, ropAhead } from '../../features/horizons.js';
import { Adaptation, type Answers } from '../../infer/adaptation.js';
import { BUILT_IN_MODEL } from '../../infer/forecast.js';
import { combinedRop, type MemberOutline, Members } from '../../infer/members.js';
import type { ModelRunner } from '../../infer/runner.js';
import type { BlindWell } from './folds.js';
import { Errors } from './metrics.js';

/**
 * `model` is the trained model alone, and `adapted` is what the rig would publish with it. `built_in` is what the rig
 * would publish with no model. `persistence` is the last ROP reading above the stretch, and `row_before` the ROP of
 * that whole row.
 */
export const FORECASTERS = ['model', 'adapted', 'built_in', 'persistence', 'row_before'] as const;
export type ForecasterName = (typeof FORECASTERS)[number];

/** For one target. Every forecaster is judged on the same cases. */
export type Tally = Record<ForecasterName, Errors>;

export function emptyTallies(): Tally[] {
  const empty = (): Tally => Object.fromEntries(FORECASTERS.map((name) => [name, new Errors()])) as Tally;
  return [...HORIZONS_M.map(empty), empty()];
}

export interface RunningModel {
  members: readonly MemberOutline[];
  runner: ModelRunner;
}

const ropOf = ({ ahead, expected }: Answers, target: number): number =>
  (target === EXPECTED ? expected : ahead[target])?.rop ?? Number.NaN;

/**
 * Drills a well again, and tallies each target's errors on ROP as it was logged, wherever the model took part.
 * Without `adapt`, `adapted` and `built_in` stay empty.
 */
export async function replay({ members, runner }: RunningModel, well: BlindWell, adapt: boolean): Promise<Tally[]> {
  const { rows, warmToM = -Infinity, scoreToM = Infinity } = well;
  const feed = new Members(members, runner);
  const rigs = adapt ? { withModel: new Adaptation(true), without: new Adaptation(true) } : undefined;
  const tallies = emptyTallies();
  for (const [i, row] of rows.entries()) {
    if (row.depth > scoreToM) continue;
    if (row.depth <= warmToM) feed.warm(row);
    const forecasts = row.depth > warmToM ? await feed.push(row) : null;
    const adapted = rigs?.withModel.push(row, 'model', forecasts);
    const builtIn = rigs?.without.push(row, BUILT_IN_MODEL, null);
    if (!forecasts) continue;
    for (const [target, tally] of tallies.entries()) {
      const actual = target === EXPECTED ? row.rop : ropAhead(rows, i, HORIZONS_M[target]);
      if (Number.isNaN(actual)) continue;
      tally.model.add(actual, combinedRop(forecasts, target));
      const above = target === EXPECTED ? rows[i - 1] : row;
      tally.persistence.add(actual, above.lastRop);
      tally.row_before.add(actual, above.rop);
      if (adapted) tally.adapted.add(actual, ropOf(adapted, target));
      if (builtIn) tally.built_in.add(actual, ropOf(builtIn, target));
    }
  }
  return tallies;
}
