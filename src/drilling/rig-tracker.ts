import { noteBit, noteWellName, placeOf, startRun } from './bit-run.js';
import type { NumericChannel, Sample } from './channels.js';
import { resolutionOf } from './coarse-depth.js';
import { Conditions } from './conditions.js';
import { watchDepthFollows, watchDepthUnits, watchWobZero } from './cross-checks.js';
import type { WellRow } from './depth-row.js';
import type { Detail, Notice, Report } from './event.js';
import { BIT_DEPTH, BIT_SIZE, HOLE_DEPTH, newGauges, readGauges, WOB } from './gauges.js';
import { newHoleDepth } from './hole-depth.js';
import { NewHole, type Progress } from './new-hole.js';
import { holeGrew, holeWaited, loseSight, stayedOnBottom } from './on-bottom.js';
import { openRowAt } from './open-row.js';
import { bitAtSurface, type Connecting, connecting, extendPause } from './pause.js';
import { type RigState, readActivity, readSlips, stateOf } from './rig-activity.js';
import { advanceClock, type Interval, resumedRigClock } from './rig-clock.js';
import { addReadings } from './row-readings.js';
import { rowGiven, watchRows } from './row-watch.js';
import { forgetSilence, watchAllFrozen, watchFrozen, watchRanges, watchSilence, watchTooLow } from './sensor-watch.js';
import type { Stretch } from './stretch.js';
import { type Thresholds, withDefaultThresholds } from './thresholds.js';
import { DEFAULT_RIG, Gathered, type Tracker, type TrackerOutput, type TrackerSettings } from './tracker.js';
import { copyCheckpoint, newCheckpoint, type TrackerCheckpoint } from './tracker-checkpoint.js';
import { noteRow, offerName, type Place } from './well.js';

export type { RigState, TrackerCheckpoint };

/** One garbled packet must not start a well, so a new name has to stand for this many samples. */
const RENAMING_SAMPLES = 3;
/** A loaded bit that goes down old hole this many times faster than it drilled is reaming. */
const REAMING_FASTER = 1.5;

/** Follows a rig through its samples, and gives its state, a row for each metre of new hole, and events. */
export class RigTracker implements Tracker {
  /** The time that the last sample added to the rig's state: none after a gap, or for a sample that was ignored. */
  seenS = 0;
  /** The last sample's numbers, without those that are not believed. */
  readonly gauges = newGauges();
  private readonly limits: Thresholds;
  private readonly rig: string;
  private readonly memory: TrackerCheckpoint;
  private readonly newHole: NewHole;
  private readonly conditions: Conditions;
  private readonly output = new Gathered();

  /** Throws if the checkpoint is damaged or of another version. */
  constructor({ thresholds, rig = DEFAULT_RIG }: TrackerSettings = {}, checkpoint?: TrackerCheckpoint) {
    this.limits = withDefaultThresholds(thresholds);
    this.rig = rig;
    this.memory = checkpoint === undefined ? newCheckpoint() : copyCheckpoint(checkpoint);
    this.conditions = new Conditions(this.memory.standing, this.report);
    this.newHole = new NewHole(this.memory, this.gauges, this.limits, rig, this.report, (row) => {
      this.output.pending.rows.push(row);
      rowGiven(this.memory.rowWatch, this.conditions);
    });
  }

  /** Carries on below the last stored row when there is no checkpoint. `run` may have begun since that row. */
  static afterRow(row: WellRow, settings: TrackerSettings = {}, run = row.run): RigTracker {
    const memory = newCheckpoint();
    const { bit_footage = 0, bit_size = null, bit_type = '' } = row.readings;
    const well = { ...memory.run.well, name: row.well, wellbore: row.wellbore };
    noteRow(well, row.depth);
    const [top, lastRow] = run === row.run ? [row.depth - bit_footage, row.depth] : [null, null];
    memory.run = { number: run, well, top, lastRow, bitSize: bit_size, bitType: bit_type };
    memory.clock = resumedRigClock(row.time, withDefaultThresholds(settings.thresholds).gap_s);
    memory.hole.depth = row.depth;
    memory.hole.paceSPerM = 3600 / row.rop;
    openRowAt(memory.row, row.depth);
    return new RigTracker(settings, memory);
  }

  get place(): Place {
    return placeOf(this.memory.run);
  }

  get state(): RigState {
    return stateOf(this.memory.activity, this.memory.drilling);
  }

  get holeDepth(): number | null {
    return this.memory.hole.depth;
  }

