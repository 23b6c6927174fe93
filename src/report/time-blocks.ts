// The parts of a report that say where the time went.
import { figure, isKnown, sum } from '../drilling/figures.js';
import { CONNECTION_PHASES } from '../drilling/pause.js';
import { duration, inWords } from '../drilling/words.js';
import { addingUp } from '../web/adding-up.js';
import type { Block, Cell } from '../web/document.js';
import { timeTracks } from '../web/time-tracks.js';
import { cell, heading, minuteCell, type Reader, text } from './cells.js';
import type { RunRecord } from './run-record.js';
import { type Connection, type Hours, spreadOf } from './run-summary.js';

/** With more connections than this, a run's are drawn and not listed. A day's or a shift's are always listed. */
const MOST_LISTED = { run: 15, period: 100 };
/** A shorter time in slips is a misjudged sample or two. */
const SHORTEST_IN_SLIPS_MS = 20_000;

export function stateBlocks({ state_h, no_data_h }: Hours): Block[] {
  const states = Object.entries(state_h ?? {}).sort(([, a], [, b]) => b - a);
  const entries = no_data_h ? [...states, ['no_data', no_data_h] as const] : states;
  const hours = entries.map(([, each]) => each);
  const written = addingUp(hours, sum(hours) < 2 ? 2 : 1);
  const shares = addingUp(
    hours.map((each) => (100 * each) / sum(hours)),
    0,
  );
  const groups = entries.map(([state], at) => `${inWords(state)}, ${shares[at]}%`);
  const series = [{ name: 'Hours', values: written.slice(0, -1).map((each) => Number(each.replaceAll(',', ''))) }];
  const chart = { kind: 'bars', label: 'Hours', groups, series, digits: sum(hours) < 2 ? 2 : 1 } as const;
  return [{ kind: 'chart', caption: `Time by rig state, ${written.at(-1)} h in all`, chart }];
}

/** Empty for an office, which has no samples. */
export function byTime({ trace: { points }, spans, events }: RunRecord, { units, zone }: Reader): Block[] {
  if (points.length < 2) return [];
  const chart = timeTracks({ points, spans, events }, units, zone);
  return [
    { kind: 'chart', caption: 'The rig by time', chart: chart.marks?.length ? chart : { ...chart, marks: undefined } },
  ];
}

/** What the bit and the slips did in a run that made no hole. */
export function tripBlocks({ trace, spans }: RunRecord, { units }: Reader): Block[] {
  const depths = trace.points.map(({ bit_depth }) => bit_depth).filter(isKnown);
  const inSlips = spans.flatMap(({ state, from, to }) =>
    state === 'in_slips' && to - from >= SHORTEST_IN_SLIPS_MS ? (to - from) / 1000 : [],
  );
  const [first, last, least, most] = [depths[0], depths.at(-1), Math.min(...depths), Math.max(...depths)].map((depth) =>
    units.length(depth),
  );
  const sentences = [
    depths.length > 0 && `The bit began at ${first} and ended at ${last}. It was between ${least} and ${most}.`,
    inSlips.length > 1 &&
      `The string was set in the slips ${inSlips.length} times, for a median of ${figure(Number(spreadOf(inSlips)?.median) / 60, 1)} min.`,
  ].filter(Boolean);
  return sentences.length > 0 ? [text(sentences.join(' '))] : [];
}

export function connectionBlocks(connections: Connection[] | null, reader: Reader, ofPeriod: boolean): Block[] {
  const { units } = reader;
  const title = heading('Connections');
  if (!connections) return [title, text('Not known: the log is by depth, and lacks a clock or a block height.')];
  if (connections.length === 0) return [title, text('None was seen.')];
  const phases = CONNECTION_PHASES.filter((phase) => connections.some((each) => each[`${phase}_minutes`] !== null));
  const keys = [...phases.map((phase) => `${phase}_minutes` as const), 'minutes'] as const;
  const columns = [...phases, 'weight_to_weight'].map((name) => `${inWords(name)}, min`);
  const minutes = (value: number | null | undefined): Cell => (isKnown(value) ? figure(value, 1) : null);
  const over = (pick: (values: number[]) => number | undefined): Cell[] =>
    keys.map((key) => minutes(pick(connections.flatMap((each) => each[key] ?? []))));
  const median = over((values) => spreadOf(values)?.median);
  const totalS = 60 * sum(connections.map((each) => each.minutes));
  const intro = text(`${figure(connections.length, 0)} took ${duration(totalS)} from weight to weight.`);

  if (connections.length <= MOST_LISTED[ofPeriod ? 'period' : 'run']) {
    const rows = connections.map((each): Cell[] => {
      const parts = keys.slice(0, -1).map((key) => each[key]);
      const times =
        parts.length > 0 && parts.every(isKnown) ? addingUp(parts, 1) : keys.map((key) => minutes(each[key]));
      return [minuteCell(each.time, reader), cell(units, 'hole_depth', each.depth_m, 0), ...times];
    });
    const names = ['Back on bottom', `Depth, ${units.name('hole_depth')}`, ...columns];
    const strongRows = [rows.length];
    return [title, intro, { kind: 'table', columns: names, rows: [...rows, ['Median', '', ...median]], strongRows }];
  }
  const rows = [
    ['Quickest', ...over((values) => Math.min(...values))],
    ['Median', ...median],
    ['Slowest', ...over((values) => Math.max(...values))],
  ];
  const [x, y] = [
    connections.map(({ depth_m }) => units.value('hole_depth', depth_m)),
    connections.map((each) => each.minutes),
  ];
  const axes = { x: { label: `Depth, ${units.name('hole_depth')}` }, y: { label: 'Minutes', log: true } };
  return [
    title,
    intro,
    { kind: 'table', columns: ['', ...columns], rows },
    { kind: 'chart', caption: 'Each connection', chart: { kind: 'scatter', ...axes, series: [{ name: '', x, y }] } },
  ];
}
