import type { DepthRow } from '../../drilling/depth-row.js';
import { HORIZONS_M } from '../../features/horizons.js';
import { Random } from '../../learn/random.js';
import { rowCount, type Well } from '../well.js';

/** What all of the copies count for, beside the real hole. */
const SHARE = 0.1;
/** Large fields are copied in part, so that the copies add little to their time and memory. */
const MOST_ROWS = 10_000;
/** Each stretch of this many rows has noise of its own size and persistence. No copy is cut shorter. */
const STRETCH_ROWS = 300;
/** The deviation of the noise in log ROP, and its correlation from row to row. */
const DEVIATIONS = [0.1, 0.5] as const;
const CORRELATIONS = [0, 0.8] as const;
/** A row's last reading strays further from the row, by this share of the deviation. */
const LAST_READING_SHARE = 0.5;

function withNoise(rows: readonly DepthRow[], random: Random): DepthRow[] {
  let [deviation, correlation, noise] = [0, 0, 0];
  return rows.map((row, i) => {
    if (i % STRETCH_ROWS === 0) {
      deviation = random.between(...DEVIATIONS);
      correlation = random.between(...CORRELATIONS);
    }
    noise = correlation * noise + Math.sqrt(1 - correlation ** 2) * random.normal();
    const lastNoise = noise + LAST_READING_SHARE * random.normal();
    return {
      ...row,
      rop: row.rop * Math.exp(deviation * noise),
      lastRop: row.lastRop * Math.exp(deviation * lastNoise),
    };
  });
}

/**
 * The wells as a noisier recorder might have logged them. From smooth logs alone, a model learns to follow every
 * jump in ROP. The next metre and expected ROP lean on the last reading, and would lose by it, so copies skip them.
 */
export function noisyCopies(wells: readonly Well[], seed: number): Well[] {
  const random = new Random(seed);
  const copiedShare = MOST_ROWS / rowCount(wells);
  return wells.map((well) => {
    const rows = well.rows.slice(-Math.max(STRETCH_ROWS, Math.ceil(copiedShare * well.rows.length)));
    const weight = Math.min(1, (SHARE * well.rows.length) / rows.length);
    const madeUpWeights = [...HORIZONS_M.map((length) => (length > 1 ? weight : 0)), 0];
    return { ...well, rows: withNoise(rows, random), madeUpWeights };
  });
}
