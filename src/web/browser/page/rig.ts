import { isDrilling } from '../../../drilling/rig-activity.js';
import type { EventBody } from '../../../messages/event.js';
import type { Forecast } from '../../../messages/forecast.js';
import type { StatusMessage } from '../../../messages/topics.js';
import { type Activity, activityOf } from '../../activity.js';
import { type FeedMessages, FORECAST_REACH_M, type Moment } from '../../feed.js';
import type { TrackRow } from '../../track-row.js';

/** These bound a page that is left open for months. */
const RECENT_EVENTS = 40;
const MAX_HOLE_EVENTS = 8000;
/** The bit has turned round once it has come back this far, which is more than picking up out of the slips. */
const TURN_M = 8;
/** A connection ends as the bit touches bottom, and the state takes up to this long to say that it is drilling. */
const SETTLING_S = 30;
/** These concern several channels, and name none. */
const CHANNELS_OF: Record<string, RegExp> = { readings_frozen: /./, depth_units_differ: /^(hole|bit)_depth$/ };

export type Condition = NonNullable<StatusMessage['conditions']>[number];

export type FeedState = 'connecting' | 'live' | 'stale' | 'lost' | 'finished';

/** All that the page knows. */
export class Rig {
  /** The place in the gateway's store up to which the history is known. */
  place = { stream: '', row: 0, event: 0 };
  /** The hole as it is now: depth rises, and what a sidetrack or a new well has replaced is gone. */
  metres: TrackRow[] = [];
  holeEvents: EventBody[] = [];
  recentEvents: EventBody[] = [];
  moment: Moment | null = null;
  /** Counts changes to the history. */
  revision = 0;
  link: FeedState = 'connecting';
  /** When the last moment came, by the browser's clock. */
  heardAt = Date.now();
  /** Alerts that were acknowledged here. They go at once, without waiting for the next moment. */
  readonly acknowledged = new Set<number>();
  /** Which way the bit was last seen to travel. */
  tripping: 'in' | 'out' | null = null;
  private markedBit: number | null = null;
  private latest: Forecast | null = null;
  /** The last moment of a connection, until the rig drills again. */
  private connected: Moment | null = null;

  readonly take: { [Name in keyof FeedMessages]: (data: FeedMessages[Name]) => void } = {
    start: ({ stream, resumed }) => {
      if (resumed) return;
      this.acknowledged.clear();
      this.place = { stream, row: 0, event: 0 };
      [this.metres, this.holeEvents, this.recentEvents, this.latest] = [[], [], [], null];
      this.revision++;
    },
    metres: ({ seq, metres }) => {
      for (const metre of metres) {
        while ((this.metres.at(-1)?.depth ?? -1) >= metre.depth) this.metres.pop();
        this.metres.push(metre);
      }
      this.place.row = seq;
      this.revision++;
    },
    events: ({ seq, events }) => {
      for (const event of events) {
        const top = event.type === 'new_run' ? event.depth_m : null;
        if (top !== null) this.holeEvents = this.holeEvents.filter(({ depth_m }) => (depth_m ?? 0) <= top);
        this.holeEvents.push(event);
      }
      this.holeEvents = this.holeEvents.slice(-MAX_HOLE_EVENTS);
      this.recentEvents = [...this.recentEvents, ...events].slice(-RECENT_EVENTS);
      this.place.event = seq;
      this.revision++;
    },
    outlook: ({ forecast }) => {
      this.latest = forecast;
    },
    moment: (moment) => {
      this.moment = moment;
      this.link = moment.office?.finished ? 'finished' : moment.stale ? 'stale' : 'live';
      this.heardAt = Date.now();
      if (moment.connection || this.drilling) this.connected = moment.connection ? moment : null;
      const bit = this.now('bit_depth');
      const travel = bit === null || this.markedBit === null ? 0 : bit - this.markedBit;
      if (Math.abs(travel) > TURN_M) this.tripping = travel > 0 ? 'in' : 'out';
      if (Math.abs(travel) > TURN_M || this.markedBit === null) this.markedBit = bit;
    },
  };

  /** A channel's value now. Nothing is known of now unless the link is live. */
  now(channel: string): number | null {
    const value = this.link === 'live' ? this.moment?.channels[channel] : null;
    return typeof value === 'number' ? value : null;
  }

  get state(): string | null {
    return this.link === 'live' ? (this.moment?.state ?? null) : null;
  }

  get drilling(): boolean {
    return isDrilling(this.state);
  }

  get connection(): Moment['connection'] {
    const { connected } = this;
    return connected && Number(this.ageS(connected.time)) <= SETTLING_S ? connected.connection : null;
  }

  get activity(): Activity | null {
    const { link, moment, connection } = this;
    return link === 'live' && moment ? activityOf({ ...moment, connection }, this.holeDepth) : null;
  }

  /** How far the bit is off bottom. */
  get liftM(): number | null {
    const [hole, bit] = [this.holeDepth, this.now('bit_depth')];
    return hole === null || bit === null ? null : hole - bit;
  }

  /** What is wrong with the readings now. */
  get conditions(): Condition[] {
    return this.link === 'live' || this.link === 'stale' ? (this.moment?.status.conditions ?? []) : [];
  }

  conditionOf(channel: string): Condition | undefined {
    return this.conditions.find(({ type, detail }) => detail.channel === channel || CHANNELS_OF[type]?.test(channel));
  }

  /** Seconds since a time by the rig's clock. Null while that clock is not being heard. */
  ageS(time: string | null): number | null {
    const now = this.link === 'live' ? this.moment?.time : null;
    return now && time ? Math.max(0, (Date.parse(now) - Date.parse(time)) / 1000) : null;
  }

  /** On a rig with no hole depth channel, the bit's depth stands in while it is at the bottom. */
  get holeDepth(): number | null {
    const bit = this.now('bit_depth');
    return this.now('hole_depth') ?? (bit === null || this.drilling ? bit : Math.max(bit, this.latest?.depth_m ?? bit));
  }

  /** The latest forecast, while it still speaks of the rock at the bit. */
  get forecast(): Forecast | null {
    const { latest, holeDepth } = this;
    if (this.activity === 'trip') return null;
    return latest && holeDepth !== null && Math.abs(holeDepth - latest.depth_m) <= FORECAST_REACH_M ? latest : null;
  }

  /** Seconds since any source gave a depth; null if none has since the gateway started. */
  get depthAgeS(): number | null {
    if (this.moment?.office) return this.moment.office.dataAgeS;
    const depths = this.moment?.readings.flat().filter(({ channel }) => /^(hole|bit)_depth$/.test(channel)) ?? [];
    const ages = depths.flatMap(({ ageMs, value }) => (ageMs === null || value === null ? [] : [ageMs / 1000]));
    return ages.length > 0 ? Math.min(...ages) : null;
  }
}
