import { polynomialAt } from '../../features/impute.js';
import type { Series } from './series.js';

/**
 * Fills each gap from the polynomial through the `order + 1` readings around it. A gap at either end takes the nearest
 * reading. It reads rows below the gap, so it is for the papers' protocol: a forecast must use `imputeFromPast`.
 */
export function interpolateGaps(series: Series, order = 3): Float64Array {
  const filled = new Float64Array(series);
  const known = [...filled.keys()].filter((row) => Number.isFinite(series[row]));
  if (known.length === 0) return filled;
  const last = known[known.length - 1];
  filled.fill(series[known[0]], 0, known[0]).fill(series[last], last);
  for (let next = 1; next < known.length; next++) {
    for (let row = known[next - 1] + 1; row < known[next]; row++) {
      const first = Math.max(0, Math.min(next - 1 - Math.floor(order / 2), known.length - order - 1));
      filled[row] = polynomialAt(series, known.slice(first, first + order + 1), order, row);
    }
  }
  return filled;
}
