import { DateTime } from 'luxon';
import type { Queries } from '../database/database.js';
import { chooseWells, type RunSpan, rowsOf, spansOf } from '../database/wells.js';
import type { WellRow } from '../drilling/depth-row.js';
import { InputError } from '../errors.js';
import { quantileOfSorted } from '../features/trail.js';
import { footageByMode, footageOf } from '../report/run-summary.js';
import { CONNECTION_FIGURES, type ConnectionFigures, type PeriodFigures, type RigFigures } from '../web/office-api.js';
import type { Calendar } from './view.js';

const DAYS = 14;
const HOUR_MS = 3_600_000;
/** The fleet's quartile is taken over the latest connections, of which this many settle it. */
const FLEET_CONNECTIONS = 20_000;
const BEST_QUARTILE = 0.25;

type Connection = Omit<ConnectionFigures, 'count'> & { time_ms: number };
type Period = [from: DateTime, to: DateTime];

interface Drilling {
  rows: WellRow[];
  spans: RunSpan[];
  connections: Connection[];
}

function connectionFigures(connections: Connection[], share: number): ConnectionFigures {
  const quantiles = CONNECTION_FIGURES.map((name) => {
    const seconds = Float64Array.from(connections.flatMap((each) => each[name] ?? [])).sort();
    return [name, seconds.length > 0 ? quantileOfSorted(seconds, share) : null];
  });
  return { count: connections.length, ...Object.fromEntries(quantiles) };
}

/** A metre counts for the period in which it was finished, and so does a connection. A span of time is cut to it. */
function figuresOf([start, end]: Period, drilling: Drilling): PeriodFigures {
  const [from, to] = [start.toMillis(), end.toMillis()];
  const within = (time: number | null): boolean => time !== null && time >= from && time < to;
  const rows = drilling.rows.filter(({ time }) => within(time));
  const spans = drilling.spans.filter((span) => span.from < to && span.to > from);
  const hours = new Map<string, number>();
  for (const span of spans) {
    hours.set(span.state, (hours.get(span.state) ?? 0) + (Math.min(to, span.to) - Math.max(from, span.from)) / HOUR_MS);
  }
  return {
    from: start.toISO({ suppressMilliseconds: true }) as string,
    to: end.toISO({ suppressMilliseconds: true }) as string,
    wells: [...new Set((rows.length > 0 ? rows : spans).map(({ well }) => well))],
    ...footageOf(rows),
    ...footageByMode(rows),
    state_h: Object.fromEntries(hours),
    connections: connectionFigures(
      drilling.connections.filter(({ time_ms }) => within(time_ms)),
      0.5,
    ),
  };
}

/** The periods between these times of day, by the wall clock, that reach into a stretch of time. */
function periodsOf(times: string[], [from, to]: Period): Period[] {
  const starts: DateTime[] = [];
  for (let day = from.minus({ days: 1 }); day <= to.plus({ days: 1 }); day = day.plus({ days: 1 })) {
    for (const time of new Set(times)) starts.push(at(day, time));
  }
  starts.sort((a, b) => a.toMillis() - b.toMillis());
  return starts
    .slice(1)
    .flatMap((end, i): Period[] => (starts[i] < to && end > from && end > starts[i] ? [[starts[i], end]] : []));
}

function at(day: DateTime, time: string): DateTime {
  const [hour, minute] = time.split(':').map(Number);
  return day.startOf('day').set({ hour, minute });
}

/** A fortnight of one rig's days and shifts, newest first. It ends on the date `to`, or else on the rig's last day. */
export async function rigFigures(
  db: Queries,
  rig: string,
  timezone: string,
  calendar: Calendar,
  to: string | null,
): Promise<RigFigures> {
  const wells = (await chooseWells(db, { rig: [rig] })).filter(({ to_ms }) => to_ms !== null);
  const local = (ms: number): DateTime => DateTime.fromMillis(ms, { zone: timezone });
  const lastMs = wells.length > 0 ? Math.max(...wells.map(({ to_ms }) => Number(to_ms))) : Date.now();
  const firstMs = Math.min(lastMs, ...wells.map(({ from_ms }) => Number(from_ms)));
  let lastDay = at(
    to === null ? local(lastMs) : DateTime.fromFormat(to, 'yyyy-MM-dd', { zone: timezone }),
    calendar.day_starts,
  );
  if (!lastDay.isValid) throw new InputError('`to` must be a date, such as 2026-01-31.');
  if (to === null && lastDay.toMillis() > lastMs) lastDay = lastDay.minus({ days: 1 });
  const whole: Period = [
    at(lastDay.minus({ days: DAYS - 1 }), calendar.day_starts),
    at(lastDay.plus({ days: 1 }), calendar.day_starts),
  ];
  const [days, shifts] = [[calendar.day_starts], calendar.shifts].map((times) => periodsOf(times, whole));

  const read = { from: shifts[0][0].toMillis(), to: shifts[shifts.length - 1][1].toMillis() };
  const drilling: Drilling = { rows: [], spans: [], connections: [] };
  for (const well of wells.filter(({ from_ms, to_ms }) => Number(to_ms) >= read.from && Number(from_ms) < read.to)) {
    drilling.rows = drilling.rows.concat(await rowsOf(db, well, read));
    drilling.spans = drilling.spans.concat(await spansOf(db, well, read));
    drilling.connections = drilling.connections.concat(
      await db.all<Connection>('SELECT * FROM pipe_connection WHERE well_id = ?', [well.id]),
    );
  }
  const fleet = await db.all<Connection>(
    `SELECT * FROM pipe_connection WHERE time_ms >= ? AND time_ms < ? ORDER BY time_ms DESC LIMIT ${FLEET_CONNECTIONS}`,
    whole.map((end) => end.toMillis()),
  );
  const figures = (periods: Period[]): PeriodFigures[] =>
    periods
      .filter(([from, end]) => end.toMillis() > firstMs && from.toMillis() <= lastMs)
      .map((period) => figuresOf(period, drilling))
      .reverse();
  return {
    rig,
    timezone,
    earlier: whole[0].toMillis() > firstMs ? lastDay.minus({ days: DAYS }).toISODate() : null,
    later: whole[1].toMillis() <= lastMs ? lastDay.plus({ days: DAYS }).toISODate() : null,
    whole: figuresOf(whole, drilling),
    days: figures(days),
    shifts: figures(shifts),
    best_quartile: connectionFigures(fleet, BEST_QUARTILE),
  };
}
