import type { DepthRow } from '../drilling/depth-row.js';
import { isAlert } from '../drilling/event.js';
import { sum } from '../drilling/figures.js';
import { CONNECTION_PHASES } from '../drilling/pause.js';
import { HORIZONS_M, ropAhead } from '../features/horizons.js';
import { noRuleState, PERSISTENCE, RULE_NAMES, rulesOfThumb } from '../features/rules-of-thumb.js';
import { quantileOfSorted } from '../features/trail.js';
import { type EventBody, isoTime } from '../messages/event.js';
import type { RunRecord } from './run-record.js';

const HOUR_MS = 3_600_000;

/** Hole that has an ROP, and the on-bottom time that it took. */
export interface Footage {
  footage_m: number;
  on_bottom_h: number;
  rop_m_h: number | null;
}

interface Spread {
  p10: number;
  median: number;
  p90: number;
}

/** Mean absolute errors on unsmoothed ROP, over the same cases. */
interface ForecastError {
  length_m: number;
  cases: number;
  mae_m_h: number | null;
  persistence_mae_m_h: number | null;
  /** That of the rule of thumb which did best on this run. */
  best_rule_mae_m_h: number | null;
  /** The share of cases that fell inside the 80% range. */
  coverage: number | null;
}

export type Connection = { time: string | null; depth_m: number | null; minutes: number } & {
  [Phase in (typeof CONNECTION_PHASES)[number] as `${Phase}_minutes`]: number | null;
};

/** Where the time went. The states and the time with no data add up to the time by the clock. */
export interface Hours {
  clock_h: number | null;
  state_h: Record<string, number> | null;
  no_data_h: number | null;
}

/** A run in figures, in canonical units. Null is "not known". Its footage, hours and ROP leave out `depth_gaps`. */
export interface RunSummary extends Footage, Hours {
  well: string;
  wellbore: number;
  run: number;
  /** These four are null in a run that made no hole. */
  top_m: number | null;
  bottom_m: number | null;
  started: string | null;
  ended: string | null;
  models: string[];
  rotary: Footage | null;
  slide: Footage | null;
  /** The rest of its footage, which has no RPM to tell the two apart. */
  without_rpm: Footage;
  connections: Connection[] | null;
  mse_mpa: Spread | null;
  time_gaps: { time: string | null; depth_m: number | null; seconds: number }[] | null;
  depth_gaps: { top_m: number; bottom_m: number }[];
  alerts: EventBody[];
  forecast: ForecastError[];
}

export interface Run {
  record: RunRecord;
  summary: RunSummary;
}

export function madeHole({ record }: Run): boolean {
  return record.rows.length > 0;
}

export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string | undefined): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined)
      groups
        .set(key, groups.get(key) ?? [])
        .get(key)
        ?.push(item);
  }
  return groups;
}

export function spreadOf(values: number[]): Spread | null {
  if (values.length === 0) return null;
  const sorted = Float64Array.from(values).sort();
  const [p10, median, p90] = [0.1, 0.5, 0.9].map((share) => quantileOfSorted(sorted, share));
  return { p10, median, p90 };
}

export function footageOf(rows: DepthRow[]): Footage {
  const hours = sum(rows.map(({ rop }) => 1 / rop));
  return { footage_m: rows.length, on_bottom_h: hours, rop_m_h: hours > 0 ? rows.length / hours : null };
}

/** Null where there is no RPM to tell the two apart. */
export function footageByMode(rows: DepthRow[]): Pick<RunSummary, 'rotary' | 'slide'> {
  const told = rows.filter(({ slideShare }) => slideShare !== null);
  const mode = (sliding: boolean): Footage | null =>
    told.length > 0 ? footageOf(told.filter(({ slideShare }) => Number(slideShare) > 0.5 === sliding)) : null;
  return { rotary: mode(false), slide: mode(true) };
}

