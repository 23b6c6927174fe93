import { BitWatch, type Raised } from '../advice/bit-watch.js';
import { PlanFollower } from '../advice/plan/follower.js';
import { type ForecastSettings, forecastSettingsSchema } from '../advice/settings.js';
import { isPhysical, type LogRecord, NUMERIC_CHANNELS, type Reading } from '../drilling/channels.js';
import { type ConstantsConfig, constantsFiller } from '../drilling/constants.js';
import type { DepthLogAccount } from '../drilling/depth-log/account.js';
import { DepthLogTracker } from '../drilling/depth-log-tracker.js';
import type { DepthRow, WellRow } from '../drilling/depth-row.js';
import type { Detail, EventDetail, Notice, Report, RigEvent } from '../drilling/event.js';
import { FinishedRows } from '../drilling/finished-rows.js';
import type { KnownPlan } from '../drilling/plan.js';
import { type RigState, RigTracker } from '../drilling/rig-tracker.js';
import { DEFAULT_RIG, type TrackerOutput, type TrackerSettings } from '../drilling/tracker.js';
import { defaultWellName, type Place } from '../drilling/well.js';
import { messageOf } from '../errors.js';
import type { Model } from '../infer/forecaster.js';
import { eventBody } from '../messages/event.js';
import type { LiveMessage } from '../messages/topics.js';
import { ForecastStage } from './forecast-stage.js';
import { type History, NO_HISTORY, restoreTrackState, type TrackState, trackStateText } from './history.js';
import { InOrder } from './in-order.js';
import { Merge, type MergeCheckpoint } from './merge/merge.js';
import type { MergedSource } from './merge/stream.js';
import type { Consumer, NumberedSample, PipelineRecord, StateSpan } from './records.js';
import { StateSpans } from './state-spans.js';

/** These bound what a restart replays: a few milliseconds of samples, and of rows through the model. */
const CHECKPOINT_SAMPLES = 1000;
const SNAPSHOT_ROWS = 100;
/** Without a usable snapshot the forecaster learns again from this many rows, which is past its longest memory. */
const REBUILD_ROWS = 500;

export interface PipelineSettings extends TrackerSettings {
  /** In the config's order. By default there is one. */
  sources?: readonly MergedSource[];
  constants?: ConstantsConfig;
  /** Null stops at rows, with no forecasts or advice. */
  forecast?: Partial<ForecastSettings> | null;
}

/**
 * The one path from readings to records: merge, track, forecast, advise. It does no I/O and reads no clock, so a log,
 * the library and a gateway all get the same records. Feed it a rig's readings, or a depth log's lines, or finished rows.
 */
export class Pipeline {
  private readonly order = new InOrder();
  private readonly merge: Merge;
  private readonly tracker: RigTracker;
  private readonly spans: StateSpans;
  private readonly depthLog: DepthLogTracker;
  private readonly finished: FinishedRows;
  private readonly following: PlanFollower;
  private readonly forecasts: ForecastStage | null;
  private readonly bit: BitWatch | null;
  private readonly fillConstants: (record: LogRecord) => void;
  /** The time for the merge's own events: by the wall clock where there is one. */
  private latestTime = 0;
  /** The last sample tracked and the last row given, and the last of each that a checkpoint covers. */
  private readonly reached = { sample: 0, row: 0 };
  private caughtUp = false;
  private readonly saved = { sample: 0, row: 0 };

  /** With a `history` it gives checkpoints, and `catchUp` must be called before it is fed. */
  constructor(
    private readonly settings: PipelineSettings,
    private readonly give: Consumer,
    private readonly history?: History,
  ) {
    const { sources = [{}], constants = {}, forecast = {} } = settings;
    const faults: EventDetail<'checkpoint_rebuilt'>[] = [];
    const track: TrackState = history
      ? restoreTrackState(history, settings, faults)
      : { tracker: new RigTracker(settings), span: null };
    this.merge = new Merge(
      sources,
      constants,
      history ?? NO_HISTORY,
      (numbered) => this.track(numbered, true),
      (type, detail) => this.reportAt(this.latestTime)(type, detail),
    );
    this.tracker = track.tracker;
    this.spans = new StateSpans(track.span);
    this.depthLog = new DepthLogTracker(settings);
    this.finished = new FinishedRows(settings);
    this.forecasts = forecast && this.restoreForecasts(forecast, faults);
    this.bit = forecast && new BitWatch(forecastSettingsSchema.parse(forecast), track.bit);
    this.fillConstants = constantsFiller(constants);
    this.reached.sample = this.saved.sample = history?.checkpointId ?? 0;
    this.reached.row = history?.rowCount ?? 0;
    const earlierRows = (count: number): WellRow[] => [...(history?.rows(Math.max(0, this.reached.row - count)) ?? [])];
    this.following = new PlanFollower(settings.rig ?? DEFAULT_RIG, track.plan ?? null, earlierRows);
    for (const fault of faults) this.reportAt(history?.now ?? 0)('checkpoint_rebuilt', fault);
  }

