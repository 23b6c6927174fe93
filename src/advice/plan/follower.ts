import type { Sample } from '../../drilling/channels.js';
import type { WellRow } from '../../drilling/depth-row.js';
import type { Report } from '../../drilling/event.js';
import { type KnownPlan, plannedHours } from '../../drilling/plan.js';
import { isMadeUpName } from '../../drilling/well.js';
import { HORIZONS_M } from '../../features/horizons.js';
import type { StatusMessage } from '../../messages/topics.js';
import { FORECAST_REACH_M } from '../eta.js';
import { roundTo } from '../rounding.js';
import type { Guidance } from './guidance.js';
import { advance, firstStanding, hoursAhead, type Standing } from './progress.js';
import { planWeight } from './trust.js';

/** What a checkpoint keeps of following one plan. Plain JSON. */
export interface PlanProgress {
  id: string;
  state: NonNullable<StatusMessage['plan']>['state'];
  /** The latest row's, since the plan came. */
  well: string | null;
  run: number;
  standing: Standing;
}

function sameName(a: string, b: string): boolean {
  const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\d]/gu, '');
  return plain(a) === plain(b);
}

/** Takes a plan through one well: it waits for that well's hole, follows it, and ends with it. */
export class PlanFollower {
  private plan: KnownPlan | null = null;

  /** `earlierRows` gives the latest stored rows, oldest first. */
  constructor(
    private readonly rig: string,
    public progress: PlanProgress | null,
    private readonly earlierRows: (count: number) => WellRow[],
    /** The well of the last row. */
    private drilledWell: string | null = earlierRows(1).at(-1)?.well ?? null,
  ) {}

  get status(): StatusMessage['plan'] {
    const { plan, progress } = this;
    return plan && progress && { id: plan.id, well: plan.well, target_m: plan.target_m, state: progress.state };
  }

  /** The same plan again carries on where it was, or stays ended. */
  setPlan(plan: KnownPlan | null): void {
    this.plan = plan;
    if (plan && plan.id !== this.progress?.id)
      this.progress = { id: plan.id, state: 'waiting', well: null, run: 0, standing: firstStanding() };
  }

  /** The plan's name for a well that begins at this sample, unless the rig names its wells itself. */
  nameFor({ well, hole_depth, bit_depth }: Sample): string | undefined {
    const { plan, progress } = this;
    const waits = plan && progress?.state === 'waiting' && Number(hole_depth ?? bit_depth) < plan.target_m;
    return waits && well === undefined ? plan.well : undefined;
  }

  /** Null unless the row is of the plan's well. It is given the plan's formation if it has none. */
  push(row: WellRow, report: Report): Guidance | null {
    const { plan, progress, drilledWell } = this;
    this.drilledWell = row.well;
    if (!plan || !progress || progress.state === 'ended') return null;
    // A well that is only given a name keeps its run.
    if (progress.state === 'following' && row.well !== progress.well && row.run !== progress.run) {
      progress.state = 'ended';
      report('plan_ended', { plan: plan.id });
      return null;
    }
    if (progress.state === 'waiting') this.tryToStart(plan, progress, row, drilledWell, report);
    Object.assign(progress, { well: row.well, run: row.run });
    if (progress.state === 'waiting') return null;
    advance(progress.standing, plan, row);
    const guidance = guidanceAt(plan, progress.standing, row.depth);
    if (guidance.standing.formation !== null) row.readings.formation ??= guidance.standing.formation;
    return guidance;
  }

  private tryToStart(
    plan: KnownPlan,
    progress: PlanProgress,
    row: WellRow,
    drilledWell: string | null,
    report: Report,
  ): void {
    const isOther = plan.only_this_well && !sameName(row.well, plan.well) && !isMadeUpName(row.well, this.rig);
    if (isOther || row.depth > Math.ceil(plan.target_m)) {
      if (row.well !== progress.well)
        report('plan_waiting', { plan: plan.id, reason: isOther ? 'other_well' : 'past_target' });
      return;
    }
    progress.state = 'following';
    report('plan_started', { plan: plan.id, target_m: plan.target_m });
    // A plan that comes late is held against all that the well has drilled.
    const earlier = row.well === drilledWell ? this.earlierRows(2 * row.depth) : [];
    for (const each of earlier) if (each.well === row.well) advance(progress.standing, plan, each);
  }
}

function guidanceAt(plan: KnownPlan, standing: Standing, depthM: number): Guidance {
  const [here, target] = [plannedHours(plan, depthM), plannedHours(plan, plan.target_m)];
  const leftM = plan.target_m - depthM;
  const coveredShare = leftM > 0 ? Math.min(1, (target.coveredM - here.coveredM) / leftM) : 0;
  // The forecasts know the next few metres better than any plan.
  const beyondM = Math.max(0, leftM - HORIZONS_M[HORIZONS_M.length - 1]);
  const weight = (planWeight(standing.trust) * beyondM) / (beyondM + FORECAST_REACH_M);
  const { hours, basis } = hoursAhead(standing, plan);
  return {
    plan,
    weight,
    left: {
      onBottom: target.onBottom - here.onBottom,
      connections: target.connections - here.connections,
      coveredShare,
    },
    standing: {
      id: plan.id,
      ahead_h: roundTo(hours, 2),
      basis,
      on_bottom_ahead_h: roundTo(standing.onBottomH, 2),
      weight: roundTo(weight * coveredShare, 2),
      formation: plan.tops.findLast(({ depth_m }) => depth_m < depthM)?.name ?? null,
      next_top: plan.tops.find(({ depth_m }) => depth_m >= depthM) ?? null,
      roadmap: plan.intervals.find(({ top_m, bottom_m }) => top_m <= depthM && depthM < bottom_m)?.roadmap ?? null,
    },
  };
}
