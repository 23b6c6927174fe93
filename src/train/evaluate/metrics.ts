/** The four figures of both papers. MAE and RMSE are in the values' own unit, and MAPE in percent. */
export interface Metrics {
  mae: number;
  rmse: number;
  /** Over the cases whose actual value is not zero. */
  mape: number;
  /** NaN where the actual values never vary. */
  r2: number;
}

/** Gathers a forecaster's errors in constant memory. */
export class Errors {
  cases = 0;
  private absolute = 0;
  private squared = 0;
  private relative = 0;
  private nonZero = 0;
  private mean = 0;
  /** The actual values' sum of squares about their mean. */
  private spread = 0;

  add(actual: number, predicted: number): void {
    const error = Math.abs(predicted - actual);
    this.absolute += error;
    this.squared += error * error;
    if (actual !== 0) {
      this.relative += error / Math.abs(actual);
      this.nonZero++;
    }
    this.pool(1, actual, 0);
  }

  addAll(other: Errors): void {
    this.absolute += other.absolute;
    this.squared += other.squared;
    this.relative += other.relative;
    this.nonZero += other.nonZero;
    if (other.cases > 0) this.pool(other.cases, other.mean, other.spread);
  }

  metrics(): Metrics {
    return {
      mae: this.absolute / this.cases,
      rmse: Math.sqrt(this.squared / this.cases),
      mape: (100 * this.relative) / this.nonZero,
      r2: this.spread > 0 ? 1 - this.squared / this.spread : Number.NaN,
    };
  }

  private pool(cases: number, mean: number, spread: number): void {
    const step = mean - this.mean;
    const share = cases / (this.cases + cases);
    this.spread += spread + step * step * this.cases * share;
    this.mean += step * share;
    this.cases += cases;
  }
}

export function metricsOf(actual: ArrayLike<number>, predicted: ArrayLike<number>): Metrics {
  const errors = new Errors();
  for (let i = 0; i < actual.length; i++) errors.add(actual[i], predicted[i]);
  return errors.metrics();
}
