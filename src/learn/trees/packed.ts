/**
 * Split finding adds up a gradient and a hessian for each row, in each column. Both are rounded to whole numbers and
 * packed in one double, hessian above gradient. That halves the work and the memory, and makes every sum and
 * difference exact. Leaf values are found from the unrounded numbers.
 */
const HESSIAN_UNIT = 2 ** 29;
/** What the magnitudes may add up to: half of each field, which leaves room for rounding. */
const GRADIENT_TOTAL = 2 ** 27;
const HESSIAN_TOTAL = 2 ** 23;

/** For each row, the loss's downhill slope and its curvature. */
export interface Derivatives {
  gradient: Float64Array;
  hessian: Float64Array;
}

/** What each derivative was multiplied by before rounding, and the packed sum over all rows. */
export interface Packing {
  gradientScale: number;
  hessianScale: number;
  total: number;
}

export function hessianOf(packed: number): number {
  return Math.floor(packed * (1 / HESSIAN_UNIT) + 0.5);
}

export function gradientOf(packed: number, hessian: number): number {
  return packed - hessian * HESSIAN_UNIT;
}

/** Writes each of these rows' packed derivatives to `packed`. */
export function pack({ gradient, hessian }: Derivatives, rows: Int32Array, packed: Float64Array): Packing {
  let gradientSum = 0;
  let hessianSum = 0;
  for (let i = 0; i < rows.length; i++) {
    gradientSum += Math.abs(gradient[rows[i]]);
    hessianSum += hessian[rows[i]];
  }
  const gradientScale = scaleTo(GRADIENT_TOTAL, gradientSum);
  const hessianScale = scaleTo(HESSIAN_TOTAL, hessianSum);
  let total = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    packed[row] =
      Math.floor(hessian[row] * hessianScale + 0.5) * HESSIAN_UNIT + Math.floor(gradient[row] * gradientScale + 0.5);
    total += packed[row];
  }
  return { gradientScale, hessianScale, total };
}

/** A power of two, so that whole weights stay exact. */
function scaleTo(limit: number, sum: number): number {
  return sum > 0 ? 2 ** Math.floor(Math.log2(limit / sum)) : 1;
}
