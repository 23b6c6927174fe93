import { BIT_DEPTH, BLOCK, type Gauges } from './gauges.js';
import type { RigActivity } from './rig-activity.js';

/** Two thirds of a single joint: the least that a block stands higher once pipe has been added. */
const ADDED_PIPE_M = 6;
/** No crew breaks out and makes up a joint faster. */
const SHORTEST_CONNECTION_S = 30;
/** With only depths to go by, a pause this long is taken for a connection. */
const SHORTEST_BARE_CONNECTION_S = 120;
/** Further off bottom than reaming two stands takes the bit. */
const TRIP_M = 100;
/** The bottom-hole assembly is at the rig floor when the bit is shallower than this. */
const SURFACE_M = 150;
/** A trip keeps the bit moving far off bottom for this long. A bit depth that drops out to zero does not move. */
const SHORTEST_TRIP_S = 120;
/** Failing that, as when the trip fell in a gap, the bit is far off bottom with no weight on it for this long. */
const SHORTEST_UNSEEN_TRIP_S = 900;

/** What has happened since the bit last made hole. */
export interface Pause {
  seconds: number;
  pumpsOffS: number;
  slipsS: number;
  trippingS: number;
  farOffS: number;
  /** Whether a pump or hookload sensor could have shown a connection. */
  watched: boolean;
  firstBlock: number | null;
  lastBlock: number | null;
}

export function newPause(): Pause {
  return {
    seconds: 0,
    pumpsOffS: 0,
    slipsS: 0,
    trippingS: 0,
    farOffS: 0,
    watched: false,
    firstBlock: null,
    lastBlock: null,
  };
}

export function restartPause(pause: Pause, gauges: Gauges): void {
  pause.seconds = pause.pumpsOffS = pause.slipsS = pause.trippingS = pause.farOffS = 0;
  pause.watched = false;
  pause.firstBlock = pause.lastBlock = Number.isNaN(gauges[BLOCK]) ? null : gauges[BLOCK];
}

export function extendPause(pause: Pause, seconds: number, holeDepth: number, gauges: Gauges, rig: RigActivity): void {
  pause.seconds += seconds;
  if (rig.pumpsOff) pause.pumpsOffS += seconds;
  if (rig.inSlips) pause.slipsS += seconds;
  if (holeDepth - gauges[BIT_DEPTH] > TRIP_M) {
    if (rig.moving) pause.trippingS += seconds;
    if (!rig.loaded) pause.farOffS += seconds;
  }
  pause.watched ||= rig.pumpsOn || rig.pumpsOff || rig.hangingLoad !== null;
  if (!Number.isNaN(gauges[BLOCK])) pause.lastBlock = gauges[BLOCK];
}

function hasTripped(pause: Pause): boolean {
  return pause.trippingS >= SHORTEST_TRIP_S || pause.farOffS >= SHORTEST_UNSEEN_TRIP_S;
}

/**
 * Whether pipe was added in a pause that has just ended, by the best evidence that the rig's sensors give.
 * `stalled` is false when the pause was only the usual wait for a slow depth to tick.
 */
export function wasConnection(pause: Pause, stalled: boolean): boolean {
  if (pause.seconds < SHORTEST_CONNECTION_S || hasTripped(pause)) return false;
  const blockRise = (pause.lastBlock ?? 0) - (pause.firstBlock ?? pause.lastBlock ?? 0);
  if (blockRise > ADDED_PIPE_M || pause.slipsS >= SHORTEST_CONNECTION_S) return true;
  // A working block sensor that shows no added pipe has the last word.
  if (blockRise !== 0) return false;
  // Pumps that read off all through an ordinary wait are a dead sensor.
  if (pause.watched) return pause.pumpsOffS >= SHORTEST_CONNECTION_S && (stalled || pause.pumpsOffS < pause.seconds);
  return stalled && pause.seconds >= SHORTEST_BARE_CONNECTION_S;
}

/** Whether the bit has been pulled out of the hole. A wiper trip stays below the surface, and keeps its bit. */
export function bitAtSurface(pause: Pause, holeDepth: number, gauges: Gauges): boolean {
  const bit = gauges[BIT_DEPTH];
  return bit < SURFACE_M && holeDepth - bit > TRIP_M && hasTripped(pause);
}
