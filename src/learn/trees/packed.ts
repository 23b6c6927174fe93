/**
 * Split finding adds up a gradient and a hessian for each row, in each column. Both are rounded to whole numbers and
 * packed in one double, hessian above gradient. That halves the work and the memory, and makes every sum and
 * difference exact. Leaf values are found from the unrounded numbers.
 */
const HESSIAN_UNIT = 2 ** 29;
/** Doubles of this size are one hessian unit apart, so adding it and taking it away again rounds the gradient off. */
const ROUNDER = 1.5 * 2 ** 52 * HESSIAN_UNIT;
/** What the magnitudes may add up to: half of each field, which leaves room for rounding. */
const GRADIENT_TOTAL = 2 ** 27;
const HESSIAN_TOTAL = 2 ** 23;

/** For each row, the loss's downhill slope and its curvature. */
export interface Derivatives {
  gradient: Float64Array;
  hessian: Float64Array;
}

/** What each derivative was multiplied by in packing, and the packed sum over all rows. */
export interface Packing {
  gradientScale: number;
  hessianScale: number;
  total: number;
}

export function hessianOf(packed: number): number {
  return packed + ROUNDER - ROUNDER;
}

export function gradientOf(packed: number): number {
  return packed - hessianOf(packed);
}

/** Writes each of these rows' packed derivatives to `packed`. */
export function pack({ gradient, hessian }: Derivatives, rows: Int32Array, packed: Float64Array): Packing {
  const gradientScale = scaleTo(GRADIENT_TOTAL, sumOfSizes(gradient, rows));
  const hessianScale = scaleTo(HESSIAN_TOTAL, sumOfSizes(hessian, rows)) * HESSIAN_UNIT;
  return { gradientScale, hessianScale, total: fill(packed, rows, gradient, gradientScale, hessian, hessianScale) };
}

function sumOfSizes(values: Float64Array, rows: Int32Array): number {
  let sum = 0;
  for (let i = 0; i < rows.length; i++) sum += Math.abs(values[rows[i]]);
  return sum;
}

function fill(
  packed: Float64Array,
  rows: Int32Array,
  gradient: Float64Array,
  gradientScale: number,
  hessian: Float64Array,
  hessianScale: number,
): number {
  let total = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    packed[row] = hessianOf(hessian[row] * hessianScale) + Math.floor(gradient[row] * gradientScale + 0.5);
    total += packed[row];
  }
  return total;
}

/** A power of two, so that whole weights stay exact. */
function scaleTo(limit: number, sum: number): number {
  return sum > 0 ? 2 ** Math.floor(Math.log2(limit / sum)) : 1;
}
