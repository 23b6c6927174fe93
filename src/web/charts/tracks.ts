import { figure, isKnown } from '../../drilling/figures.js';
import type { Range, Track, TracksChart } from '../chart.js';
import { type Child, el, type Markup, percent, styled } from '../markup.js';
import { dayAndTime, wallSecond } from '../wall-clock.js';
import { coloured, colourOf, drawing, legendKey, path, rules } from './pens.js';
import { firstFrom, shareOf, ticks, tickText, timeTicks } from './scales.js';
import { curvesOf } from './track-curves.js';
import { marksTrack, stripTrack } from './track-labels.js';

const GRID_SHARES = [0.25, 0.5, 0.75];
/** A figure on the index takes this many lines, with its time, its date and a gap. */
const TICK_LINES = 3.6;
/** A depth has the time of a reading no further below it than this, in the chart's unit. */
const TIMED_WITHIN = 4;
/** The least widths that can be read, and what a phone has beside the index. A narrow screen stacks the bands. */
const LEAST_REM = { names: 8, track: 4.4, band: 21.5 };
/** The lines of labels that a report's tracks have room for on paper, where they are shortest. */
const REPORT_LINES = 29;
/** A mark within this share of the height from the cursor is read with it. */
const NEAR_SHARE = 0.015;
const SHORT_FIGURE = 4;

/** How a chart is being looked at. */
export interface Look {
  range: Range;
  /** The height of the tracks, in lines of labels. */
  lines?: number;
  /** The place on the index whose values are written out. */
  cursor?: number | null;
  /** Each track's value now. */
  present?: Child[];
  /** Ends the legend. */
  hint?: Child;
}

interface Column {
  markup: Markup;
  leastRem: number;
  weight: number;
}

/** All of a chart's index, and of its strip. */
export function wholeRange({ index, strip, depthUnit }: TracksChart): Range {
  const ends = [index[0], index.at(-1), strip?.stretches[0]?.from, strip?.stretches.at(-1)?.to].filter(isKnown);
  const [top, bottom] = ends.length > 0 ? [Math.min(...ends), Math.max(...ends)] : [0, 0];
  return [top, Math.max(bottom, top + (depthUnit === null ? 60_000 : 1))];
}

/** The place in the index of the reading nearest to `wanted`; -1 if there is none. */
export function nearest(index: readonly number[], wanted: number): number {
  const after = firstFrom(index, wanted);
  return after === index.length || wanted - index[after - 1] < index[after] - wanted ? after - 1 : after;
}

function timeAt({ index, times, depthUnit }: TracksChart, place: number): number | null {
  if (depthUnit === null) return place;
  const at = firstFrom(index, place);
  return index[at] - place <= TIMED_WITHIN ? (times?.[at] ?? null) : null;
}

function indexFigures(chart: TracksChart, places: number[], range: Range, lines: number): Markup[] {
  let lastDay = '';
  // A figure at the very edge would be cut in half.
  const inside = places.filter(
    (place) => shareOf(place, range) * lines > 0.6 && (1 - shareOf(place, range)) * lines > 1,
  );
  return inside.map((place) => {
    const time = timeAt(chart, place);
    const [day, clock] = time === null ? [lastDay, ''] : dayAndTime(time, chart.zone);
    const texts = [chart.depthUnit !== null && tickText(place), clock, day !== lastDay && day].filter(Boolean);
    const fitting = texts.slice(0, Math.floor((1 - shareOf(place, range)) * lines + 0.4));
    lastDay = day;
    const figures = fitting.map((text, at) => el(at === 0 ? 'b' : 'small', text));
    return styled(el('.tick', ...figures), { top: percent(shareOf(place, range)) });
  });
}

function indexReading(chart: TracksChart, place: number): Child[] {
  const time = timeAt(chart, place);
  const when = time === null ? [] : [wallSecond(time, chart.zone).slice(-8, chart.depthUnit ? -3 : undefined)];
  const day = time !== null && dayAndTime(time, chart.zone)[0];
  const texts = [chart.depthUnit !== null && `${figure(place, 0)} ${chart.depthUnit}`, ...when, day];
  return texts.map((text) => text && el('b', text));
}

function trackReading({ curves, unit }: Track, at: number): Child[] {
  if (!curves.some(({ values }) => isKnown(values[at]))) return [el('small', 'No data')];
  return curves.map((curve, pen) => {
    const value = curve.values[at];
    if (!isKnown(value)) return null;
    const text = coloured(el('b', figure(value)), colourOf(curve, pen));
    return el('', el('span', curve.name.split(',')[0]), ' ', text, ' ', el('small', unit));
  });
}

