import { isOnline, type Rig } from '../collect/rigs.js';
import { countOpenAlerts } from '../database/alerts.js';
import { missingOf, type Roster, type StoredWell } from '../database/roster.js';
import { isDrilling } from '../drilling/rig-activity.js';
import { HORIZONS_M } from '../features/horizons.js';
import { isTimezone } from '../service/timezone.js';
import { activityOf } from '../web/activity.js';
import { FORECAST_REACH_M } from '../web/feed.js';
import { FLEET_HORIZON_M, type FleetRig } from '../web/office-api.js';
import type { OfficeView } from './view.js';

const IDLE_MS = 7 * 86_400_000;
const HORIZON = HORIZONS_M.indexOf(FLEET_HORIZON_M);
const FAILED_UPDATES = ['stalled', 'refused', 'rolled_back'];
const MAX_PROBLEMS = 5;
const MAX_PROBLEM_CHARACTERS = 300;

export function linkOf(rig: Rig, { collector }: Pick<OfficeView, 'collector'>): FleetRig['link'] {
  if (Date.now() - (rig.heardMs ?? Date.now()) > IDLE_MS) return 'idle';
  if (!isOnline(rig) || collector.brokerFault !== null) return 'offline';
  return rig.live?.stale === false ? 'live' : 'no_data';
}

export function dataAgeS({ dataMs }: Rig): number | null {
  return dataMs === null ? null : Math.max(0, Math.round((Date.now() - dataMs) / 1000));
}

/** A rig on release 0.1.0 names no well, and all that it drills goes by its own name. */
export function presentWell({ name, live }: Rig, roster: Roster): StoredWell | undefined {
  return roster.findWell(name, live?.well ?? name);
}

function describe(rig: Rig, view: OfficeView, open_alerts: number): FleetRig {
  const { name, status, live } = rig;
  const { roster } = view.collector;
  const link = linkOf(rig, view);
  const channel = (key: string): number | null => (typeof live?.channels[key] === 'number' ? live.channels[key] : null);
  const latest = live?.forecast && (live.forecast.well ?? live.well) === live.well ? live.forecast : null;
  const depth_m = channel('hole_depth') ?? latest?.depth_m ?? null;
  const activity = link === 'live' && live ? activityOf(live, depth_m) : null;
  const forecast =
    link === 'live' && activity !== 'trip' && latest && Math.abs(Number(depth_m) - latest.depth_m) <= FORECAST_REACH_M
      ? latest
      : null;
  const state = link === 'live' ? (live?.state ?? null) : null;
  const stream = roster.findStream(name, status?.stream);
  const update = status?.update;
  const score = live?.forecast?.score ?? status?.score;
  return {
    rig: name,
    well: live?.well ?? null,
    well_id: presentWell(rig, roster)?.id ?? null,
    link,
    data_age_s: dataAgeS(rig),
    depth_m,
    state,
    activity,
    rop_m_h: isDrilling(state) ? (forecast?.measured_m_h ?? channel('rop')) : null,
    forecast: forecast?.ahead[HORIZON] ?? null,
    target: forecast?.eta.target ?? null,
    plan: forecast?.plan ? { ahead_h: forecast.plan.ahead_h, basis: forecast.plan.basis } : null,
    open_alerts,
    model: status?.model ?? live?.forecast?.model ?? null,
    score: score?.error_ratio[HORIZON] ?? null,
    rule_ratio: score?.rule_ratio?.[HORIZON] ?? null,
    model_ratio: score?.model_ratio?.[HORIZON] ?? null,
    model_weight: score?.model_weight?.[HORIZON] ?? null,
    update: update
      ? { state: update.state, model: update.model, progress_pct: update.progress_pct, reason: update.reason }
      : null,
    missing: stream ? missingOf(stream) : 0,
    problems: (status?.problems ?? []).slice(0, MAX_PROBLEMS).map((text) => text.slice(0, MAX_PROBLEM_CHARACTERS)),
    conditions: status?.conditions
      ?.filter(({ message }) => message.length <= MAX_PROBLEM_CHARACTERS)
      .slice(0, MAX_PROBLEMS),
  };
}

/** Higher is worse. A rig that cannot be seen comes before one that is seen to be in trouble. */
function troubleOf({ link, open_alerts, problems, update }: FleetRig): number {
  if (link === 'idle') return -1;
  const ailing = problems.length > 0 || FAILED_UPDATES.includes(update?.state ?? '');
  return 4 * Number(link !== 'live') + 2 * Number(open_alerts > 0) + Number(ailing);
}

const byName = new Intl.Collator('en', { numeric: true }).compare;

/** Every rig, with trouble first. */
export async function listRigs(view: OfficeView): Promise<FleetRig[]> {
  // The rigs are known without the database, whose fault the page shows.
  const alerts = await countOpenAlerts(view.db).catch(() => new Map<string, number>());
  return Array.from(view.collector.rigs.byName.values(), (rig) => describe(rig, view, alerts.get(rig.name) ?? 0)).sort(
    (a, b) => troubleOf(b) - troubleOf(a) || byName(a.rig, b.rig),
  );
}

/** The zone of a rig's clocks, or UTC if it has named none that is known here. */
export function zoneOf(rig: string, { collector }: OfficeView): string {
  const zone = collector.rigs.byName.get(rig)?.status?.timezone;
  return zone && isTimezone(zone) ? zone : 'UTC';
}
