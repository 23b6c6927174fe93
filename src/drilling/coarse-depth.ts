/** Depth that moves in smaller steps than this times a metre well enough by itself. */
export const COARSE_M = 0.1;
/** Rounding to less than this does not show even in the last 0.2 m of a row. */
const FINE_M = 0.02;
/** No recorder rounds more coarsely, so a larger step is something else. */
const COARSEST_M = 1.05;
/** A step may be this much larger than the one before and still be the depth's own. */
const STEP_GROWTH = 1.2;
/** The block is believed while it agrees with each step of the depth to within this share of a step. */
const BLOCK_AGREES = { sampledFinely: 0.5, otherwise: 1.1 };
/** What a block's height leaves unknown of the depth within a step. */
const BLOCK_ERROR_M = 0.03;
/** The share of a large gain that is still remembered at the next one. */
const RENEWAL_MEMORY = 0.9;
/** Gains are whole numbers of steps to within this share of one. */
const WHOLE_STEPS = 0.01;

/** A depth that is rounded, or renewed less often than the samples come, moves in steps. */
export interface CoarseDepth {
  reading: number | null;
  /** The smallest recent gain. */
  stepM: number;
  /** The largest recent gain that followed a standstill on bottom, as each does if the reading is seldom renewed. */
  renewalM: number;
  /** Whether the reading has stood still since its last gain, and whether it did before that gain. */
  stood: boolean;
  stepwise: boolean;
  /** Whether that gain was a whole number of steps. */
  rounded: boolean;
  /** Where the block stood at the last gain. */
  block: number | null;
  /** While the block is believed: its height plus the depth, which stays the same as the bit drills. */
  pipeM: number | null;
}

export function newCoarseDepth(): CoarseDepth {
  return {
    reading: null,
    stepM: 0,
    renewalM: 0,
    stood: false,
    stepwise: false,
    rounded: false,
    block: null,
    pipeM: null,
  };
}

/** How much hole can be made before the reading shows it. */
export function resolutionOf({ stepwise, stepM }: CoarseDepth): number {
  return stepwise ? stepM : 0;
}

/** How far out the depth may be at a sample, when `gainM` is made between two. */
export function roundingErrorOf({ rounded, stepM, pipeM }: CoarseDepth, gainM: number): number {
  return rounded ? Math.min(stepM, pipeM === null ? gainM : Math.max(gainM / 2, BLOCK_ERROR_M)) : 0;
}

function noteGain(coarse: CoarseDepth, depth: number, gain: number, block: number, left: boolean): void {
  const steps = gain / coarse.stepM;
  const isWhole = Math.abs(steps - Math.round(steps)) < WHOLE_STEPS;
  coarse.stepM = coarse.stepM > 0 ? Math.min(gain, isWhole ? coarse.stepM : STEP_GROWTH * coarse.stepM) : gain;
  // Steady drilling also makes equal gains, so it takes a gain of no step, or of several, to show rounding.
  coarse.rounded = isWhole && coarse.stepM >= FINE_M && (coarse.rounded || (coarse.stood && !left) || steps > 1.5);
  // The stillness of a pause says nothing of the sensor.
  if (!left) coarse.stepwise = coarse.stood || (coarse.stepwise && isWhole);
  coarse.renewalM = Math.max(coarse.stood && !left ? gain : 0, RENEWAL_MEMORY * coarse.renewalM);
  const slack =
    coarse.stepM * (coarse.stood && coarse.stepwise && isWhole ? BLOCK_AGREES.sampledFinely : BLOCK_AGREES.otherwise);
  const agrees = left ? coarse.pipeM !== null : Math.abs((coarse.block ?? Number.NaN) - block - gain) <= slack;
  const usable = agrees && coarse.stepM >= COARSE_M && (coarse.stepwise || isWhole) && !Number.isNaN(block);
  coarse.pipeM = usable ? Math.max(left ? 0 : (coarse.pipeM ?? 0), depth + block) : null;
}

/**
 * Takes a depth reading, and returns it with the hole that the block has made since, within one step. `left` says that
 * the bit has left bottom, after which the block is no guide until the reading moves again.
 */
export function refineDepth(coarse: CoarseDepth, depth: number, block: number, left: boolean): number {
  const gain = depth - (coarse.reading ?? Number.NaN);
  if (Math.abs(gain) < 1e-6) coarse.stood = true;
  else if (gain > 0 || !(gain > -COARSEST_M)) {
    if (gain > 0 && gain < COARSEST_M + coarse.stepM) noteGain(coarse, depth, gain, block, left);
    else coarse.pipeM = null;
    Object.assign(coarse, { reading: depth, stood: false, block: Number.isNaN(block) ? null : block });
  } else return depth;
  return left ? depth : withBlock(coarse, depth, block);
}

/** The latest reading, with the hole that the block has made since it last moved. */
export function withBlock(coarse: CoarseDepth, depth: number, block: number): number {
  if (coarse.pipeM === null || Number.isNaN(block)) return depth;
  const deepest = depth + 0.999 * coarse.stepM;
  // A reading that is only old can be more than a step behind, and then the bit is not known to be at the step's end.
  if (!coarse.rounded && coarse.pipeM - block > deepest) return depth;
  coarse.pipeM = Math.min(coarse.pipeM, deepest + block);
  return Math.max(depth, coarse.pipeM - block);
}