  /** The new hole that the last sample showed. */
  get stretch(): Stretch | null {
    return this.newHole.stretch;
  }

  /** The time of the last sample. */
  get time(): number | null {
    return this.memory.clock.time;
  }

  checkpoint(): TrackerCheckpoint {
    return copyCheckpoint(this.memory);
  }

  /** The checkpoint, for `JSON.stringify`, which needs no copy. */
  toJSON(): TrackerCheckpoint {
    return this.memory;
  }

  /** Says that samples were missed, however short the silence. The next sample reports a `data_gap`. */
  declareGap(): void {
    this.memory.gapDeclared = this.memory.clock.time !== null;
  }

  /** Offers a name to a well that has none and has made no hole, or to one that the next sample begins. */
  offerName(name: string | undefined): void {
    offerName(this.memory.run.well, name, this.rig);
  }

  /** What is wrong with the sensors, or stops the rows, now. */
  get problems(): Notice[] {
    return this.conditions.all;
  }

  /** The connection under way, if there is one. */
  get connection(): Connecting | null {
    const { pause, activity, drilling, hole, run } = this.memory;
    const lift = Number(hole.depth) - this.gauges[BIT_DEPTH];
    return drilling || run.top === null ? null : connecting(pause, activity.inSlips, lift);
  }

  /** Whether a value of this channel is not to be believed now, whatever it is. */
  distrusts(channel: NumericChannel): boolean {
    const { conditions } = this;
    const isDepth = channel === 'hole_depth' || channel === 'bit_depth';
    return (
      conditions.has('readings_frozen') ||
      conditions.has('sensor_frozen', channel) ||
      (isDepth && conditions.has('depth_units_differ'))
    );
  }

  /** Samples come in order of time. One with an earlier time is from a clock that has been set back. */
  push(sample: Sample): TrackerOutput {
    const { memory, gauges, limits, conditions } = this;
    const { clock, activity, bottom, sensors, run } = memory;
    this.seenS = 0;
    this.newHole.stretch = null;
    if (!Number.isFinite(sample.time) || sample.time === clock.time) return this.output.take();
    const outOfRange = readGauges(sample, gauges);
    const interval = advanceClock(clock, sample.time, limits.gap_s);
    const seconds = interval === 'timed' && !memory.gapDeclared ? clock.intervalS : this.loseSight(interval);
    const runBefore = run.number;
    this.followName(sample);
    watchRanges(sensors, sample, outOfRange, seconds, conditions);
    const depthMoved = gauges[HOLE_DEPTH] > (memory.checks.holeDepth ?? Number.POSITIVE_INFINITY);
    const frozen = watchAllFrozen(sensors, gauges, activity.loaded ? seconds : 0, depthMoved, conditions);
    if (watchDepthUnits(memory.checks, gauges, conditions) || frozen) {
      loseSight(bottom, seconds, false);
      memory.drilling = false;
      return this.output.take();
    }
    this.seenS = seconds;
    // Rows close before the sample's other channels are looked at, so it gives them only the crossing time.
    const before = memory.hole.depth;
    const progress = this.newHole.follow(sample.time, seconds);

    watchSilence(sensors, sample, memory.drilling ? seconds : 0, conditions);
    watchTooLow(sensors, gauges, memory.drilling ? seconds : 0, conditions);
    watchFrozen(sensors, gauges, memory.drilling ? seconds : 0, limits.frozen_s, conditions);
    readActivity(activity, gauges, seconds, limits);
    this.followBit(progress, before, seconds);
    readSlips(activity, gauges, seconds, memory.drilling, limits);
    if (memory.hole.doubted === null) watchDepthFollows(memory.checks, gauges, bottom, memory.hole.depth, conditions);
    this.watchRows(progress, seconds);
    noteBit(run, gauges[BIT_SIZE], sample.bit_type, this.report);
    if (run.number !== runBefore) forgetSilence(sensors, conditions);
    if (memory.drilling && seconds > 0 && this.isInOpenRow())
      addReadings(memory.readings, sample, gauges, seconds, progress === 'none');
    return this.output.take();
  }

