import { startRun, startRunAt } from './bit-run.js';
import { refineDepth, resolutionOf, withBlock } from './coarse-depth.js';
import type { WellRow } from './depth-row.js';
import type { Report } from './event.js';
import { BIT_DEPTH, BLOCK, type Gauges, HOLE_DEPTH } from './gauges.js';
import {
  BRISK_ROP_M_H,
  DEPTH_NOISE_M,
  type DepthReading,
  isTooFast,
  judgeDepth,
  SMALLEST_CORRECTION_M,
} from './hole-depth.js';
import { hasKickedOff } from './kick-off.js';
import { holeStepped, longestDrillingS, stayedOnBottom } from './on-bottom.js';
import { closeRow, drillInto, openRowAt, ropOf, uncountLatest } from './open-row.js';
import { endConnection, restartPause, TOUCH_M } from './pause.js';
import { dropWait } from './row-readings.js';
import type { Stretch } from './stretch.js';
import { RESUME_M, timeStretch } from './stretch-time.js';
import type { Thresholds } from './thresholds.js';
import type { TrackerCheckpoint } from './tracker-checkpoint.js';
import { movedUnseen, stepToDepth } from './well.js';

/** A gain of less than a centimetre, made this many times slower than the hole before it, may be a recorder's smoothing. */
const CREEP = { m: 0.0099, slower: 10 };
/** The furthest that heave is taken to carry a depth reading past the bottom. */
const HEAVE_M = 0.6;
/** Rows cannot wait for the bit to get below hole that a correction has put this far ahead of it. */
const LONGEST_REDRILL_M = 3;

/** `drilled` and `run_in` both deepen the hole, and only the first counts towards a row. */
export type Progress = 'none' | 'drilled' | 'run_in' | 'stepped';

/**
 * Turns depth readings into timed stretches of new hole, and those into rows. It runs before the rest of a sample is
 * read, so what it knows of pumps, weight and rotation is from the sample before.
 */
export class NewHole {
  /** The latest hole that was drilled, until the tracker clears it. */
  stretch: Stretch | null = null;

  constructor(
    private readonly memory: TrackerCheckpoint,
    private readonly gauges: Gauges,
    private readonly limits: Thresholds,
    private readonly rig: string,
    private readonly report: Report,
    private readonly give: (row: WellRow) => void,
  ) {}

  follow(time: number, seconds: number): Progress {
    const { memory, gauges, limits } = this;
    const { hole, bottom, activity } = memory;
    bottom.waitS += seconds;
    hole.silentS += seconds;
    // A recorder that has lost its hole depth often reads zero.
    const logged = gauges[HOLE_DEPTH] || Number.NaN;
    if (!Number.isNaN(logged)) memory.holeSilentS = 0;
    else if (memory.holeSilentS !== null) memory.holeSilentS += seconds;
    const fromBit = memory.holeSilentS === null || memory.holeSilentS > limits.gap_s;
    const read = fromBit ? gauges[BIT_DEPTH] : logged;
    if (Number.isNaN(read)) return 'none';
    if (hole.depth === null) return this.step(read, read, fromBit);
    const resolutionM = resolutionOf(memory.coarse);
    const leapM = Math.max(resolutionM, memory.coarse.renewalM);
    const [wasRefined, wasDoubted] = [memory.coarse.pipeM !== null, hole.doubted !== null];
    const depth = refineDepth(memory.coarse, read, gauges[BLOCK], bottom.left);
    const gain = depth - hole.depth;
    if (fromBit && -gain > limits.new_run_m && hasKickedOff(memory.kickOff, depth, hole.silentS, activity, limits)) {
      return this.step(hole.depth, depth, false);
    }
    if (gain < -limits.on_bottom_m) bottom.receded = true;
    // The depth swings past the bottom, with none of the weight that drilling took: the rig is heaving.
    const swings = bottom.receded || hole.doubted !== null;
    if (swings && bottom.loaded && activity.unloaded && gain > 0 && gain < HEAVE_M) return 'none';
    const stayed = stayedOnBottom(bottom, Math.min(hole.silentS, longestDrillingS(gain)), resolutionM, limits);
    const intervalS = hole.silentS;
    const withinS = stayed ? bottom.waitS : intervalS + hole.doubtedForS;
    const reading: DepthReading = { depth, gain, fromBit, withinS, block: gauges[BLOCK], resolutionM: leapM };
    const verdict = judgeDepth(hole, reading, bottom, limits);
    if (verdict === 'stepped') return this.step(hole.depth, depth, fromBit);
    if (verdict !== 'drilled' || (stayed ? this.isCreeping(gain) : gain < RESUME_M)) return 'none';

    const from = hole.depth;
    // A reading that was believed late has the block's hole on top of it, which must not fall to the next interval.
    const to = bottom.left && memory.coarse.stood ? withBlock(memory.coarse, read, gauges[BLOCK]) : depth;
    const progress = this.isRunningIn(reading) ? 'run_in' : 'drilled';
    if (progress === 'drilled') {
      if (!stayed) {
        uncountLatest(memory.row);
        dropWait(memory.readings);
      }
      this.endPause(gain, seconds - gain * (hole.paceSPerM ?? 0), stayed);
      const stale = bottom.unseenS > 0 || wasDoubted || (wasRefined && memory.coarse.pipeM === null);
      this.drill(timeStretch({ from, to, time, intervalS, stayed, resolutionM, stale }, memory, gauges, limits));
    }
    hole.depth = to;
    return progress;
  }

