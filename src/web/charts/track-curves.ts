import { isKnown } from '../../drilling/figures.js';
import type { Curve, Range, Track, Values } from '../chart.js';
import type { Child } from '../markup.js';
import { colourOf, path, point, through } from './pens.js';
import { firstFrom, roundRange, roundUp, shareOf } from './scales.js';

/** A track's scale holds this share of the values in view, so that one spike does not flatten the rest. */
const SCALE_SHARE = 0.99;
const SCALE_HEADROOM = 1.08;
/** Their quarters are round too. */
const ROUND_FIGURES = [1, 1.2, 1.6, 2, 2.4, 3.2, 4, 6, 8];
/** A fitted scale spans at least this much, so that a sensor's noise does not fill it. */
const LEAST_FITTED_SPAN = 4;
/** Many values are drawn in this many slices of the height, as the least and the greatest of each. */
const SLICES = 400;

export interface DrawnCurves {
  /** Null where no value is in view. */
  scale: Range | null;
  paths: Child[];
}

function scaleOf(
  { curves, fitted, leastScale = Number.NEGATIVE_INFINITY }: Track,
  first: number,
  end: number,
): Range | null {
  let [min, max] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const column of curves.flatMap(({ values, band }) => [values, band?.high ?? []])) {
    const sorted = Float64Array.from(column.slice(first, end).filter(isKnown)).sort();
    const edge = fitted ? 0 : Math.floor(sorted.length * (1 - SCALE_SHARE));
    if (sorted.length > 0) [min, max] = [Math.min(min, sorted[edge]), Math.max(max, sorted[sorted.length - 1 - edge])];
  }
  if (min > max) return null;
  max = Math.max(max, leastScale);
  if (fitted) return roundRange([Math.max(0, Math.min(min, max - LEAST_FITTED_SPAN)), max + (max - min) / 50], 10);
  // A load cell reads a little below zero, which is not worth any of the width.
  return [-min > max / 10 ? -roundUp(-min, ROUND_FIGURES) : 0, roundUp(max * SCALE_HEADROOM, ROUND_FIGURES) || 1];
}

/** The places of a curve's least and greatest value in each slice, in runs that end where a slice has no value. */
function extremesOf(slices: readonly Range[], low: Values, high = low): Range[][] {
  const runs: Range[][] = [[]];
  for (const [first, end] of slices) {
    let [least, most] = [-1, -1];
    for (let at = first; at < end; at++) {
      if (!isKnown(low[at]) || !isKnown(high[at])) continue;
      if (least < 0 || Number(low[at]) < Number(low[least])) least = at;
      if (most < 0 || Number(high[at]) > Number(high[most])) most = at;
    }
    if (least >= 0) runs[runs.length - 1].push([least, most]);
    else if (runs[runs.length - 1].length > 0) runs.push([]);
  }
  return runs;
}

function draw(track: Track, index: readonly number[], range: Range): DrawnCurves {
  // One value past each end, so that a curve runs to the edge.
  const first = Math.max(0, firstFrom(index, range[0]) - 1);
  const end = Math.min(index.length, firstFrom(index, range[1]) + 1);
  const scale = scaleOf(track, first, end);
  if (!scale) return { scale, paths: [] };
  const slices: [number, number][] = [];
  const sliceOf = (at: number): number => Math.floor((SLICES * index[at]) / (range[1] - range[0]));
  // With more values than slices, thick lines would merge into a block. With fewer, slices would blunt a step.
  const dense = end - first > 1.5 * SLICES;
  for (let at = first; at < end; at++) {
    if (dense && at > first && sliceOf(at) === sliceOf(at - 1)) slices[slices.length - 1][1]++;
    else slices.push([at, at + 1]);
  }
  const place = (values: Values, at: number): string =>
    point(shareOf(Number(values[at]), scale), shareOf(index[at], range));
  const area = ({ low, high }: NonNullable<Curve['band']>): string[] =>
    extremesOf(slices, low, high).map((run) =>
      through([...run.map(([at]) => place(low, at)), ...run.map(([, at]) => place(high, at)).reverse()]),
    );
  const line = (values: Values): string[] =>
    extremesOf(slices, values).map((run) =>
      through(
        run.flatMap(([a, b]) => (a === b ? [a] : [Math.min(a, b), Math.max(a, b)]).map((at) => place(values, at))),
      ),
    );
  const pens = track.curves.map((curve, at) => ({ ...curve, colour: colourOf(curve, at) }));
  return {
    scale,
    paths: [
      ...pens.map(({ band, colour }) => band && path('area', colour, area(band).join(''))),
      ...pens.map(({ values, colour, stroke }) => path(stroke ?? (dense ? 'thin' : ''), colour, line(values).join(''))),
    ],
  };
}

const drawn = new WeakMap<Track, DrawnCurves & { range: string }>();

/** A track's scale and curves. They are worked out again only for another track or range. */
export function curvesOf(track: Track, index: readonly number[], range: Range): DrawnCurves {
  const before = drawn.get(track);
  const now = before?.range === range.join() ? before : { ...draw(track, index, range), range: range.join() };
  drawn.set(track, now);
  return now;
}