  /** A bit depth alone also grows on the way down to the bottom, so it counts only while it drills. */
  private watchRows(progress: Progress, seconds: number): void {
    const { memory, gauges } = this;
    const depth =
      gauges[HOLE_DEPTH] ||
      ((memory.activity.loaded && memory.activity.pumpsOn) || progress === 'drilled' ? gauges[BIT_DEPTH] : Number.NaN);
    if (Number.isNaN(depth) || progress === 'run_in') return;
    const reaming = !gauges[HOLE_DEPTH] && depth <= memory.row.reached && progress !== 'drilled';
    const fastestM = reaming ? (REAMING_FASTER * seconds) / Number(memory.hole.paceSPerM) : Number.POSITIVE_INFINITY;
    const behind = reaming || depth < memory.row.reached - 1;
    const growth = { depth, seconds, fastestM, drilled: progress === 'drilled', behind };
    watchRows(memory.rowWatch, growth, this.limits, this.conditions);
  }

  private readonly report: Report = (type, detail) => {
    const { clock, hole } = this.memory;
    this.output.pending.events.push({
      type,
      time: clock.time,
      depth: hole.depth,
      detail: detail as Detail,
      ...this.place,
    });
  };

  private followName({ well: name = '', time }: Sample): void {
    const { run, renaming, hole } = this.memory;
    renaming.samples = name === renaming.name ? Math.min(RENAMING_SAMPLES, renaming.samples + 1) : 1;
    renaming.name = name;
    const believed = run.well.drilled.depth === null || renaming.samples === RENAMING_SAMPLES;
    if (noteWellName(run, believed ? name : undefined, this.rig, time, this.report))
      Object.assign(hole, newHoleDepth());
  }

  private depthRead(): number {
    return this.gauges[Number.isNaN(this.gauges[HOLE_DEPTH]) ? BIT_DEPTH : HOLE_DEPTH];
  }

  /** Notes an interval that cannot be timed, and returns the seconds to count for it. */
  private loseSight(interval: Interval): number {
    const { memory } = this;
    const { intervalS } = memory.clock;
    const stepS = memory.clock.usualStepS ?? 0;
    const gain = this.depthRead() - (memory.hole.depth ?? Number.NaN);
    const missed = interval === 'gap' || memory.gapDeclared;
    // The bit was drilling and has gone on by no more than a sample's worth, so it is the clock that leapt.
    const leapt = memory.drilling && gain > 0 && gain * (memory.hole.paceSPerM ?? Number.NaN) < 2 * stepS;
    if (interval === 'stepped_back' || (interval === 'gap' && leapt && !memory.gapDeclared)) {
      this.report('clock_step', { step_s: intervalS });
    } else if (missed) {
      this.report('data_gap', { duration_s: intervalS });
      memory.run.well.silenceS = Math.max(memory.run.well.silenceS, intervalS);
    }
    loseSight(memory.bottom, Math.abs(intervalS), interval === 'dropout' && !missed);
    memory.gapDeclared = false;
    return missed || interval === 'stepped_back' ? 0 : intervalS;
  }

  private followBit(progress: Progress, depthBefore: number | null, seconds: number): void {
    const { memory, gauges, limits } = this;
    const { bottom, activity, pause, hole } = memory;
    const { depth } = hole;
    if (depth === null) return;
    if (progress === 'drilled' || progress === 'run_in') {
      holeGrew(bottom, depth - (depthBefore ?? depth), depth, gauges, activity, limits);
      bottom.fromStep = this.stretch?.endedUnseen ?? false;
    } else if (progress === 'none') {
      holeWaited(bottom, seconds, depth, gauges, activity, limits);
    }
    if (progress === 'drilled') {
      memory.drilling = !bottom.left && !(bottom.heavy && activity.unloaded);
      return;
    }
    memory.drilling &&=
      stayedOnBottom(bottom, 0, resolutionOf(memory.coarse), limits) && (bottom.offS === 0 || activity.loaded);
    extendPause(pause, seconds, depth, gauges, activity, activity.loaded && !bottom.seenToLeave);
    // A bit depth of zero is as likely a sensor that has dropped out.
    const lift = depth - (gauges[BIT_DEPTH] || Number.NaN);
    watchWobZero(memory.checks, gauges[WOB], lift, seconds, activity, limits, this.conditions);
    if (bitAtSurface(pause, depth, gauges)) {
      startRun(memory.run, { reason: 'bit_trip' }, this.report);
    }
  }

  /** False while the depth is past the open row, or may be after a gap: those readings are another metre's. */
  private isInOpenRow(): boolean {
    const { hole, row, bottom } = this.memory;
    return (hole.depth ?? row.depth) < row.depth && !(bottom.unseenS > 0 && hole.doubted !== null);
  }
}
