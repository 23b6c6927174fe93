import { CHANNELS, type Reading } from '../../drilling/channels.js';
import { Conditions, type Standing } from '../../drilling/conditions.js';
import type { ConstantsConfig } from '../../drilling/constants.js';
import type { Report } from '../../drilling/event.js';
import { type ClockListener, Clocks, type ClocksState, depthIn, newClocksState } from '../clock/clocks.js';
import { REMEMBERED_DEPTHS } from '../clock/order.js';
import type { History } from '../history.js';
import type { NumberedSample } from '../records.js';
import { packFeed, unpackFeed, type Value } from './feed.js';
import { newSamplerState, Sampler, type SamplerState } from './sampler.js';
import { type MergedSource, newStreamState, Stream, type StreamState } from './stream.js';
import { type Timed, Waiting } from './waiting.js';

const STATE_VERSION = 3;
/** About two days of a backlog at one reading a second, and 60 MB. Past it, the oldest go on without the others. */
const MAX_WAITING = 200_000;
/** A broker's redelivery is over sooner than this, or than `REMEMBERED_DEPTHS`. */
const LONGEST_REDELIVERY_MS = 10_000;
/** Depths that have waited this long for another source are a problem to be named. */
const LONG_WAIT_MS = 60_000;
/** A source that has been heard before has this much longer to connect after a start. */
const START_GRACE_MS = 10_000;

interface MergeState {
  version: number;
  clocks: ClocksState;
  streams: StreamState[];
  sampler: SamplerState;
  standing: Standing;
  readings: number;
}

type SavedState = Omit<MergeState, 'streams'> & { streams: (Omit<StreamState, 'feeds'> & { feeds: unknown[][] })[] };

/** What must be stored before a source acknowledges what it has given. */
export interface MergeCheckpoint {
  state: string;
  waiting: Timed[];
}

/** It holds only each channel's latest value and habits, which the sources soon give again. */
function restore(text: string | undefined, sourceCount: number): MergeState | null {
  try {
    const saved: SavedState = JSON.parse(String(text));
    if (saved.version !== STATE_VERSION || saved.streams.length !== sourceCount) return null;
    return { ...saved, streams: saved.streams.map((stream) => ({ ...stream, feeds: stream.feeds.map(unpackFeed) })) };
  } catch {
    return null;
  }
}

/**
 * Joins the readings of all sources into numbered samples, by their times and not by their arrival. A reading waits
 * until every source is complete through its time, or has been silent too long. It does no I/O and reads no clock.
 */
export class Merge {
  /** The id of the last sample, which is also how many there have been. */
  sampleId: number;
  /** The latest sample's time, since the start. */
  sampleTime: number | null = null;
  readonly conditions: Conditions;
  readonly streams: Stream[];
  private readonly state: MergeState;
  private readonly clocks: Clocks;
  private readonly sampler: Sampler;
  private readonly waiting = new Waiting();
  private readonly startedAt: number;
  private ignored: { count: number; since: number | null } | null = null;

  constructor(
    sources: readonly MergedSource[],
    constants: ConstantsConfig,
    history: History,
    give: (sample: NumberedSample) => void,
    private readonly report: Report,
  ) {
    const saved = restore(history.merge, sources.length);
    const streams = sources.map(newStreamState);
    const readings = history.waiting.at(-1)?.id ?? 0;
    const clocks = newClocksState(sources.length);
    this.state = saved ?? {
      version: STATE_VERSION,
      clocks,
      streams,
      sampler: newSamplerState(),
      standing: {},
      readings,
    };
    this.sampleId = history.sampleCount;
    this.startedAt = history.now;
    this.conditions = new Conditions(this.state.standing, report);
    this.streams = sources.map((source, index) => new Stream(source, this.state.streams[index]));
    this.clocks = new Clocks(this.state.clocks, this.listener());
    this.sampler = new Sampler(this.state.sampler, this.streams, constants, (sample) => {
      const afterBreak = !this.sampler.unbroken && !this.leadResumes;
      this.sampleTime = sample.time;
      give({ id: ++this.sampleId, sample, afterBreak });
    });
    this.sampler.unbroken = this.sampleId === 0;

    for (const { sample } of history.samples(Math.max(0, this.sampleId - REMEMBERED_DEPTHS))) {
      this.clocks.order[saved ? 'remember' : 'accept'](sample.time, depthIn(sample));
    }
    for (const timed of saved ? history.waiting : []) {
      this.waiting.add(timed);
      if (timed.isDepth) this.clocks.order.remember(Number(timed.time), depthIn(timed.reading));
    }
    for (const { state } of this.streams) state.absent = false;
  }

  /** `arrival` is by the wall clock, or null where there is none. */
  take(source: number, reading: Reading, arrival: number | null): void {
    this.clocks.take(source, reading, arrival);
    this.drain();
  }

