// What the tracks by depth and the tracks by time each show of a rig.
import type { DisplayUnits, Quantity } from '../../../drilling/display-units.js';
import { HORIZONS_M } from '../../../features/horizons.js';
import type { Mark, Range } from '../../chart.js';
import { LAST_HOURS_MS } from '../../feed.js';
import { marksOf } from '../../marks.js';
import { type Child, el } from '../../markup.js';
import { timeTracks } from '../../time-tracks.js';
import { PARAMETERS, wellTracks } from '../../well-tracks.js';
import { choices, chosenHorizon } from './choices.js';
import { FetchedHours } from './last-hours.js';
import type { Log } from './log-view.js';
import type { Rig } from './rig.js';

/** About three stands behind the bit, and the longest forecast ahead of it. */
const OPENING_SPAN_M = 120;
const AHEAD_M = Math.max(...HORIZONS_M) + 2;
/** Zoomed in, the forecast takes no more of the height than this. */
const MOST_AHEAD_SHARE = 0.4;
const OPENING_SPAN_MS = 3_600_000;
/** The present is this share of the height above the foot of the tracks by time. */
const FOOT_SHARE = 0.02;
const FLAGS: Record<string, string> = {
  sensor_frozen: 'Frozen',
  readings_frozen: 'Frozen',
  sensor_out_of_range: 'Bad',
  sensor_silent: 'Silent',
};

/** Makes something again only when its key has changed. The browser may be on the gateway's own computer. */
function kept<Made>(): (key: unknown[], make: () => Made) => Made {
  let last: { key: string; made: Made } | undefined;
  return (key, make) => {
    if (last?.key !== key.join()) last = { key: key.join(), made: make() };
    return last.made;
  };
}

/** A channel's value now, or why it has none. */
function presentOf(channel: Quantity, rig: Rig, units: DisplayUnits): Child {
  const mse = rig.drilling && rig.forecast?.mse ? 1000 * rig.forecast.mse.mpa : null;
  const value = channel === 'mse' ? mse : rig.now(channel);
  const flag = value === null && FLAGS[rig.conditionOf(channel)?.type ?? ''];
  return flag ? el('span.flag', flag) : units.figure(channel, value);
}

export function depthLog(rig: Rig, render: () => void): Log {
  const keep = kept<ReturnType<typeof wellTracks>>();
  return {
    id: 'by-depth',
    words: { follow: 'Follow the bit', whole: 'Whole well' },
    openingSpan: OPENING_SPAN_M,
    drawn(units) {
      const { metres, holeDepth } = rig;
      const scale = units.value('hole_depth', 1) as number;
      const bottom = holeDepth ?? metres.at(-1)?.depth ?? 0;
      const end = Math.ceil(Math.max(bottom, metres.at(-1)?.depth ?? 0)) + AHEAD_M;
      const look = { units, horizon: chosenHorizon(), withOutlook: rig.forecast !== null };
      const chart = keep([units.set, look.horizon, look.withOutlook, rig.revision], () => ({
        ...wellTracks(metres, look),
        marks: marksOf(metres, rig.holeEvents, units),
      }));
      const bit: Mark[] =
        holeDepth === null ? [] : [{ kind: 'bit', at: bottom * scale, label: rig.drilling ? 'Bit' : 'Bottom' }];
      return {
        chart: { ...chart, marks: [...bit, ...(chart.marks ?? [])] },
        scale,
        whole: [Math.min((metres[0]?.depth ?? bottom) - 1, bottom, end - OPENING_SPAN_M), end],
        following(span) {
          const last = bottom + Math.min(AHEAD_M, span * MOST_AHEAD_SHARE);
          return [last - span, last];
        },
        present: [null, ...PARAMETERS.map((name) => presentOf(name, rig, units))],
        tools: [el('span', 'Forecast'), choices.ahead.control((length) => units.stretch(length), render)],
      };
    },
  };
}

export function timeLog(rig: Rig, render: () => void): Log {
  const fetched = new FetchedHours();
  const keep = kept<ReturnType<typeof timeTracks>>();
  return {
    id: 'by-time',
    words: { follow: 'Follow the rig', whole: `Last ${LAST_HOURS_MS / 3_600_000} h` },
    openingSpan: OPENING_SPAN_MS,
    drawn(units) {
      const office = rig.moment?.office;
      if (rig.link !== 'lost') void fetched.refresh(rig.place.stream, office ? 'office' : 'gateway', render);
      const { points, spans, partial } = fetched.hours;
      const chart = keep([units.set, fetched.revision, rig.revision], () => {
        const events = rig.holeEvents.filter(({ time }) => Date.parse(time ?? '') >= points[0]?.time);
        return timeTracks({ points, spans, events }, units);
      });
      const now = Math.max(points.at(-1)?.time ?? 0, spans.at(-1)?.to ?? 0) || Date.now();
      const following = (span: number): Range => [now - span * (1 - FOOT_SHARE), now + span * FOOT_SHARE];
      const lack = partial ? 'The last hours are being read.' : points.length === 0 && 'Nothing is stored yet.';
      const note = lack || (office && `The office has the means of each ${units.stretch(1)}, and no samples.`);
      return {
        chart,
        scale: 1,
        whole: following(LAST_HOURS_MS),
        following,
        present: chart.channels.map((name) => presentOf(name, rig, units)),
        tools: [note && el('span', note)],
      };
    },
  };
}
