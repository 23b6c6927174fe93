import type { RigState } from '../../drilling/rig-tracker.js';
import type { Random } from '../../learn/random.js';

/** One step of work off bottom. The bit moves with the block, except in slips. */
export interface Operation {
  state: Exclude<RigState, 'rotary_drilling' | 'sliding'>;
  seconds: number;
  /** How far the block rises, in m; negative is down. */
  hoistM: number;
}

const REAM_M = 4;
const REAM_M_PER_S = 0.15;
const TRIP_M_PER_S = 0.5;
/** The slips are set with the bit this far off bottom. */
const CLEARANCE_M = 1.2;
const BIT_CHANGE_S = 1800;
const BOTTOMS_UP_S = 900;

function travel(state: Operation['state'], hoistM: number, speed: number): Operation {
  return { state, hoistM, seconds: Math.abs(hoistM) / speed };
}

/** From a stand drilled down to the next one on bottom. `first` is done before the stand is added. */
export function connection(standM: number, random: Random, first: Operation[] = []): Operation[] {
  return [
    travel('reaming', REAM_M, REAM_M_PER_S),
    travel('reaming', CLEARANCE_M - REAM_M, REAM_M_PER_S),
    { state: 'circulating', seconds: random.between(20, 90), hoistM: 0 },
    ...first,
    { state: 'in_slips', seconds: random.between(30, 60), hoistM: 0 },
    { state: 'in_slips', seconds: 50, hoistM: standM },
    { state: 'in_slips', seconds: random.between(60, 180), hoistM: 0 },
    { state: 'circulating', seconds: random.between(40, 90), hoistM: 0 },
    travel('reaming', -CLEARANCE_M, REAM_M_PER_S / 2),
  ];
}

/** Out of the hole for a new bit, and back to where it began. */
export function roundTrip(standM: number, holeDepth: number, random: Random): Operation[] {
  const stands = Math.floor((holeDepth - REAM_M) / standM);
  const slips = (hoistM: number): Operation => ({ state: 'in_slips', seconds: random.between(40, 70), hoistM });
  const eachStand = (work: () => Operation[]): Operation[] => Array.from({ length: stands }, work).flat();
  return [
    { state: 'circulating', seconds: BOTTOMS_UP_S, hoistM: 0 },
    ...eachStand(() => [travel('tripping', standM, TRIP_M_PER_S), slips(-standM)]),
    travel('tripping', CLEARANCE_M, TRIP_M_PER_S),
    { state: 'idle', seconds: BIT_CHANGE_S, hoistM: 0 },
    travel('tripping', -CLEARANCE_M, TRIP_M_PER_S),
    ...eachStand(() => [slips(standM), travel('tripping', -standM, TRIP_M_PER_S)]),
  ];
}
