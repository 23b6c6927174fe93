/**
 * The point v that minimises the sum of weight * |v - value|, plus stiffness * v^2 / 2 - force * v. Without the last
 * two it is the weighted median. It reorders the first `count` values and weights, and takes linear time.
 */
export function weightedMedian(
  values: Float64Array,
  weights: Float64Array,
  count: number,
  stiffness = 0,
  force = 0,
): number {
  // The slope between `below` and the values still in play, leaving out the stiffness.
  let slope = -force - sum(weights, 0, count);
  let below = -Infinity;
  let above = Infinity;
  let start = 0;
  let end = count;
  while (start < end) {
    const pivot = values[(start + end) >> 1];
    const firstNotLess = moveToFront(values, weights, start, end, pivot, false);
    // A pivot that is the least value splits nothing off, so those equal to it are settled instead.
    const isLeast = firstNotLess === start;
    const middle = isLeast ? moveToFront(values, weights, start, end, pivot, true) : firstNotLess;
    const slopeAtMiddle = slope + 2 * sum(weights, start, middle);
    const rise = slopeAtMiddle + stiffness * pivot;
    if (isLeast ? rise > 0 : rise >= 0) {
      above = pivot;
      end = firstNotLess;
    } else {
      below = pivot;
      slope = slopeAtMiddle;
      start = middle;
    }
  }
  if (stiffness > 0) return Math.min(above, Math.max(below, -slope / stiffness));
  if (above === Infinity) return 0;
  return slope === 0 ? (below + above) / 2 : above;
}

/** Gathers the values under the pivot, or also those equal to it, without a branch that depends on them. */
function moveToFront(
  values: Float64Array,
  weights: Float64Array,
  start: number,
  end: number,
  pivot: number,
  withEqual: boolean,
): number {
  let front = start;
  for (let i = start; i < end; i++) {
    const value = values[i];
    const weight = weights[i];
    values[i] = values[front];
    weights[i] = weights[front];
    values[front] = value;
    weights[front] = weight;
    front += withEqual ? +(value <= pivot) : +(value < pivot);
  }
  return front;
}

function sum(weights: Float64Array, start: number, end: number): number {
  let total = 0;
  for (let i = start; i < end; i++) total += weights[i];
  return total;
}
