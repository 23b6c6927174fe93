/** A silence of this many usual steps has lost samples, or hides a step of the clock. */
const IRREGULAR_STEPS = 3;
/** Silences up to this long are jitter at any sample rate. */
const JITTER_S = 5;
/** The slowest log taken at its word from the first interval. Slower ones are learnt. */
const SLOWEST_FIRST_STEP_S = 120;
/** No broker redelivers samples as old as this. */
const OLDEST_LATE_S = 86_400;
/** Old times that run on for this long, with the hole unchanged, come from a clock that was set back. */
const LONGEST_IDLE_REPEAT_S = 900;

/** Which samples are in order, and how much time lies between them. */
export interface RigClock {
  /** The last accepted sample's time, in epoch ms. */
  time: number | null;
  /** The longest recent interval that was not a gap. */
  usualStepS: number | null;
  /** Seconds from the accepted sample before to the last one; negative after a step back. */
  intervalS: number;
  /** The first and last times of the present series of samples that are behind the clock, yet in order. */
  behindFrom: number | null;
  behindTo: number | null;
  behindWithNewHole: boolean;
}

/**
 * `timed`: the interval can be trusted. `untimed`: it is too long to trust, yet too short to report.
 * `late`: the sample is a repeat or out of order, and is to be ignored.
 */
export type Interval = 'timed' | 'untimed' | 'gap' | 'stepped_back' | 'late';

/** Where a sample's depth lies against the deepest seen. It tells a redelivered sample from a clock set back. */
export type HoleSeen = 'new' | 'same' | 'old';

export function newRigClock(): RigClock {
  return { time: null, usualStepS: null, intervalS: 0, behindFrom: null, behindTo: null, behindWithNewHole: false };
}

/** A clock last read at `time`, for which any silence over `gapS` is a gap. */
export function resumedRigClock(time: number | null, gapS: number): RigClock {
  return { ...newRigClock(), time, usualStepS: gapS / IRREGULAR_STEPS };
}

/** For a sample later than the clock. */
export function advanceClock(clock: RigClock, time: number, gapS: number): Interval {
  const first = clock.time === null;
  const seconds = accept(clock, time);
  if (first) return 'untimed';
  const usual = clock.usualStepS ?? Math.min(seconds, SLOWEST_FIRST_STEP_S);
  if (seconds > Math.max(JITTER_S, IRREGULAR_STEPS * usual)) {
    // Doubling follows a source that has slowed down within a few samples.
    clock.usualStepS = 2 * usual;
    return seconds > gapS ? 'gap' : 'untimed';
  }
  // It falls with time, not with each sample, so a source that sends in bursts keeps its long step.
  clock.usualStepS = Math.max(seconds, usual - seconds / 10);
  return 'timed';
}

/** For a sample no later than the clock. One such sample never moves it. */
export function judgeOldTime(clock: RigClock, time: number, hole: HoleSeen): Interval {
  const inSeries = clock.behindTo !== null && time > clock.behindTo;
  const from = (inSeries ? clock.behindFrom : null) ?? time;
  const behindS = ((clock.time ?? time) - time) / 1000;
  const steppedBack =
    inSeries &&
    behindS > 0 &&
    ((hole === 'new' && clock.behindWithNewHole) ||
      behindS > OLDEST_LATE_S ||
      (hole === 'same' && time - from > 1000 * LONGEST_IDLE_REPEAT_S));
  if (steppedBack) {
    accept(clock, time);
    return 'stepped_back';
  }
  clock.behindFrom = hole === 'old' ? null : from;
  clock.behindTo = time;
  clock.behindWithNewHole = hole === 'new';
  return 'late';
}

function accept(clock: RigClock, time: number): number {
  clock.intervalS = (time - (clock.time ?? time)) / 1000;
  clock.time = time;
  clock.behindFrom = clock.behindTo = null;
  clock.behindWithNewHole = false;
  return clock.intervalS;
}
