import { extend, type Trail } from './trail.js';

/** Doubles of range 3 pipe, triples of range 2 and triples of range 3 all fall between these lengths. */
const SHORTEST_STAND_M = 26;
const LONGEST_STAND_M = 46;
/** Two stands back, so that one quiet connection does not lose the rhythm. */
const LONGEST_LAG_M = 2 * LONGEST_STAND_M;
const LAGS = LONGEST_LAG_M - SHORTEST_STAND_M + 1;
/** Per metre; the pattern is remembered for about fifteen stands. */
const FORGETTING = 0.998;
/** Correlations below this are taken for chance. */
const CHANCE = 0.05;

/**
 * Finds what repeats from stand to stand in a series, such as the slow metre after each connection, by its
 * correlation with itself one and two stands back.
 */
export interface StandPattern {
  /** One value for each metre, less the mean; zero in a gap. */
  values: Trail;
  mean: number;
  weight: number;
  energy: number;
  products: Float64Array;
}

export function emptyStandPattern(): StandPattern {
  return { values: [], mean: 0, weight: 0, energy: 0, products: new Float64Array(LAGS) };
}

export function addToStandPattern(pattern: StandPattern, value: number, skippedM: number): void {
  const { values, products } = pattern;
  for (let i = Math.min(skippedM, LONGEST_LAG_M); i > 0; i--) extend(values, 0, LONGEST_LAG_M);
  pattern.weight = FORGETTING * pattern.weight + 1;
  pattern.mean += (value - pattern.mean) / pattern.weight;
  const centred = value - pattern.mean;
  pattern.energy = FORGETTING * pattern.energy + centred * centred;
  for (let i = 0; i < LAGS; i++) {
    const at = values.length - SHORTEST_STAND_M - i;
    products[i] = FORGETTING * products[i] + (at < 0 ? 0 : centred * values[at]);
  }
  extend(values, centred, LONGEST_LAG_M);
}

/** What the pattern expects, less the mean, of each of the next `metres` metres. */
export function standPatternAhead({ values, products, energy }: StandPattern, metres: number): Float64Array {
  const ahead = new Float64Array(metres);
  for (let i = 0; i < LAGS; i++) {
    const strength = products[i] / (energy + 0.3) - CHANCE;
    if (strength <= 0) continue;
    const from = values.length - SHORTEST_STAND_M - i;
    const end = Math.min(metres, values.length - from);
    for (let j = Math.max(0, -from); j < end; j++) ahead[j] += strength * values[from + j];
  }
  return ahead;
}
