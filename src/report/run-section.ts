import type { DisplayUnits } from '../drilling/display-units.js';
import { sentenceOf } from '../drilling/event.js';
import { figure, isKnown, sum } from '../drilling/figures.js';
import { capitalised, duration, inWords } from '../drilling/words.js';
import { HORIZONS_M } from '../features/horizons.js';
import type { Block, Cell, Section } from '../web/document.js';
import { marksOf } from '../web/marks.js';
import { trackRowOf } from '../web/track-row.js';
import { wellTracks } from '../web/well-tracks.js';
import { cell, footageCells, footageColumns, heading, listed, minuteCell, note, type Reader, text } from './cells.js';
import { forReaders } from './notes.js';
import type { WellRecord } from './run-record.js';
import { madeHole, type Run } from './run-summary.js';
import { byTime, connectionBlocks, stateBlocks, tripBlocks } from './time-blocks.js';

const TRACKS_HORIZON = HORIZONS_M.indexOf(10);
/** A ratio to a smaller error is only rounding. */
const LEAST_ERROR_M_H = 0.005;
/** Less hole would be a large chart of nothing. */
const LEAST_DRAWN_M = 5;

function footage({ summary: { rotary, slide, without_rpm } }: Run, units: DisplayUnits, written: string[]): Block {
  const parts = [
    ...(rotary && slide
      ? ([
          ['Rotary', rotary],
          ['Slide', slide],
        ] as const)
      : []),
    ...(without_rpm.footage_m > 0 ? [['Rotary or slide: no RPM', without_rpm] as const] : []),
  ];
  const cells = footageCells(
    parts.map(([, part]) => part),
    units,
    written,
  );
  const rows = cells.map((line, at) => [parts[at]?.[0] ?? 'All', ...line]);
  return { kind: 'table', columns: ['Drilling', ...footageColumns(units)], rows, strongRows: [parts.length] };
}

function tracks({ record }: Run, { units, zone }: Reader): Block {
  const metres = record.rows.map((row, at) => trackRowOf(row, record.forecasts[at]));
  const chart = wellTracks(metres, { units, horizon: TRACKS_HORIZON, withOutlook: false });
  chart.tracks = chart.tracks.filter(({ curves }) => curves[0].values.some(isKnown));
  const marks = marksOf(metres, record.events, units);
  const caption = 'ROP, its forecast and the drilling parameters';
  return { kind: 'chart', caption, chart: { ...chart, zone, marks: marks.length > 0 ? marks : undefined } };
}

function states({ record, summary }: Run, { timed }: WellRecord, reader: Reader): Block[] {
  if (!summary.state_h) {
    const why = timed ? 'the samples of this run are no longer stored' : 'the log is by depth';
    return [heading('Time by rig state'), text(`Not known: ${why}.`)];
  }
  const { from } = record.spans[0];
  const late = `These hours count from ${minuteCell(from, reader)}. Earlier samples are no longer stored.`;
  return [...stateBlocks(summary), ...(from > Number(record.rows[0]?.time) ? [note(late)] : [])];
}

function mse({ record, summary: { mse_mpa } }: Run, units: DisplayUnits): Block[] {
  const title = heading('Mechanical specific energy');
  if (!mse_mpa) return [title, text('Not known: it needs WOB, RPM, torque and the bit size, in rotary drilling.')];
  const bases = [...new Set(record.forecasts.flatMap((forecast) => forecast?.mse?.basis ?? []))].join(' and ');
  const [low, median, high] = [mse_mpa.p10, mse_mpa.median, mse_mpa.p90].map((mpa) => units.text('mse', 1000 * mpa));
  return [title, text(`Median ${bases} MSE is ${median}. Four fifths of the hole took from ${low} to ${high}.`)];
}

function forecastError({ summary }: Run, units: DisplayUnits): Block[] {
  const unit = units.name('rop');
  const yardsticks = ['Persistence', 'Best rule'].flatMap((name) => [`${name}, ${unit}`, 'Ratio']);
  const columns = ['Ahead', 'Cases', `Forecast, ${unit}`, ...yardsticks, 'Inside the 80% range'];
  const rows = summary.forecast.map(({ length_m, cases, mae_m_h, coverage, ...others }): Cell[] => [
    units.stretch(length_m),
    cases,
    cell(units, 'rop', mae_m_h, 2),
    ...[others.persistence_mae_m_h, others.best_rule_mae_m_h].flatMap((error) => [
      cell(units, 'rop', error, 2),
      Number(error) > LEAST_ERROR_M_H ? figure(Number(mae_m_h) / Number(error), 2) : null,
    ]),
    coverage === null ? null : `${figure(100 * coverage, 0)}%`,
  ]);
  return [
    heading('Forecast error'),
    text(
      `Model: ${summary.models.join(', then ')}. These are mean absolute errors on unsmoothed ROP. Persistence carries the last ROP reading forward, and the best rule is the rule of thumb that did best here, such as the pace of the last stand. A ratio below 1 beats them.`,
    ),
    { kind: 'table', columns, rows },
  ];
}

