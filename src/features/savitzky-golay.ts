export interface Smoothing {
  order: number;
  width: number;
}

/** The CBT-LSTM paper's filter: a cubic over 39 points. */
export const PAPER_SMOOTHING: Smoothing = { order: 3, width: 39 };

export interface SavitzkyGolayWeights {
  value: Float64Array;
  /** Per point. */
  slope: Float64Array;
}

function dot(a: ArrayLike<number>, b: ArrayLike<number>, offsetInB = 0): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[offsetInB + i];
  return sum;
}

/**
 * The weights that turn `width` evenly spaced points into the value and slope, at point `at`, of their least-squares
 * polynomial. The basis is orthonormal over the points, because normal equations lose all their digits at high orders.
 */
export function savitzkyGolayWeights({ order, width }: Smoothing, at = width - 1): SavitzkyGolayWeights {
  const weights = { value: new Float64Array(width), slope: new Float64Array(width) };
  const basis: { points: Float64Array; slope: number }[] = [];
  for (let degree = 0; degree <= Math.min(order, width - 1); degree++) {
    const below = basis.at(-1);
    const points = new Float64Array(width).map((_, i) => (below ? (i - at) * below.points[i] : 1));
    let slope = below ? below.points[at] : 0;
    for (const earlier of basis) {
      const share = dot(points, earlier.points);
      for (let i = 0; i < width; i++) points[i] -= share * earlier.points[i];
      slope -= share * earlier.slope;
    }
    const norm = Math.sqrt(dot(points, points));
    const unit = { points: points.map((point) => point / norm), slope: slope / norm };
    basis.push(unit);
    for (let i = 0; i < width; i++) {
      weights.value[i] += unit.points[i] * unit.points[at];
      weights.slope[i] += unit.points[i] * unit.slope;
    }
  }
  return weights;
}

/** Evaluates the fit at the newest point, so that it never sees the future. Until `width` points exist, it uses all. */
export class TrailingSavitzkyGolay {
  private readonly smoothing: Smoothing;
  private readonly byWidth: SavitzkyGolayWeights[] = [];

  constructor(smoothing: Smoothing) {
    this.smoothing = smoothing;
  }

  /** `points` has the newest last. */
  value(points: readonly number[]): number {
    return this.apply('value', points);
  }

  slope(points: readonly number[]): number {
    return this.apply('slope', points);
  }

  private apply(kind: keyof SavitzkyGolayWeights, points: readonly number[]): number {
    const width = Math.min(points.length, this.smoothing.width);
    if (width === 0) return Number.NaN;
    this.byWidth[width] ??= savitzkyGolayWeights({ order: this.smoothing.order, width });
    return dot(this.byWidth[width][kind], points, points.length - width);
  }
}