  /** Resolves once every record so far has been given. */
  get settled(): Promise<void> {
    return this.order.done;
  }

  /** What the rig was doing at the last sample. */
  get state(): RigState {
    return this.tracker.state;
  }

  /** The last sample's time. */
  get rigTime(): number | null {
    return this.tracker.time;
  }

  get well(): string | null {
    return this.tracker.place.well || null;
  }

  /** How many samples there have been, and the time of the latest since the start. */
  get samples(): { count: number; time: number | null } {
    return { count: this.merge.sampleId, time: this.merge.sampleTime };
  }

  /** How the lines of a depth log have been read so far. */
  get depthLogAccount(): DepthLogAccount {
    return this.depthLog.account;
  }

  /** What is wrong with the readings now, as the events that said so. */
  get problems(): Notice[] {
    return [...this.merge.conditions.all, ...this.tracker.problems];
  }

  /** The rig at that time by the wall clock. A value that is stale or not believed is null, as is the state with no depth. */
  now(time: number): Pick<LiveMessage, 'connection' | 'channels'> & { state: RigState | null } {
    const { merge, tracker } = this;
    const channels = merge.current(time);
    for (const channel of NUMERIC_CHANNELS) {
      const value = channels[channel];
      if (value !== null && (!isPhysical(channel, Number(value)) || tracker.distrusts(channel)))
        channels[channel] = null;
    }
    const stale = merge.sampleTime === null || (channels.hole_depth ?? channels.bit_depth) === null;
    return stale
      ? { state: null, connection: null, channels }
      : { state: tracker.state, connection: tracker.connection, channels };
  }

  /** Store it with the samples given so far, before acknowledging their input. */
  readonly mergeCheckpoint = (): MergeCheckpoint => this.merge.checkpoint();

  /** Takes a reading from the source at that index. `arrival` is by the wall clock, where there is one. */
  take(reading: Reading, source = 0, arrival: number | null = null): void {
    this.latestTime = arrival ?? reading.time ?? 0;
    this.merge.take(source, reading, arrival);
  }

  /** Call it a few times a second on a rig, with each source's link. Returns whether a wait has ended. */
  tick(now: number, connected: readonly boolean[] = []): boolean {
    this.latestTime = now;
    for (const [source, isUp] of connected.entries()) this.merge.streams[source].connected = isUp;
    return this.merge.tick(now);
  }

  /** Takes a line of a depth log. */
  takeLine(line: LogRecord): void {
    this.fillConstants(line);
    this.pass(this.depthLog.push(line));
  }

  /** Takes a finished depth row. */
  takeRow(row: DepthRow & Partial<Place>): void {
    const readings = { ...row.readings, hole_depth: row.depth, well: row.well };
    this.fillConstants(readings);
    const { hole_depth: _, well, ...filled } = readings;
    this.passRow(this.finished.place({ ...row, well, readings: filled }));
  }

  /** Takes a sample that has been merged and numbered already, such as a stored one. */
  takeSample(numbered: NumberedSample): void {
    this.track(numbered, false);
  }

  /** Gives again whatever had not been stored when the last pipeline stopped. Call it once the model is set. */
  catchUp(): void {
    const { history, reached, saved } = this;
    // These rows' forecasts are stored already.
    for (const row of history?.rows(Math.max(saved.row, reached.row - REBUILD_ROWS)) ?? [])
      this.forecasts?.push(row, () => {}, null);
    for (const numbered of history?.samples(reached.sample) ?? []) this.takeSample(numbered);
    this.caughtUp = true;
  }

  /** Takes effect from the next row. The model before it is no longer needed once the pipeline has `settled`. */
  setModel(model: Model | null): void {
    this.forecasts?.setModel(model);
    // Without this, a restart would learn the earlier rows again with the wrong model.
    if (this.caughtUp) this.checkpoint(true);
  }

  /** Takes effect from the next row. Call it before `catchUp` with the plan that was being followed. */
  setPlan(plan: KnownPlan | null): void {
    this.following.setPlan(plan);
    if (this.caughtUp) this.checkpoint(false);
  }

