import type { AdviceLimits } from '../../drilling/advice-limits.js';
import type { NumericChannel } from '../../drilling/channels.js';
import type { KnownPlan } from '../../drilling/plan.js';
import { canonicalValue } from '../../drilling/quantity.js';
import type { PlanStanding } from '../../messages/forecast.js';
import type { Span } from '../eta.js';
import { DEVIATIONS_80 } from '../rounding.js';
import type { ForecastSettings } from '../settings.js';

/** The low end of a range is taken for at least this share of its middle, so that it has a log. */
const LEAST_SHARE = 0.2;

/** What a plan adds to one row's advice. */
export interface Guidance {
  plan: KnownPlan;
  standing: PlanStanding;
  /** The plan's hours from the bit to the target, and the share of that hole which they are for. */
  left: { onBottom: number; connections: number; coveredShare: number };
  /** The plan's say in the time for that share. */
  weight: number;
}

/** One part of the time to the target: a weighted geometric mean of the plan's and the well's own. */
export function blendWithPlan(own: Span, part: 'onBottom' | 'connections', { plan, left, weight }: Guidance): Span {
  const assumed = part === 'connections' && plan.connection_minutes === null;
  if (assumed || !(left[part] > 0 && own.minutes > 0 && weight > 0)) return own;
  const gap = Math.log((60 * left[part]) / (left.coveredShare * own.minutes));
  const minutes = own.minutes * (1 - left.coveredShare + left.coveredShare * Math.exp(weight * gap));
  const share = weight * left.coveredShare;
  const { low, expected, high } = plan.on_bottom_h;
  // The range also widens by how far the two disagree.
  const reach = (ownEnd: number, planEnd: number): number =>
    Math.sqrt(
      (1 - share) * Math.log(ownEnd / own.minutes) ** 2 +
        share * (Math.log(planEnd / expected) ** 2 || 0) +
        share * (1 - share) * (DEVIATIONS_80 * gap) ** 2,
    );
  return {
    minutes,
    below: -minutes * Math.expm1(-reach(Math.max(own.minutes - own.below, LEAST_SHARE * own.minutes), low)),
    above: minutes * Math.expm1(reach(own.minutes + own.above, high)),
  };
}

/** The tighter of each pair of limits. If they leave no room, the lowest setting gives way. */
function tighter<Limit>(
  lows: (Limit | undefined)[],
  highs: (Limit | undefined)[],
  size: (limit: Limit) => number,
): (Limit | undefined)[] {
  const rising = (limits: (Limit | undefined)[]): Limit[] =>
    limits.filter((limit) => limit !== undefined).sort((a, b) => size(a) - size(b));
  const [high] = rising(highs);
  return [rising(lows).findLast((low) => high === undefined || size(low) < size(high)), high];
}

/** Every limit is named here, so one that is added to the schema cannot be forgotten. */
function tighterLimits(
  rig: AdviceLimits,
  well: AdviceLimits,
): { [Key in keyof Required<AdviceLimits>]: AdviceLimits[Key] } {
  const sizeAs =
    (channel: NumericChannel) =>
    (text: string): number =>
      canonicalValue(channel, text);
  const lower = (channel: 'rop' | 'torque' | 'diff_pressure'): string | undefined =>
    tighter([], [rig[`max_${channel}`], well[`max_${channel}`]], sizeAs(channel))[1];
  const [min_wob, max_wob] = tighter([rig.min_wob, well.min_wob], [rig.max_wob, well.max_wob], sizeAs('wob'));
  const [min_rpm, max_rpm] = tighter([rig.min_rpm, well.min_rpm], [rig.max_rpm, well.max_rpm], Number);
  return {
    min_wob,
    max_wob,
    min_rpm,
    max_rpm,
    max_rop: lower('rop'),
    max_torque: lower('torque'),
    max_diff_pressure: lower('diff_pressure'),
  };
}

/** A rig's settings while it follows a plan. A config's target is often the last well's, so the plan's outranks it. */
export function settingsUnder(
  settings: ForecastSettings,
  { target_m, limits, stand_m, connection_minutes }: KnownPlan,
): ForecastSettings {
  return {
    ...settings,
    ...tighterLimits(settings, limits),
    target_depth: `${target_m.toFixed(4)} m`,
    stand_length: settings.stand_length ?? (stand_m === null ? undefined : `${stand_m} m`),
    connection_minutes: settings.connection_minutes ?? connection_minutes ?? undefined,
  };
}
