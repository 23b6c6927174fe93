import { HORIZONS_M, ropAhead } from '../features/horizons.js';
import type { HeldOutScore } from '../infer/manifest.js';
import { combinedRop, type MemberOutline, Members } from '../infer/members.js';
import type { ModelRunner } from '../infer/runner.js';
import type { Well } from './well.js';

/** The model's own error on one well at each horizon, on unsmoothed ROP, beside persistence. */
export async function scoreHeldOut(
  members: readonly MemberOutline[],
  runner: ModelRunner,
  { name, rows, warmToM = Number.NEGATIVE_INFINITY }: Well,
): Promise<HeldOutScore[]> {
  const feed = new Members(members, runner);
  const sums = HORIZONS_M.map(() => ({ cases: 0, error: 0, persistence: 0 }));
  for (const [i, row] of rows.entries()) {
    if (row.depth <= warmToM) {
      feed.warm(row);
      continue;
    }
    const forecasts = await feed.push(row);
    for (const [target, sum] of sums.entries()) {
      const actual = ropAhead(rows, i, HORIZONS_M[target]);
      if (!forecasts || Number.isNaN(actual)) continue;
      sum.cases++;
      sum.error += Math.abs(combinedRop(forecasts, target) - actual);
      sum.persistence += Math.abs(row.lastRop - actual);
    }
  }
  return sums
    .map(({ cases, error, persistence }, target) => ({
      well: name,
      length_m: HORIZONS_M[target],
      cases,
      mae_m_h: error / cases,
      persistence_mae_m_h: persistence / cases,
    }))
    .filter(({ cases }) => cases > 0);
}
