/**
 * A linear model fitted for absolute error as examples arrive, in constant memory and time. It is one pass of
 * iteratively reweighted least squares: each example is weighted by its residual when it arrived.
 */
export interface OnlineLinear {
  coefficients: Float64Array;
  /** The weighted normal equations, row-major. */
  gram: Float64Array;
  moments: Float64Array;
}

export interface OnlineLinearSettings {
  /** The pull of each coefficient towards zero. */
  ridge: number;
  /** The share of its weight that the past keeps at each example. */
  memory: number;
  /** Residuals smaller than this count as this, which bounds an example's weight. */
  leastResidual: number;
}

/** Each example moves the solution only a little, so a few sweeps from the last one keep up. */
const SWEEPS = 2;

export function emptyOnlineLinear(width: number): OnlineLinear {
  return {
    coefficients: new Float64Array(width),
    gram: new Float64Array(width * width),
    moments: new Float64Array(width),
  };
}

export function predictLinear({ coefficients }: OnlineLinear, x: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < coefficients.length; i++) sum += coefficients[i] * x[i];
  return sum;
}

export function learnLinear(
  model: OnlineLinear,
  x: Float32Array,
  target: number,
  { ridge, memory, leastResidual }: OnlineLinearSettings,
): void {
  const { coefficients, gram, moments } = model;
  const width = coefficients.length;
  const weight = 1 / Math.max(leastResidual, Math.abs(target - predictLinear(model, x)));
  for (let i = 0; i < width; i++) {
    const weighted = weight * x[i];
    moments[i] = memory * moments[i] + weighted * target;
    for (let j = 0, at = i * width; j < width; j++, at++) gram[at] = memory * gram[at] + weighted * x[j];
  }
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (let i = 0; i < width; i++) {
      let residual = moments[i] - ridge * coefficients[i];
      for (let j = 0, at = i * width; j < width; j++, at++) residual -= gram[at] * coefficients[j];
      coefficients[i] += residual / (gram[i * width + i] + ridge);
    }
  }
}
