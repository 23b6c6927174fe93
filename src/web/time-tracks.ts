import type { DisplayUnits } from '../drilling/display-units.js';
import { inWords } from '../drilling/words.js';
import type { EventBody } from '../messages/event.js';
import type { Curve, Track, TracksChart } from './chart.js';
import { CHANNEL_COLOURS, stateColour } from './colours.js';
import { markOf } from './marks.js';
import type { Traced, TracePoint } from './time-trace.js';
import type { Zone } from './wall-clock.js';

/** A stretch of time in one rig state, in epoch ms. */
export interface TimeSpan {
  state: string;
  from: number;
  to: number;
}

export interface ByTime {
  points: readonly TracePoint[];
  spans: readonly TimeSpan[];
  events: readonly EventBody[];
}

/** Curves are broken across a silence of this many usual steps, unless it is shorter than a minute. */
const LONGEST_BRIDGE = { steps: 5, ms: 60_000 };
const OWN_TRACKS = ['block_position', 'hookload', 'wob', 'rpm', 'torque', 'spp', 'flow_in'] as const;
const SHORT_NAMES: Partial<Record<Traced, string>> = { block_position: 'Block', hookload: 'Hook' };
/** These rest at zero all through a trip. */
const LEAST_SCALES: Partial<Record<Traced, number>> = { wob: 40, rpm: 50, torque: 3, spp: 3000, flow_in: 500 };
const DEPTH_TRACK_WEIGHT = 2;

function withBreaks(points: readonly TracePoint[]): TracePoint[] {
  const steps = Float64Array.from(points.slice(1), ({ time }, at) => time - points[at].time).sort();
  const longest = Math.max(LONGEST_BRIDGE.ms, LONGEST_BRIDGE.steps * steps[steps.length >> 1]);
  return points.flatMap((point, at) =>
    at > 0 && point.time - points[at - 1].time > longest
      ? [{ time: (points[at - 1].time + point.time) / 2 }, point]
      : point,
  );
}

/** The rig's state and its channels by time. A channel that the rig lacks has no track. `channels` names each track's. */
export function timeTracks(
  { points, spans, events }: ByTime,
  units: DisplayUnits,
  zone?: Zone,
): TracksChart & { channels: Traced[] } {
  const lines = withBreaks(points);
  const has = (channel: Traced): boolean => points.some((point) => point[channel] !== undefined);
  const curve = (channel: Traced): Curve => ({
    name: SHORT_NAMES[channel] ?? inWords(channel),
    colour: CHANNEL_COLOURS[channel],
    values: lines.map((line) => units.value(channel, line[channel])),
  });
  const depths = (['bit_depth', 'hole_depth'] as const).filter(has);
  const own = OWN_TRACKS.filter(has);
  const depthTrack = (channel: Traced): Track => ({
    title: inWords(channel),
    unit: units.name(channel),
    weight: DEPTH_TRACK_WEIGHT,
    fitted: true,
    curves: depths.toReversed().map(curve),
  });
  const ownTrack = (channel: Traced): Track => {
    const curves = [curve(channel)];
    const leastScale = units.value(channel, LEAST_SCALES[channel]) ?? undefined;
    return { title: curves[0].name, unit: channel === 'rpm' ? '' : units.name(channel), leastScale, curves };
  };
  return {
    kind: 'tracks',
    depthUnit: null,
    zone,
    index: lines.map(({ time }) => time),
    channels: [...depths.slice(0, 1), ...own],
    tracks: [...depths.slice(0, 1).map(depthTrack), ...own.map(ownTrack)],
    strip: {
      title: 'Rig state',
      recurring: true,
      stretches: spans.map(({ state, from, to }) => ({ from, to, name: inWords(state), colour: stateColour(state) })),
    },
    marks: events.flatMap((event) => {
      const mark = markOf(event);
      return mark && event.time ? { ...mark, at: Date.parse(event.time) } : [];
    }),
  };
}
