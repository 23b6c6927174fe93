import { type Channel, isNumericChannel, NUMERIC_FACTS, type NumericChannel } from '../../drilling/channels.js';

export type Measured = Exclude<Channel, 'time'>;
export type Value = number | string | null;

/** Several missed reports of a sensor that reports every few seconds, and well under the time a metre takes. */
export const DEFAULT_STALE_S = 30;
/** A sensor that reports on a timer is not stale until it has missed this many reports. */
export const STALE_REPORTS = 3;
/** One repeat may be a sender that has reconnected. This many show a timer. */
const TIMER_REPEATS = 2;
/** So many new values at an even pace are noise on a timer. A setting needs more, as it also ramps up and down. */
const TIMER_STREAK = { measurement: 10, setting: 120 };
const EVEN_PACE = 2.5;
/** A sender that has kept silent and then had news may send only changes. Its ramps are even too, so it starts this far back. */
const STREAK_AFTER_SILENCE = -110;
/** No timer is slower than this. A measurement of the rock or the mud is no longer true after it, however it is sent. */
const LONGEST_HOLD_MS = 600_000;
/** A load or a pressure can stay inside a sender's deadband for a whole stand. */
const LONGEST_LOAD_HOLD_MS = 3_600_000;

/** One source's values of one channel, and how it sends them: on a timer, or only when they change. Plain JSON. */
export interface Feed {
  channel: Measured;
  /** The value that samples take, and its time by the rig's clock. */
  value: Value;
  time: number | null;
  gapMs: number;
  streak: number;
  repeats: number;
  repeatMs: number;
  /** The newest value to have come, which may be waiting for its turn, with its time and its arrival. */
  newest: Value;
  stamp: number | null;
  arrival: number;
  /** How far behind its source's other readings it has lately come; null if it never has. */
  lagMs: number | null;
  /** The wait for it has been given up until it is heard again. */
  absent: boolean;
}

export function newFeed(channel: Measured): Feed {
  const habit = { gapMs: 0, streak: 0, repeats: 0, repeatMs: 0 };
  return {
    channel,
    value: null,
    time: null,
    ...habit,
    newest: null,
    stamp: null,
    arrival: 0,
    lagMs: null,
    absent: false,
  };
}

const FIELDS = Object.keys(newFeed('wob')) as (keyof Feed)[];

/** A checkpoint is written with every sample, and the fields' names would be half of it. */
export function packFeed(feed: Feed): unknown[] {
  return FIELDS.map((field) => feed[field]);
}

export function unpackFeed(values: readonly unknown[]): Feed {
  return Object.fromEntries(FIELDS.map((field, at) => [field, values[at]])) as unknown as Feed;
}

export function hasRepeated({ repeats }: Feed): boolean {
  return repeats >= TIMER_REPEATS;
}

/** Positions, dimensions and names stop changing for good reason, and so does anything that has come to rest at zero. */
function kindOf({ channel, value }: Feed): 'position' | 'setting' | 'measurement' {
  if (!isNumericChannel(channel) || value === 0) return 'position';
  const { inRow, steady } = NUMERIC_FACTS[channel];
  return inRow === 'last' || inRow === 'none' ? 'position' : steady ? 'setting' : 'measurement';
}

export function isOnTimer(feed: Feed): boolean {
  if (hasRepeated(feed)) return true;
  const kind = kindOf(feed);
  return kind !== 'position' && feed.streak >= TIMER_STREAK[kind];
}

/** How long its value holds without news, while its source is alive. */
export function holdMs(feed: Feed): number {
  if (isOnTimer(feed)) return Math.max(1000 * DEFAULT_STALE_S, STALE_REPORTS * Math.max(feed.repeatMs, feed.gapMs));
  if (kindOf(feed) !== 'measurement') return Number.POSITIVE_INFINITY;
  return NUMERIC_FACTS[feed.channel as NumericChannel].restless ? LONGEST_LOAD_HOLD_MS : LONGEST_HOLD_MS;
}

/** Takes a value in its turn. One that is older than the value held changes nothing. */
export function renew(feed: Feed, value: Value, time: number | null): void {
  const gapMs = time === null || feed.time === null ? 0 : time - feed.time;
  if (gapMs < 0) return;
  if (gapMs > 1000 * DEFAULT_STALE_S && gapMs > holdMs(feed) && value !== feed.value) {
    // It came back with news after it was given up for dead, so it has to show a timer again.
    feed.repeats = feed.repeatMs = feed.gapMs = 0;
    feed.streak = STREAK_AFTER_SILENCE;
  } else if (gapMs > 0 && value !== null) {
    const isEven = gapMs < EVEN_PACE * feed.gapMs && feed.gapMs < EVEN_PACE * gapMs;
    const wasSilent = feed.streak < 0 || (feed.gapMs > 0 && gapMs > 1000 * DEFAULT_STALE_S);
    feed.streak = isEven ? feed.streak + 1 : wasSilent ? STREAK_AFTER_SILENCE : 0;
    feed.gapMs = Math.min(gapMs, LONGEST_HOLD_MS);
    if (value === feed.value && gapMs <= LONGEST_HOLD_MS) {
      feed.repeats = Math.min(TIMER_REPEATS, feed.repeats + 1);
      feed.repeatMs = gapMs;
    }
  }
  feed.value = value;
  feed.time = time;
}