/** A zero is left unwritten, since it would crowd the figure of the track before. */
function scaleFigures(scale: Range | null, fitted = false): Markup[] {
  if (!scale) return [el('span.last', 'no data')];
  const at = (share: number): string => tickText(scale[0] + (scale[1] - scale[0]) * share);
  return [
    el('span.first', scale[0] !== 0 && at(0)),
    ...(fitted ? [] : GRID_SHARES).map((share) => styled(el('span.between', at(share)), { left: percent(share) })),
    el('span.last', at(1)),
  ];
}

/** The style sheet sets a longer figure smaller. Short ones share a size, so that they hold still. */
function lengthOf(present: Child): number {
  return Math.max(SHORT_FIGURE, typeof present === 'string' ? present.length : 0);
}

function inBands(columns: Column[]): Column[][] {
  const bands: Column[][] = [[]];
  for (const column of columns) {
    const band = bands[bands.length - 1];
    if (band.reduce((sum, { leastRem }) => sum + leastRem, column.leastRem) <= LEAST_REM.band) band.push(column);
    else bands.push([column]);
  }
  return bands;
}

/** The tracks and their legend. */
export function tracks(chart: TracksChart, look: Look = { range: wholeRange(chart) }): Markup[] {
  const { range, lines = REPORT_LINES, present, hint } = look;
  const { index, depthUnit, zone } = chart;
  const cursor = look.cursor ?? Number.NaN;
  const down = shareOf(cursor, range);
  const column = (kind: string, head: Child[], body: Child[], reading: () => Child[]): Markup => {
    const read = down >= 0 && down <= 1 && el(down > 0.5 ? '.reading.above' : '.reading', ...reading());
    const line = read && styled(el('.cursor', read), { top: percent(down) });
    return el(`.column.${kind}`, el('.track-head', ...head), el('.track-body', ...body, line));
  };
  const names = (kind: string, title: string, body: Child[], reading: () => string[]): Column => ({
    markup: column(`names.${kind}`, [el('.track-title', el('b', title))], body, () =>
      reading().map((text) => el('', text)),
    ),
    leastRem: LEAST_REM.names,
    weight: 0,
  });

  const most = Math.max(2, lines / TICK_LINES);
  const places = depthUnit === null ? timeTicks(range, most, zone) : ticks(range, most);
  const strip = chart.strip && stripTrack(chart.strip, range, lines);
  const marks = chart.marks && marksTrack(chart.marks, range, lines);
  const grid = rules(
    places.map((place) => shareOf(place, range)),
    GRID_SHARES,
  );
  const columns = chart.tracks.map((track, at): Column => {
    const { title, unit, curves, weight = 1 } = track;
    const { scale, paths } = curvesOf(track, index, range);
    const head = [
      el('.track-title', el('b', title), ' ', el('span', unit)),
      present && styled(el('.present', present[at]), { '--characters': String(lengthOf(present[at])) }),
      el('.scale', ...scaleFigures(scale, track.fitted)),
    ];
    const body = drawing(path('grid', 'grid', grid), ...(strip?.across ?? []), ...(marks?.across ?? []), ...paths);
    const markup = column('track', head, [body], () => trackReading(track, nearest(index, cursor)));
    const colour = curves.length === 1 ? colourOf(curves[0], 0) : 'ink';
    const leastRem = LEAST_REM.track * weight;
    return { markup: styled(coloured(markup, colour), { 'flex-grow': String(weight) }), leastRem, weight };
  });
  if (marks) {
    const near = (): string[] =>
      (chart.marks ?? []).flatMap(({ at, label }) => (Math.abs(shareOf(at, range) - down) < NEAR_SHARE ? label : []));
    columns.splice(
      1,
      0,
      names('events', 'Events', marks.body, () => [...new Set(near())].slice(0, 3)),
    );
  }
  if (strip) {
    const { title = '', stretches = [] } = chart.strip ?? {};
    const here = (): string[] => stretches.flatMap(({ from, to, name }) => (cursor > from && cursor <= to ? name : []));
    columns.unshift(names('strip', title, strip.body, here));
  }

  const bands = inBands(columns).map((band) => {
    const title = el('.track-title', el('span', depthUnit ?? 'Time'));
    const axis = column('index', [title], indexFigures(chart, places, range, lines), () => indexReading(chart, cursor));
    return styled(el('.band', axis, ...band.map(({ markup }) => markup)), {
      '--weight': String(band.reduce((sum, { weight }) => sum + weight, 0)),
      '--names': String(band.filter(({ weight }) => weight === 0).length),
    });
  });
  const pens = chart.tracks.flatMap(({ curves }) =>
    curves.length > 1
      ? curves.map((curve, at) => [curve.name, legendKey(curve, at, curve.band ? 'banded' : 'line')] as const)
      : [],
  );
  const keys = [...new Map(pens).values(), ...(strip?.keys ?? []), ...(marks?.keys ?? [])];
  return [el('.tracks', ...bands), el('.legend', ...keys, hint)];
}