  /** Ends the waits that have lasted too long, and returns whether anything changed. */
  tick(now: number): boolean {
    const before = [this.state.readings, this.waiting.length];
    this.clocks.tick(now);
    for (let first = this.waiting.first; first; first = this.waiting.first) {
      const since = Math.max(first.arrival, this.startedAt + START_GRACE_MS);
      const time = Number(first.time);
      if (now < since || !this.streams.map((stream) => stream.loseHope(time, since, now)).includes(true)) break;
      this.drain();
    }
    this.drain();
    this.nameLongWait(now);
    return this.state.readings !== before[0] || this.waiting.length !== before[1];
  }

  /** At a stop, what waits for a source stays for the next start. Once the input has `ended`, nothing does. */
  flush(ended: boolean): void {
    this.clocks.flush(ended);
    this.drain(ended);
  }

  /** The newest value of every channel at `now` by the wall clock; null where there is none, or it is stale. */
  current(now: number): Record<string, Value> {
    const values: Record<string, Value> = {};
    for (const stream of [this.streams[this.state.clocks.lead], ...this.streams]) stream?.show(values, now);
    this.sampler.fillConstants(values);
    return Object.fromEntries(
      CHANNELS.flatMap((channel) => (channel === 'time' ? [] : [[channel, values[channel] ?? null]])),
    );
  }

  checkpoint(): MergeCheckpoint {
    const streams = this.state.streams.map((stream) => ({ ...stream, feeds: stream.feeds.map(packFeed) }));
    return { state: JSON.stringify({ ...this.state, streams } satisfies SavedState), waiting: this.waiting.all };
  }

  /** Only a source that keeps what was sent while we were stopped, with its own times, carries on unbroken. */
  private get leadResumes(): boolean {
    const { lead, sources } = this.state.clocks;
    return !!this.streams[lead]?.source.resumes && sources[lead].timesDepth;
  }

  private completeThrough(source: number): number {
    const stream = this.streams[source];
    return stream.completeThrough(
      source === this.state.clocks.lead ? stream.feed(this.clocks.leadingDepth ?? 'hole_depth') : null,
    );
  }

  private drain(everything = false): void {
    const { waiting, sampler, streams } = this;
    const { lead } = this.state.clocks;
    if (waiting.length === 0) return;
    let through = Number.POSITIVE_INFINITY;
    for (let source = 0; source < streams.length && !everything; source++)
      through = Math.min(through, this.completeThrough(source));
    if (this.leadResumes) sampler.unbroken = true;
    for (let first = waiting.first; first; first = waiting.first) {
      // Before any depth has come, readings are kept for it, as far as there is room.
      const ready = first.time === null || (first.time <= through && (lead >= 0 || everything));
      if (!ready && waiting.length <= (lead >= 0 ? MAX_WAITING : REMEMBERED_DEPTHS)) break;
      waiting.shift();
      sampler.take(first, lead, waiting.first?.time);
    }
  }

  private nameLongWait(now: number): void {
    const { first } = this.waiting;
    const waited = first?.isDepth && now - Math.max(first.arrival, this.startedAt) > LONG_WAIT_MS;
    const lagMs = Number(this.state.clocks.order.newest) - Number(first?.time);
    for (const source of this.streams.keys()) {
      const name = this.nameOf(source);
      const behind = waited && lagMs > 3 * LONG_WAIT_MS && this.completeThrough(source) < Number(first.time);
      if (behind) this.conditions.open('source_behind', { source: name, behind_s: lagMs / 1000 });
      else if (!(lagMs > LONG_WAIT_MS)) this.conditions.clear('source_behind', name);
    }
  }

  private nameOf(source: number): string {
    return this.streams[source].source.name ?? `source ${source + 1}`;
  }

  private listener(): ClockListener {
    return {
      timed: (source, reading, time, arrival, isDepth) => {
        this.streams[source].hear(reading, time, arrival ?? 1);
        this.waiting.add({ id: ++this.state.readings, source, time, arrival: arrival ?? 0, reading, isDepth });
        if (!isDepth) return;
        if (this.ignored || this.sampleTime === null) this.conditions.clear('samples_ignored');
        this.ignored = null;
      },
      ignored: (arrival) => {
        this.ignored ??= { count: 0, since: arrival };
        const { since } = this.ignored;
        if (++this.ignored.count <= REMEMBERED_DEPTHS && Number(arrival) - Number(since) < LONGEST_REDELIVERY_MS)
          return;
        this.conditions.open('samples_ignored', {
          latest: new Date(Number(this.state.clocks.order.newest)).toISOString(),
        });
      },
      wrongTime: (source, time) =>
        this.report('wrong_time', { source: this.nameOf(source), stamp: new Date(time).toJSON() }),
      setBack: (stepMs) => {
        this.drain(true);
        for (const stream of this.streams) stream.shift(stepMs - 1);
        Object.assign(this.state.sampler, { time: null, depthTime: null });
      },
      offset: (source, changeMs, offsetMs) => {
        this.waiting.keep((timed) => timed.source !== source);
        this.streams[source].shift(changeMs);
        this.report('clock_offset', { source: this.nameOf(source), offset_s: -offsetMs / 1000 });
      },
    };
  }
}
