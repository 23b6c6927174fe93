/** Doubles of range 3 pipe, and triples of range 2 and range 3, all fall between these lengths. */
const SHORTEST_STAND_M = 26;
const LONGEST_STAND_M = 46;
const SLOTS_PER_M = 2;
const LENGTHS = (LONGEST_STAND_M - SHORTEST_STAND_M) * SLOTS_PER_M + 1;
/** The chance that a connection comes 1 m early, 0.5 m early, and so on to 1 m late. */
const JITTER = [0.05, 0.2, 0.5, 0.2, 0.05];
const SLOTS = (LONGEST_STAND_M + 2) * SLOTS_PER_M;
/** The chance, each stand, that stands become half a metre longer; and as much for shorter. */
const LENGTH_DRIFT = 0.05;
/** The chance, each metre, that the rhythm starts anew, as when a single is picked up. */
const RESTART = 0.002;
/** Past a gap this long, nothing of the rhythm is left. */
const LONGEST_GAP_M = 400;

/**
 * Where the next connection will fall: a Bayesian filter over the length of a stand and the distance to its end.
 * The metre after a connection is often slow, and a slow metre weighs heavily in ROP over a stretch. A depth log
 * does not mark connections, but they keep a rhythm that its dips give away.
 *
 * It holds a probability for each stand length (rows) and each half metre ahead (columns).
 */
export type StandPhase = Float64Array;

function slotsInStand(length: number): number {
  return SHORTEST_STAND_M * SLOTS_PER_M + length;
}

export function unknownStandPhase(): StandPhase {
  const phase = new Float64Array(LENGTHS * SLOTS);
  for (let length = 0; length < LENGTHS; length++) {
    phase.fill(1 / (LENGTHS * slotsInStand(length)), length * SLOTS, length * SLOTS + slotsInStand(length));
  }
  return phase;
}

const UNKNOWN = unknownStandPhase();
const ending = new Float64Array(LENGTHS * SLOTS_PER_M);

/** Over these slots of every length. Both are whole metres, so slots are added in pairs, which halves the wait. */
function sumOf(phase: StandPhase, from: number, to: number): number {
  let sum = 0;
  for (let start = 0; start < phase.length; start += SLOTS) {
    for (let at = start + from, end = start + to; at < end; at += 2) sum += phase[at] + phase[at + 1];
  }
  return sum;
}

/**
 * Moves on by one metre. `evidence` is how much likelier that metre looks with a connection in it than without.
 * Returns the chance that it had one.
 */
export function advanceStandPhase(phase: StandPhase, evidence: number): number {
  let due = 0;
  for (let length = 0; length < LENGTHS; length++) {
    const start = length * SLOTS;
    for (let slot = 0; slot < SLOTS_PER_M; slot++) {
      ending[length * SLOTS_PER_M + slot] = phase[start + slot] * evidence;
      due += phase[start + slot];
      phase[start + slot] = 0;
    }
  }
  phase.copyWithin(0, SLOTS_PER_M).fill(0, -SLOTS_PER_M);
  for (let length = 0; length < LENGTHS; length++) {
    const shorter = Math.max(0, length - 1) * SLOTS_PER_M;
    const longer = Math.min(LENGTHS - 1, length + 1) * SLOTS_PER_M;
    for (let slot = 0; slot < SLOTS_PER_M; slot++) {
      const own = ending[length * SLOTS_PER_M + slot];
      const chance = own + LENGTH_DRIFT * (ending[shorter + slot] + ending[longer + slot] - 2 * own);
      const earliest = length * SLOTS + slotsInStand(length) + slot - SLOTS_PER_M - (JITTER.length - 1) / 2;
      for (let i = 0; i < JITTER.length; i++) phase[earliest + i] += JITTER[i] * chance;
    }
  }
  // Were the sum before taken to be 1, its rounding error would grow with every dip, and swamp a run of 3,000 m.
  const total = sumOf(phase, 0, SLOTS);
  const keep = (1 - RESTART) / total;
  for (let i = 0; i < phase.length; i++) phase[i] = keep * phase[i] + RESTART * UNKNOWN[i];
  return (due * evidence) / total;
}

/** Moves on across metres that the log lacks. */
export function skipStandPhase(phase: StandPhase, metres: number): void {
  if (metres > LONGEST_GAP_M) phase.set(UNKNOWN);
  else for (let i = 0; i < metres; i++) advanceStandPhase(phase, 1);
}

/** The chance of a connection within each of the rising `distancesM`, which are whole metres. */
export function connectionChances(phase: StandPhase, distancesM: readonly number[]): number[] {
  const chances: number[] = [];
  let chance = 0;
  let slot = 0;
  for (const distance of distancesM) {
    chance += sumOf(phase, slot, distance * SLOTS_PER_M);
    slot = distance * SLOTS_PER_M;
    chances.push(chance);
  }
  return chances;
}