function gaps({ summary: { time_gaps, depth_gaps } }: Run, reader: Reader): Block[] {
  const { units } = reader;
  const missingS = sum(time_gaps?.map(({ seconds }) => seconds) ?? []);
  const missingM = sum(depth_gaps.map(({ top_m, bottom_m }) => bottom_m - top_m));
  const inTime = time_gaps?.length
    ? `${time_gaps.length}, lasting ${duration(missingS)} in all`
    : time_gaps
      ? 'none'
      : 'not known';
  const inDepth = depth_gaps.length > 0 ? `${depth_gaps.length}, making ${units.length(missingM)} in all` : 'none';
  const silences = (time_gaps ?? [])
    .toSorted((a, b) => b.seconds - a.seconds)
    .map(({ time, depth_m, seconds }) => [minuteCell(time, reader), units.length(depth_m), duration(seconds)]);
  const stretches = depth_gaps
    .toSorted((a, b) => b.bottom_m - b.top_m - (a.bottom_m - a.top_m))
    .map(({ top_m, bottom_m }) => [
      `${units.figure('hole_depth', top_m, 0)} to ${units.length(bottom_m)}`,
      units.length(bottom_m - top_m),
    ]);
  return [
    heading('Data gaps'),
    text(`Gaps in time: ${inTime}. Stretches of hole with no ROP: ${inDepth}.`),
    ...listed(['Data came back', 'Depth', 'Silence'], silences, 'longest'),
    ...listed(['Hole with no ROP', 'Length'], stretches, 'longest'),
  ];
}

function alerts({ summary }: Run, reader: Reader, timed: boolean): Block[] {
  const { units } = reader;
  const counts = new Map<string, number>();
  for (const { type } of summary.alerts) counts.set(type, (counts.get(type) ?? 0) + 1);
  const tally = [...counts].map(([type, count]) => `${inWords(type)}: ${count}.`).join(' ') || 'None.';
  const dated = summary.alerts.some(({ time }) => time !== null);
  const rows = summary.alerts.map((alert) =>
    [minuteCell(alert.time, reader), units.length(alert.depth_m), forReaders(sentenceOf(alert, units))].slice(
      dated ? 0 : 1,
    ),
  );
  return [
    heading('Alerts'),
    text(timed ? tally : `${tally} Sensor faults are not known, since the log is by depth.`),
    ...listed(['Time', 'Depth', 'Alert'].slice(dated ? 0 : 1), rows, 'first'),
  ];
}

/** `before` is the run above it in the report, and `written` its footage and hours as the summary has them. */
export function runSection(
  run: Run,
  source: WellRecord,
  reader: Reader,
  { namesWell, before, written }: { namesWell: boolean; before?: Run; written: string[] },
): Section {
  const { units } = reader;
  const { record, summary } = run;
  const { well, wellbore, top_m, bottom_m, started, ended } = summary;
  const named = (words: string): string => (namesWell ? `${well}, ${words}` : capitalised(words));
  const between = (from: string | number, to: string | number): string =>
    `from ${minuteCell(from, reader)} to ${minuteCell(to, reader)}.`;
  const inTime = [...(source.isTraced(record) ? byTime(record, reader) : []), ...states(run, source, reader)];
  const faults = [...gaps(run, reader), ...alerts(run, reader, source.timed)];
  if (!madeHole(run)) {
    const follows = before?.summary.well === well && madeHole(before);
    const when = text(`The data runs ${between(record.spans[0].from, record.spans[record.spans.length - 1].to)}`);
    return {
      title: named(follows ? `after run ${before.summary.run}: no new hole` : 'no new hole'),
      blocks: [when, ...tripBlocks(record, reader), ...inTime, ...faults],
    };
  }
  const { bit_size, bit_type } = record.rows[record.rows.length - 1].readings;
  const bit = [bit_size && units.text('bit_size', bit_size), bit_type].filter(Boolean);
  const facts = [started && ended && `Drilled ${between(started, ended)}`, bit.length > 0 && `Bit: ${bit.join(', ')}.`];
  const depths = `${units.figure('hole_depth', top_m, 0)} to ${units.length(bottom_m)}`;
  return {
    title: named(`run ${summary.run}${wellbore > 1 ? ` (wellbore ${wellbore})` : ''}: ${depths}`),
    blocks: [
      ...(facts.some(Boolean) ? [text(facts.filter(Boolean).join(' '))] : []),
      footage(run, units, written),
      ...(record.rows.length >= LEAST_DRAWN_M ? [tracks(run, reader)] : []),
      ...inTime,
      ...connectionBlocks(summary.connections, reader, source.isOfPeriod),
      ...mse(run, units),
      ...forecastError(run, units),
      ...faults,
    ],
  };
}