  get planStatus(): PlanFollower['status'] {
    return this.following.status;
  }

  /** Calls back once the records of everything taken so far have been given, and before any later ones. */
  afterRecords(callback: () => void): void {
    this.order.add(callback);
  }

  /** Says that no more input comes, and gives all that was held back. */
  end(): Promise<void> {
    this.merge.flush(true);
    if (this.spans.open) this.inTurn({ kind: 'state', span: { ...this.spans.open } });
    this.checkpoint(true);
    return this.settled;
  }

  /** Gives a checkpoint from which a restart has nothing to replay. What waits for a source goes on waiting then. */
  suspend(): Promise<void> {
    this.merge.flush(false);
    this.checkpoint(true);
    return this.settled;
  }

  /** Raises events from outside, at once, with that time and the present well and depth. */
  reportAt(time: number): Report {
    return (type, detail) => {
      const { place, holeDepth: depth } = this.tracker;
      const { rig = DEFAULT_RIG, constants } = this.settings;
      const well = place.well || (constants?.well ?? defaultWellName(rig, time));
      this.give({ kind: 'event', event: eventBody({ type, detail: detail as Detail, time, depth, ...place, well }) });
    };
  }

  private track(numbered: NumberedSample, isNew: boolean): void {
    const { tracker, reached } = this;
    const { id, sample, afterBreak } = numbered;
    reached.sample = id;
    if (afterBreak) tracker.declareGap();
    tracker.offerName(this.following.nameFor(sample));
    const output = tracker.push(sample);
    const ended = this.spans.follow(id, tracker);
    if (isNew) this.give({ kind: 'sample', id, sample, afterBreak, span: this.spans.open as StateSpan });
    if (ended) this.inTurn({ kind: 'state', span: ended });
    const alerts = this.bit?.takeSample(tracker) ?? [];
    // A checkpoint is committed with whatever is published, so a restart at any moment gives no message twice.
    this.order.together(() => {
      if (alerts.length > 0) this.raise(alerts, { time: sample.time, depth: tracker.holeDepth, ...tracker.place });
      if (this.pass(output) || alerts.length > 0 || id - this.saved.sample >= CHECKPOINT_SAMPLES)
        this.checkpoint(false);
    });
  }

  /** Returns whether there was anything to pass on. */
  private pass({ rows, events }: TrackerOutput): boolean {
    for (const event of events) this.inTurn({ kind: 'event', event: eventBody(event) });
    for (const row of rows) this.passRow(row);
    return rows.length + events.length > 0;
  }

  private passRow(row: WellRow): void {
    const guidance = this.following.push(row, (type, detail) =>
      this.inTurn({ kind: 'event', event: eventBody({ ...row, type, detail: detail as Detail }) }),
    );
    this.reached.row++;
    const advised = this.bit?.takeRow(row, guidance?.plan);
    if (advised) this.forecasts?.push(row, this.give, advised.advice, guidance ?? undefined);
    else this.inTurn({ kind: 'row', row });
    this.raise(advised?.events ?? [], row);
  }

  private raise(events: readonly Raised[], where: Place & Pick<RigEvent, 'time' | 'depth'>): void {
    for (const event of events) this.inTurn({ kind: 'event', event: eventBody({ ...where, ...event }) });
  }

  private inTurn(record: PipelineRecord): void {
    this.order.add(() => this.give(record));
  }

  private checkpoint(withSnapshot: boolean): void {
    const { reached, saved } = this;
    if (!this.history) return;
    const sampleId = reached.sample;
    const tracker = trackStateText({
      tracker: this.tracker,
      span: this.spans.open,
      plan: this.following.progress,
      bit: this.bit?.state,
    });
    const snapshot = withSnapshot || reached.row - saved.row >= SNAPSHOT_ROWS ? this.forecasts?.snapshot() : null;
    saved.sample = sampleId;
    if (snapshot) saved.row = reached.row;
    this.order.add(() => this.give({ kind: 'checkpoint', sampleId, tracker, snapshot: snapshot?.() ?? null }));
  }

  private restoreForecasts(
    settings: Partial<ForecastSettings>,
    faults: EventDetail<'checkpoint_rebuilt'>[],
  ): ForecastStage {
    const snapshot = this.history?.snapshot;
    try {
      const stage = new ForecastStage(settings, this.order, snapshot?.state);
      this.saved.row = snapshot?.seq ?? 0;
      return stage;
    } catch (error) {
      faults.push({ part: 'forecaster', reason: messageOf(error) });
      return new ForecastStage(settings, this.order);
    }
  }
}
