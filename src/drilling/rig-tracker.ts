import { bitChanged, startRun } from './bit-run.js';
import type { Sample } from './channels.js';
import type { DepthRow } from './depth-row.js';
import type { RigEvent } from './event.js';
import { BIT_DEPTH, BIT_SIZE, BLOCK, HOLE_DEPTH, newGauges, readGauges, WOB } from './gauges.js';
import { DEPTH_NOISE_M, type DepthVerdict, isTooFast, judgeDepth, SMALLEST_CORRECTION_M } from './hole-depth.js';
import { hasKickedOff } from './kick-off.js';
import { holeGrew, holeWaited, stayedOnBottom } from './on-bottom.js';
import { closeRow, drillInto, openRowAt, retimeLatest, type Stretch } from './open-row.js';
import { bitAtSurface, extendPause, restartPause, wasConnection } from './pause.js';
import { type RigState, readActivity, readSlips, stateOf } from './rig-activity.js';
import { advanceClock, type HoleSeen, type Interval, judgeOldTime } from './rig-clock.js';
import { addReadings } from './row-readings.js';
import { type Report, watchDepthFollows, watchFrozen, watchRanges, watchWobZero } from './sensor-watch.js';
import { type Thresholds, withDefaultThresholds } from './thresholds.js';
import { copyCheckpoint, newCheckpoint, type TrackerCheckpoint } from './tracker-checkpoint.js';

export type { RigState, TrackerCheckpoint };

export interface TrackerOutput {
  readonly rows: readonly DepthRow[];
  readonly events: readonly RigEvent[];
}

const QUIET: TrackerOutput = Object.freeze({ rows: Object.freeze([]), events: Object.freeze([]) });

/** The length of hole over which the recent pace is averaged. */
const PACE_MEMORY_M = 0.5;

/** Follows a rig through its samples, and gives its state, a row for each metre of new hole, and events. */
export class RigTracker {
  private readonly limits: Thresholds;
  private readonly memory: TrackerCheckpoint;
  private readonly gauges = newGauges();
  private output: { rows: DepthRow[]; events: RigEvent[] } | null = null;

  /** Throws if the checkpoint is damaged or of another version. */
  constructor(thresholds?: Partial<Thresholds>, checkpoint?: TrackerCheckpoint) {
    this.limits = withDefaultThresholds(thresholds);
    this.memory = checkpoint === undefined ? newCheckpoint() : copyCheckpoint(checkpoint);
  }

  /** Carries on below the last stored row, in its run, when there is no checkpoint. */
  static afterRow(row: DepthRow, thresholds?: Partial<Thresholds>): RigTracker {
    const memory = newCheckpoint();
    const { bit_footage = 0, bit_size = null, bit_type = '' } = row.readings;
    memory.run = {
      number: row.run,
      top: row.depth - bit_footage,
      lastRow: row.depth,
      bitSize: bit_size,
      bitType: bit_type,
    };
    memory.clock.time = row.time;
    memory.hole.depth = row.depth;
    memory.hole.paceSPerM = 3600 / row.rop;
    openRowAt(memory.row, row.depth);
    return new RigTracker(thresholds, memory);
  }

  get state(): RigState {
    return stateOf(this.memory.activity, this.memory.drilling);
  }

  get holeDepth(): number | null {
    return this.memory.hole.depth;
  }

  checkpoint(): TrackerCheckpoint {
    return copyCheckpoint(this.memory);
  }

  /** Says that samples were missed, however short the silence. The next sample reports a `data_gap`. */
  declareGap(): void {
    this.memory.gapDeclared = this.memory.clock.time !== null;
  }

  push(sample: Sample): TrackerOutput {
    const { memory, gauges, limits } = this;
    const { clock, activity, bottom, sensors } = memory;
    if (!Number.isFinite(sample.time)) return QUIET;
    const outOfRange = readGauges(sample, gauges);
    const interval =
      clock.time === null || sample.time > clock.time
        ? advanceClock(clock, sample.time, limits.gap_s)
        : judgeOldTime(clock, sample.time, this.holeSeen());
    if (interval === 'late') return QUIET;

    const seconds = interval === 'timed' && !memory.gapDeclared ? clock.intervalS : this.loseSight(interval);
    watchRanges(sensors, sample, outOfRange, seconds, this.report);
    // Rows close before the sample's other channels are looked at, so it gives them only the crossing time.
    const before = memory.hole.depth;
    const verdict = this.followDepth(sample.time, seconds);

    watchFrozen(sensors, gauges, memory.drilling ? seconds : 0, limits.frozen_s, this.report);
    readActivity(activity, gauges, seconds, limits);
    this.followBit(verdict, before, seconds);
    readSlips(activity, gauges, seconds, memory.drilling, limits);
    watchDepthFollows(sensors, gauges, bottom, this.report);
    if (bitChanged(memory.run, gauges[BIT_SIZE], sample.bit_type)) this.newRun('bit_change', 'the bit has changed');
    if (memory.drilling && seconds > 0) addReadings(memory.readings, sample, gauges, seconds);

    const output = this.output ?? QUIET;
    this.output = null;
    return output;
  }

