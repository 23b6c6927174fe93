import { BIT_DEPTH, BLOCK, type Gauges, HOOKLOAD, RPM, slotOf, WOB } from './gauges.js';
import type { Thresholds } from './thresholds.js';

export type RigState = 'rotary_drilling' | 'sliding' | 'reaming' | 'circulating' | 'tripping' | 'in_slips' | 'idle';

export function isDrilling(state: string | null): boolean {
  return state === 'rotary_drilling' || state === 'sliding';
}

const FLOW = slotOf('flow_in');
const SPP = slotOf('spp');

/** Travel that is more than a depth sensor's noise and rounding. */
const TRAVEL_M = 0.15;
/** Pipe being rocked turns backwards at least this often. */
const ROCKING_PERIOD_S = 30;
/** The block cannot move this far without the bit, unless the string is off the hook. */
const FREE_BLOCK_M = 2;
/** A bit depth that heaves or jitters stays within this of where the slips were set. */
const JITTER_M = 1.5;
const HANGING_LOAD_MEMORY_S = 30;

/** What the surface sensors say that the rig is doing. A flag is false where its sensor is missing. */
export interface RigActivity {
  pumpsOn: boolean;
  pumpsOff: boolean;
  loaded: boolean;
  unloaded: boolean;
  rotating: boolean;
  hasRpm: boolean;
  /** Too little rotation, or rocking, for hole made now to be rotary drilling. */
  slide: boolean;
  moving: boolean;
  inSlips: boolean;
  rockingForS: number;
  /** Where the string was when its movement was last judged, and how long ago. */
  markDepth: number | null;
  markAgeS: number;
  /** Where the block stood when the bit came to rest. */
  restingBlock: number | null;
  /** Where the bit was when the hook went light. */
  lightAt: number | null;
  hangingLoad: number | null;
}

export function newRigActivity(): RigActivity {
  return {
    pumpsOn: false,
    pumpsOff: false,
    loaded: false,
    unloaded: false,
    rotating: false,
    hasRpm: false,
    slide: false,
    moving: false,
    inSlips: false,
    rockingForS: 0,
    markDepth: null,
    markAgeS: 0,
    restingBlock: null,
    lightAt: null,
    hangingLoad: null,
  };
}

export function readActivity(rig: RigActivity, gauges: Gauges, seconds: number, limits: Thresholds): void {
  // Either sensor is enough: real logs drill on with the flow at zero, or with the pressure in a wrong unit.
  rig.pumpsOn = gauges[FLOW] > limits.pumping_l_min || gauges[SPP] > limits.pumping_kpa;
  rig.pumpsOff = !rig.pumpsOn && !(Number.isNaN(gauges[FLOW]) && Number.isNaN(gauges[SPP]));
  rig.loaded = gauges[WOB] > limits.min_wob_kn;
  rig.unloaded = gauges[WOB] <= limits.min_wob_kn;

  const rpm = gauges[RPM];
  rig.rockingForS = rpm < -limits.rotating_rpm ? ROCKING_PERIOD_S : Math.max(0, rig.rockingForS - seconds);
  rig.hasRpm = !Number.isNaN(rpm);
  rig.rotating = Math.abs(rpm) > limits.rotating_rpm;
  rig.slide = rpm <= limits.slide_rpm || (rig.hasRpm && rig.rockingForS > 0);

  readMovement(rig, Number.isNaN(gauges[BIT_DEPTH]) ? -gauges[BLOCK] : gauges[BIT_DEPTH], seconds, limits);
}

function readMovement(rig: RigActivity, depth: number, seconds: number, limits: Thresholds): void {
  rig.markAgeS += seconds;
  const travel = Math.abs(depth - (rig.markDepth ?? depth));
  const slowestTravel = limits.moving_m_s * rig.markAgeS;
  if (rig.markDepth !== null && !(travel > TRAVEL_M) && slowestTravel <= TRAVEL_M) return;
  rig.moving = travel > slowestTravel;
  rig.markDepth = Number.isNaN(depth) ? null : depth + 0;
  rig.markAgeS = 0;
}

/** Slips are judged against the string's own weight, and by the block alone when the string is too light for that. */
export function readSlips(
  rig: RigActivity,
  gauges: Gauges,
  seconds: number,
  drilling: boolean,
  limits: Thresholds,
): void {
  const hookload = gauges[HOOKLOAD];
  const block = gauges[BLOCK];
  const hasBit = !Number.isNaN(gauges[BIT_DEPTH]);
  const light = hookload < limits.slips_load_share * (rig.hangingLoad ?? Number.NaN);
  const pickedUp = rig.lightAt !== null && !light && !Number.isNaN(hookload);
  rig.lightAt = light && hasBit ? (rig.lightAt ?? gauges[BIT_DEPTH]) : null;
  const jitters = Math.abs(gauges[BIT_DEPTH] - (rig.lightAt ?? Number.NaN)) < JITTER_M;
  const bitMoving = hasBit && rig.moving && !jitters;
  const working = drilling || rig.pumpsOn;

  if (working || bitMoving || pickedUp || !hasBit || Number.isNaN(block)) rig.restingBlock = null;
  else rig.restingBlock ??= block;
  const blockFree = rig.restingBlock !== null && (rig.inSlips || Math.abs(block - rig.restingBlock) > FREE_BLOCK_M);
  rig.inSlips = !working && !bitMoving && (light || blockFree);

  // `moving` lingers for a few seconds after the slips are set, which must not be learnt as the hanging weight.
  const hanging = drilling || (bitMoving && rig.markAgeS === 0) || (rig.pumpsOn && !light);
  if (hanging && !Number.isNaN(hookload)) {
    const before = rig.hangingLoad ?? hookload;
    rig.hangingLoad = before + (hookload - before) * Math.min(1, seconds / HANGING_LOAD_MEMORY_S);
  }
}

export function stateOf(rig: RigActivity, drilling: boolean): RigState {
  if (drilling) return rig.slide ? 'sliding' : 'rotary_drilling';
  if (rig.inSlips) return 'in_slips';
  if (rig.moving && rig.rotating && !rig.pumpsOff) return 'reaming';
  if (rig.pumpsOn) return 'circulating';
  return rig.moving ? 'tripping' : 'idle';
}