function forecastError({ rows, forecasts }: RunRecord, rules: number[][], horizon: number): ForecastError {
  const length_m = HORIZONS_M[horizon];
  const ruleErrors = RULE_NAMES.map(() => 0);
  let [cases, error, covered] = [0, 0, 0];
  for (const [at, forecast] of forecasts.entries()) {
    const actual = ropAhead(rows, at, length_m);
    if (!forecast || Number.isNaN(actual)) continue;
    const { rop_m_h, low_m_h, high_m_h } = forecast.ahead[horizon];
    cases++;
    error += Math.abs(rop_m_h - actual);
    for (const [rule, rop] of rules[at].entries()) ruleErrors[rule] += Math.abs(rop - actual);
    covered += Number(actual >= low_m_h && actual <= high_m_h);
  }
  const mean = (total: number): number | null => (cases > 0 ? total / cases : null);
  return {
    length_m,
    cases,
    mae_m_h: mean(error),
    persistence_mae_m_h: mean(ruleErrors[PERSISTENCE]),
    best_rule_mae_m_h: mean(Math.min(...ruleErrors)),
    coverage: mean(covered),
  };
}

function connectionOf({ time, depth_m, detail }: Pick<EventBody, 'time' | 'depth_m' | 'detail'>): Connection {
  const phases = CONNECTION_PHASES.map((phase) => {
    const seconds = detail[`${phase}_s`];
    return [`${phase}_minutes`, typeof seconds === 'number' ? seconds / 60 : null];
  });
  return { time, depth_m, minutes: Number(detail.duration_s) / 60, ...Object.fromEntries(phases) };
}

/** A file of finished rows has no events, but each row says how long was spent on connections before it. */
function connectionsOf({ rows, events }: RunRecord, timed: boolean): RunSummary['connections'] {
  const connections = events.filter(({ type }) => type === 'connection');
  if (timed || connections.length > 0) return connections.map(connectionOf);
  if (rows.every(({ connectionS }) => connectionS === null)) return null;
  return rows.flatMap(({ depth, connectionS }) =>
    connectionS ? connectionOf({ time: null, depth_m: depth - 1, detail: { duration_s: connectionS } }) : [],
  );
}

function hoursOf(records: readonly RunRecord[]): Hours {
  const byState = groupBy(
    records.flatMap(({ spans }) => spans),
    ({ state }) => state,
  );
  if (byState.size === 0) return { clock_h: null, state_h: null, no_data_h: null };
  const states = [...byState].map(([state, spans]) => [state, sum(spans.map(({ from, to }) => to - from)) / HOUR_MS]);
  const state_h: Record<string, number> = Object.fromEntries(states);
  const no_data_h = sum(records.map(({ unseenMs }) => unseenMs)) / HOUR_MS;
  return { clock_h: sum(Object.values(state_h)) + no_data_h, state_h, no_data_h };
}

export function totalsOf(runs: readonly Run[]): Footage & Hours {
  const records = runs.map(({ record }) => record);
  return { ...footageOf(records.flatMap(({ rows }) => rows)), ...hoursOf(records) };
}

export function summarise(record: RunRecord, timed: boolean): RunSummary {
  const { well, wellbore, run, rows, forecasts, events } = record;
  const [first, last] = [rows.at(0), rows.at(-1)];
  const ruleState = noRuleState();
  const rules = rows.map((row) => rulesOfThumb(ruleState, row));
  const gaps = events.filter(({ type }) => type === 'data_gap');
  return {
    well,
    wellbore,
    run,
    top_m: first ? first.depth - 1 : null,
    bottom_m: last?.depth ?? null,
    started: isoTime(first?.time),
    ended: isoTime(last?.time),
    models: [...new Set(forecasts.flatMap((forecast) => forecast?.model ?? []))],
    ...footageOf(rows),
    ...footageByMode(rows),
    without_rpm: footageOf(rows.filter(({ slideShare }) => slideShare === null)),
    ...hoursOf([record]),
    connections: connectionsOf(record, timed),
    mse_mpa: spreadOf(forecasts.flatMap((forecast) => forecast?.mse?.mpa ?? [])),
    time_gaps: timed
      ? gaps.map(({ time, depth_m, detail }) => ({ time, depth_m, seconds: Number(detail.duration_s) }))
      : null,
    depth_gaps: rows
      .slice(1)
      .flatMap(({ depth }, at) => (depth - rows[at].depth > 1 ? [{ top_m: rows[at].depth, bottom_m: depth - 1 }] : [])),
    alerts: events.filter(isAlert),
    forecast: HORIZONS_M.map((_, horizon) => forecastError(record, rules, horizon)),
  };
}
