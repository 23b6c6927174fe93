import { COARSE_M, resolutionOf, roundingErrorOf } from './coarse-depth.js';
import type { Gauges } from './gauges.js';
import { hasJustLeft, hasSomeWeight, judgeStall, LATE_HOLE_M, mayHaveDrilled } from './on-bottom.js';
import type { Stretch } from './stretch.js';
import type { Thresholds } from './thresholds.js';
import type { TrackerCheckpoint } from './tracker-checkpoint.js';

/** A smaller gain is noise and does not end a pause. It is just under 0.1 ft. */
export const RESUME_M = 0.025;
/** The length of hole over which the recent pace is averaged. */
const PACE_MEMORY_M = 0.5;
/** A row has a pace of its own once this much of it has been timed. */
const OWN_PACE_M = 0.3;
/** The doubt from a stop that no sensor confirms. Four in one metre are as likely to be very slow drilling. */
const UNEXPLAINED_STOP_M = 0.03;
/** Between gains this far apart, the moment at which the bit left bottom matters to a metre's time. */
const LONG_INTERVAL_S = 8;
/** A pace within this share of the recent one is the usual one. */
const USUAL_PACE = 0.2;

/** A reading that deepened the hole, and what was known before it came. */
interface Gain {
  from: number;
  to: number;
  time: number;
  /** The time since the reading before. */
  intervalS: number;
  /** Whether the bit was on bottom ever since the last gain. */
  stayed: boolean;
  resolutionM: number;
  /** The reading had been lost or doubted, or the block's help had, so it may be a whole step old. */
  stale: boolean;
}

/** The seconds per metre of the `length` just gained, by the clock, or null where the clock cannot tell. */
function takePace({ hole, bottom }: TrackerCheckpoint, length: number): number | null {
  const pace = bottom.waitS / length;
  const recent = hole.paceSPerM;
  // A dropout may hide a stop, or a step of the clock, unless the pace across it was the usual one.
  if (bottom.blind && !(bottom.glimpsed && Math.abs(pace / Number(recent) - 1) < USUAL_PACE)) return null;
  hole.paceSPerM = recent === null ? pace : recent + (pace - recent) * Math.min(1, length / PACE_MEMORY_M);
  return pace;
}

/** How much more than `length` the row's own pace would have made during the wait. */
function shortfallM({ row, hole, bottom }: TrackerCheckpoint, length: number): number {
  const pace = row.lengthM > OWN_PACE_M ? row.seconds / row.lengthM : hole.paceSPerM;
  return pace === null ? 0 : Math.max(0, bottom.waitS / pace - length);
}

/** Decides whether the wait that a gain ends was the time in which it was drilled, and updates the recent pace if so. */
export function timeStretch(gain: Gain, memory: TrackerCheckpoint, gauges: Gauges, limits: Thresholds): Stretch {
  const { from, to, intervalS, stayed, resolutionM } = gain;
  const { hole, bottom, coarse, activity } = memory;
  const length = to - from;
  const paceBeforeSPerM = bottom.waitS === intervalS || length < RESUME_M ? hole.paceSPerM : null;
  const stall = judgeStall(bottom, to, length, gauges);
  // Hole that is reported as the weight comes off, or before it is back, was made at some other time.
  const unweighted =
    (bottom.unloadedM > 0 && !bottom.loaded && length < LATE_HOLE_M) ||
    (bottom.waitS >= LONG_INTERVAL_S && hasJustLeft(bottom, to, gauges, limits));
  const unsure = stayed && !bottom.blind && (stall === 'unsure' || (unweighted && hasSomeWeight(gauges, limits)));
  // What happens between two samples is a limit of the sampling, and no reason to withhold a row.
  const unsureM = unsure && bottom.waitS > intervalS ? shortfallM(memory, length) : 0;
  const paceSPerM = stayed && !unweighted && stall !== 'outran' ? takePace(memory, length) : null;
  const mayHideDrilling = stayed ? bottom.glimpsed : !bottom.blind && mayHaveDrilled(bottom, resolutionM);
  const unexplained = !stayed && !bottom.left;
  const staleM = gain.stale ? Math.max(resolutionM, resolutionOf(coarse)) : 0;
  return {
    from,
    to,
    paceSPerM,
    doubtfulM: unsureM + (paceSPerM === null && mayHideDrilling ? length : unexplained ? UNEXPLAINED_STOP_M : 0),
    paceBeforeSPerM,
    errorM: Math.max(staleM, roundingErrorOf(coarse, intervalS / (hole.paceSPerM ?? intervalS / length))),
    endedUnseen: paceSPerM === null && staleM >= COARSE_M,
    endTime: gain.time,
    hasRpm: activity.hasRpm,
    slide: activity.slide,
  };
}
