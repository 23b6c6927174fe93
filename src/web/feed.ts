import type { ChannelReading } from '../ingest/sources/source.js';
import type { EventBody } from '../messages/event.js';
import type { Forecast } from '../messages/forecast.js';
import type { LiveMessage, StatusMessage } from '../messages/topics.js';
import type { ByTime } from './time-tracks.js';
import type { TrackRow } from './track-row.js';

/** The gateway sends a `moment` this often, so that silence means a lost connection. */
export const BEAT_MS = 1000;
/** A forecast made further than this from the bottom of the hole is about other rock. */
export const FORECAST_REACH_M = 5;
/** More events than the longest well has. A store may hold years of wells. */
export const HISTORY_EVENTS = 4000;
/** How far back the view by time goes. */
export const LAST_HOURS_MS = 6 * 3_600_000;

/** The answer of `/api/hours`. */
export interface LastHours extends Pick<ByTime, 'points' | 'spans'> {
  /** The points are only the latest, and the rest are still being read. */
  partial?: boolean;
}

/** The latest of `count` alerts of one kind, none of which has ended or been acknowledged. */
export interface OpenAlert {
  id: number;
  event: EventBody;
  count: number;
}

export interface Moment extends Pick<LiveMessage, 'time' | 'stale' | 'state' | 'connection' | 'channels'> {
  alerts: OpenAlert[];
  status: StatusMessage;
  /** For each of `status.sources`. */
  readings: ChannelReading[][];
  /** Given when the office shows the page, for one well. */
  office?: {
    well: string;
    /** The rig has moved on to another. */
    finished: boolean;
    /** How long ago the office last had a fresh sample; null if it never has. */
    dataAgeS: number | null;
    /** Why nothing is coming from the rig, if nothing is. */
    silence: string | null;
  };
}

/** The server-sent events of `/stream`, by name. A `seq` is the place to carry on from after a break. */
export interface FeedMessages {
  /** Unless `resumed`, the history starts again. */
  start: { stream: string; resumed: boolean };
  metres: { seq: number; metres: TrackRow[] };
  events: { seq: number; events: EventBody[] };
  outlook: { forecast: Forecast | null };
  /** Comes only once the history is up to date. */
  moment: Moment;
}