  /** Such a gain waits until it has grown, by when the weight shows whether the bit met hard rock or was lifted. */
  private isCreeping(gain: number): boolean {
    const { hole, bottom } = this.memory;
    return gain < CREEP.m && bottom.loaded && bottom.waitS > CREEP.slower * gain * (hole.paceSPerM ?? Number.NaN);
  }

  /** Whether the depth grew because the bit went down hole that was already there, as when a log begins on a trip. */
  private isRunningIn({ gain, withinS, fromBit }: DepthReading): boolean {
    const { loaded, unloaded, pumpsOff, rotating } = this.memory.activity;
    if (loaded) return false;
    const brisk = gain > (BRISK_ROP_M_H * withinS) / 3600 + DEPTH_NOISE_M;
    return fromBit ? (pumpsOff && !rotating) || (brisk && (pumpsOff || unloaded)) : brisk && pumpsOff;
  }

  /** `lastS` is what the latest interval adds to the pause, once the drilling in it is taken out. */
  private endPause(gain: number, lastS: number, stayed: boolean): void {
    const { run, pause, row, hole, activity } = this.memory;
    // A bit that goes deeper with the pumps off is being set down, as when the slips go in.
    const setDown = !stayed && activity.pumpsOff && pause.pumpsOffS < pause.seconds && gain < TOUCH_M;
    const connection =
      run.top === null || hole.paceSPerM === null || setDown || (stayed && pause.touchedM !== null)
        ? null
        : endConnection(pause, lastS, Number(hole.depth), !stayed);
    if (connection) {
      row.connectionS += connection.duration_s;
      this.report('connection', connection);
    }
    const touchedM = stayed ? (pause.touchedM ?? Number.POSITIVE_INFINITY) + gain : (pause.touchedM ?? 0) + gain;
    if (connection || run.top === null || touchedM >= TOUCH_M) restartPause(pause, this.gauges);
    else Object.assign(pause, { touchedM, seconds: pause.seconds + this.memory.clock.intervalS, weighted: false });
  }

  private drill(stretch: Stretch): void {
    const { row, run, readings } = this.memory;
    const { max_rop_m_h } = this.limits;
    this.stretch = stretch;
    run.top ??= stretch.from;
    while (drillInto(row, stretch)) {
      const rop = ropOf(row);
      if (rop !== null && rop > 0 && rop <= max_rop_m_h)
        this.give(closeRow(row, rop, stretch, run, readings, max_rop_m_h));
      readings.closed = true;
      openRowAt(row, Math.max(row.depth, stretch.from));
    }
  }

  /** Moves the bottom to a depth that no one saw drilled. */
  private step(from: number, to: number, fromBit: boolean): Progress {
    const { memory, limits } = this;
    const { hole, run, bottom } = memory;
    const change = to - from;
    const drilledUnseen = change > 0 && bottom.unseenS > 0 && !isTooFast(change, bottom.unseenS + bottom.waitS, limits);
    // Until it has drilled, the deepest that the bit has been says little about the hole.
    const explained = (drilledUnseen && !movedUnseen(run.well)) || (fromBit && run.top === null);
    const otherHole = !explained && Math.abs(change) > limits.new_run_m;
    hole.depth = to;
    hole.doubted = memory.kickOff.from = null;
    hole.silentS = hole.doubtedForS = 0;
    holeStepped(bottom, this.gauges, limits);

    if (otherHole) {
      const moved = stepToDepth(run.well, to, limits.new_run_m, this.rig, memory.clock.time);
      startRunAt(run, from, to, moved, this.report);
      hole.paceSPerM = null;
    } else if (!explained && Math.abs(change) > SMALLEST_CORRECTION_M) {
      this.report('depth_correction', { from_m: from, to_m: to, change_m: change });
    }
    if (drilledUnseen) restartPause(memory.pause, this.gauges);
    const farAboveRows = !otherHole && (run.lastRow ?? run.well.drilled.depth ?? to) - to > LONGEST_REDRILL_M;
    if (farAboveRows) startRun(run, { reason: 'corrected', from_m: from, to_m: to }, this.report);
    // Hole that gave no row can be timed again.
    const undone = change < 0 && memory.row.depth - 1 > Math.max(to, run.lastRow ?? run.well.drilled.depth ?? to);
    if (otherHole || farAboveRows || undone || (run.top === null && run.well.drilled.depth === null)) {
      memory.readings.closed = true;
      openRowAt(memory.row, Math.max(to, run.lastRow ?? to));
    }
    return 'stepped';
  }
}