  private readonly report: Report = (type, message, detail) => {
    const { clock, hole } = this.memory;
    this.output ??= { rows: [], events: [] };
    this.output.events.push({ type, time: clock.time, depth: hole.depth, message, detail });
  };

  private holeSeen(): HoleSeen {
    const { hole, row, holeSilentS } = this.memory;
    const depth = this.gauges[holeSilentS === null ? BIT_DEPTH : HOLE_DEPTH];
    if (depth > Math.max(hole.depth ?? depth, hole.doubted ?? 0, row.reached)) return 'new';
    return depth < (hole.depth ?? depth) - DEPTH_NOISE_M ? 'old' : 'same';
  }

  /** Notes an interval that cannot be timed, and returns the seconds to count for it. */
  private loseSight(interval: Interval): number {
    const { memory } = this;
    const { intervalS } = memory.clock;
    const stepS = memory.clock.usualStepS ?? 0;
    const gain = this.gauges[HOLE_DEPTH] - (memory.hole.depth ?? Number.NaN);
    const missed = interval === 'gap' || memory.gapDeclared;
    // The bit was drilling and has gone on by no more than a sample's worth, so it is the clock that leapt.
    const leapt = memory.drilling && gain > 0 && gain * (memory.hole.paceSPerM ?? Number.NaN) < 2 * stepS;
    if (interval === 'stepped_back' || (interval === 'gap' && leapt && !memory.gapDeclared)) {
      const message = `The clock stepped ${intervalS < 0 ? 'back' : 'forward'} by ${Math.abs(intervalS).toFixed(0)} s.`;
      this.report('clock_step', message, { step_s: intervalS });
    } else if (missed) {
      this.report('data_gap', `There were no samples for ${intervalS.toFixed(0)} s.`, { duration_s: intervalS });
    }
    memory.bottom.blind = true;
    memory.unseenS += Math.abs(intervalS);
    memory.gapDeclared = false;
    return missed || interval === 'stepped_back' ? 0 : intervalS;
  }

  private followDepth(time: number, seconds: number): DepthVerdict {
    const { memory, gauges, limits } = this;
    const { hole, bottom, activity } = memory;
    bottom.waitS += seconds;
    hole.silentS += seconds;
    if (!Number.isNaN(gauges[HOLE_DEPTH])) memory.holeSilentS = 0;
    else if (memory.holeSilentS !== null) memory.holeSilentS += seconds;
    const fromBit = memory.holeSilentS === null || memory.holeSilentS > limits.gap_s;
    const depth = gauges[fromBit ? BIT_DEPTH : HOLE_DEPTH];
    if (Number.isNaN(depth)) return 'still';

    if (fromBit && (hole.depth ?? depth) - depth > limits.new_run_m) {
      if (hasKickedOff(memory.kickOff, depth, hole.silentS, activity, limits)) return this.step(depth, false);
    }
    const stayed = stayedOnBottom(bottom, limits);
    const withinS = stayed ? bottom.waitS : hole.silentS + hole.doubtedForS;
    const verdict = judgeDepth(hole, { depth, fromBit, withinS, block: gauges[BLOCK] }, bottom, limits);
    if (verdict === 'stepped') return this.step(depth, fromBit);
    if (verdict !== 'drilled') return verdict;

    // Depth gained with nothing turning, pumping or pushing is the bit running into hole that was already there.
    const runningIn = activity.pumpsOff && !activity.rotating && !activity.loaded && withinS < limits.stall_s;
    const paceSPerM = runningIn || bottom.blind ? null : this.timeStretch(depth, stayed, withinS);
    if (paceSPerM !== null) this.drill(depth, paceSPerM, time);
    hole.depth = depth;
    return paceSPerM === null ? 'stepped' : 'drilled';
  }

