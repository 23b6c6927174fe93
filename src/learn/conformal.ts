/**
 * Adaptive conformal bounds. Each bound is a quantile of recent scores (scaled residuals), and the quantile moves
 * out after a miss and in after a hit, so that the share of misses holds even when the scores drift.
 */
export interface Conformal {
  /** Oldest first. */
  scores: number[];
  sorted: number[];
  /** The share of scores now left outside the lower bound, and the upper. */
  tails: Bounds;
}

export type Bounds = [low: number, high: number];

/** Each side of an 80% interval. */
const TAIL = 0.1;
const KEPT_SCORES = 300;
const SEED_SCORES = 30;

/** Until real scores arrive, they are taken to be Laplace, with the given mean size. */
export function seededConformal(meanSize: number): Conformal {
  const sorted = Array.from({ length: SEED_SCORES }, (_, i) => {
    const share = (i + 0.5) / SEED_SCORES;
    return meanSize * (share < 0.5 ? Math.log(2 * share) : -Math.log(2 - 2 * share));
  });
  return { scores: [...sorted].sort((a, b) => Math.abs(b) - Math.abs(a)), sorted, tails: [TAIL, TAIL] };
}

/** The bounds always lie either side of zero, so that an interval holds its own forecast. */
export function conformalBounds({ sorted, tails }: Conformal): Bounds {
  const rank = (tail: number): number => Math.round(Math.max(0, Math.min(0.5, tail)) * (sorted.length - 1));
  return [Math.min(0, sorted[rank(tails[0])]), Math.max(0, sorted[sorted.length - 1 - rank(tails[1])])];
}

/** `given` is the bounds that were stated for this case. */
export function learnConformal(conformal: Conformal, score: number, given: Bounds, rate: number): void {
  const { scores, sorted, tails } = conformal;
  const missed = [score < given[0], score > given[1]];
  for (const side of [0, 1]) {
    tails[side] = Math.max(-TAIL, Math.min(0.5, tails[side] + rate * (TAIL - Number(missed[side]))));
  }
  if (scores.push(score) > KEPT_SCORES) sorted.splice(sorted.indexOf(scores.shift() as number), 1);
  const above = sorted.findIndex((kept) => kept > score);
  sorted.splice(above < 0 ? sorted.length : above, 0, score);
}