  /** The on-bottom seconds per metre from the hole's bottom down to `depth`, or null where that is not known. */
  private timeStretch(depth: number, stayed: boolean, withinS: number): number | null {
    const { memory } = this;
    const { hole, bottom } = memory;
    const length = depth - (hole.depth ?? depth);
    const recent = hole.paceSPerM;
    if (!stayed) {
      // The bit left bottom and came back, each at some moment between two samples. Both ends take the earlier pace.
      const earlier = memory.earlierPaceSPerM ?? recent;
      if (earlier !== null) retimeLatest(memory.row, earlier, memory.clock.usualStepS ?? 0);
      hole.paceSPerM = earlier;
      return earlier && Math.min(earlier, Math.max(withinS, bottom.waitS) / length);
    }
    const pace = bottom.waitS / length;
    memory.earlierPaceSPerM = recent;
    hole.paceSPerM = (recent ?? pace) + (pace - (recent ?? pace)) * Math.min(1, length / PACE_MEMORY_M);
    return pace;
  }

  private drill(to: number, paceSPerM: number, endTime: number): void {
    const { hole, row, run, readings, pause, activity } = this.memory;
    if (run.top !== null && wasConnection(pause)) {
      row.connectionS += pause.seconds;
      const message = `A connection took ${(pause.seconds / 60).toFixed(1)} min from weight to weight.`;
      this.report('connection', message, { duration_s: pause.seconds });
    }
    const from = hole.depth ?? to;
    run.top ??= from;
    const stretch: Stretch = { from, to, paceSPerM, endTime, hasRpm: activity.hasRpm, slide: activity.slide };
    while (drillInto(row, stretch)) {
      const closed = closeRow(row, stretch, run, readings, this.limits.max_rop_m_h);
      if (closed) {
        this.output ??= { rows: [], events: [] };
        this.output.rows.push(closed);
      }
      readings.closed = true;
      openRowAt(row, Math.max(row.depth, from));
    }
  }

  /** Moves the bottom to a depth that no one saw drilled. */
  private step(depth: number, mayBeTrip: boolean): DepthVerdict {
    const { memory, limits } = this;
    const { hole, run } = memory;
    const from = hole.depth;
    const change = depth - (from ?? depth);
    const drilledUnseen = change > 0 && memory.unseenS > 0 && !isTooFast(change, memory.unseenS, limits);
    const expected = drilledUnseen || (mayBeTrip && run.top === null);
    hole.depth = depth;
    hole.doubted = memory.kickOff.from = null;
    if (from === null || (Math.abs(change) > limits.new_run_m && !expected)) {
      this.newRun(
        change < 0 ? 'shallower' : 'deeper',
        `the depth went from ${from?.toFixed(1)} to ${depth.toFixed(1)} m`,
      );
      hole.paceSPerM = memory.earlierPaceSPerM = null;
      memory.readings.closed = true;
      openRowAt(memory.row, depth);
    } else if (Math.abs(change) > SMALLEST_CORRECTION_M && !expected) {
      const message = `The depth was corrected from ${from.toFixed(2)} to ${depth.toFixed(2)} m.`;
      this.report('depth_correction', message, { from_m: from, to_m: depth, change_m: change });
    }
    return 'stepped';
  }

  private followBit(verdict: DepthVerdict, depthBefore: number | null, seconds: number): void {
    const { memory, gauges, limits } = this;
    const { bottom, activity, pause } = memory;
    const depth = memory.hole.depth;
    if (depth === null) return;
    const lift = depth - gauges[BIT_DEPTH];
    if (verdict === 'drilled' || verdict === 'stepped') {
      holeGrew(bottom, verdict === 'drilled' ? depth - (depthBefore ?? depth) : 0, depth, gauges, activity);
      memory.unseenS = 0;
    } else {
      holeWaited(bottom, seconds, lift, activity, limits);
    }
    if (verdict === 'drilled') {
      memory.drilling = !bottom.left;
      restartPause(pause, gauges);
      return;
    }
    if (verdict === 'stepped' && !memory.drilling && depthBefore !== null) bottom.left ||= !activity.loaded;
    memory.drilling =
      pause.seconds <= bottom.waitS + limits.stall_s &&
      bottom.offS === 0 &&
      stayedOnBottom(bottom, limits) &&
      memory.run.top !== null;
    extendPause(pause, seconds, depth, gauges, activity);
    watchWobZero(memory.sensors, gauges[WOB], lift, seconds, activity, limits, this.report);
    if (bitAtSurface(pause, depth, gauges)) this.newRun('bit_trip', 'the bit was pulled out of the hole');
  }

  private newRun(reason: string, because: string): void {
    const { run } = this.memory;
    if (startRun(run)) this.report('new_run', `Run ${run.number} begins: ${because}.`, { run: run.number, reason });
  }
}
