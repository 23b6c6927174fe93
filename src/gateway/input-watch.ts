import type { Notify } from './messages.js';
import { REMEMBERED_SAMPLES } from './repeats.js';

/** A broker's redelivery is over sooner than this, or than `REMEMBERED_SAMPLES`. */
const LONGEST_REDELIVERY_MS = 10_000;
/** A correction can put one row at the highest ROP, but not so many in a row. */
const TOO_FAST_ROWS = 3;

/** Says why, when samples keep arriving and yet give no forecasts, or none worth having. */
export class InputWatch {
  private old: { count: number; sinceMs: number; problem: string | null } | null = null;
  private fast: { count: number; problem: string | null } | null = null;

  constructor(
    private readonly maxRop: number,
    private readonly notify: Notify,
  ) {}

  get problems(): (string | null | undefined)[] {
    return [this.old?.problem, this.fast?.problem];
  }

  /** `rigTime` is the pipeline's clock once it has had the sample. A sample that is still behind it was ignored. */
  sample(time: number, rigTime: number | null): void {
    if (rigTime === null || time >= rigTime) {
      this.old = null;
      return;
    }
    this.old ??= { count: 0, sinceMs: performance.now(), problem: null };
    const { old } = this;
    if (old.problem) return;
    if (++old.count <= REMEMBERED_SAMPLES && performance.now() - old.sinceMs < LONGEST_REDELIVERY_MS) return;
    const latest = new Date(rigTime).toISOString();
    old.problem =
      `Samples are being ignored as repeats: their times are before ${latest}, which this store has already reached. ` +
      'To replay a log or a simulated well again, give the gateway an empty data_dir.';
    this.notify({ type: 'samples_ignored', message: old.problem, detail: { latest } });
  }

  row(rop: number): void {
    if (rop < this.maxRop) {
      this.fast = null;
      return;
    }
    this.fast ??= { count: 0, problem: null };
    if (++this.fast.count !== TOO_FAST_ROWS) return;
    this.fast.problem =
      `Depth is growing faster than thresholds.max_rop_m_h (${this.maxRop} m/h), so ROP and its forecasts are wrong. ` +
      "Check the depth's unit. A replay faster than real time needs a time channel, as in the config that `rigcast simulate` prints.";
    this.notify({ type: 'depth_too_fast', message: this.fast.problem, detail: { max_rop_m_h: this.maxRop } });
  }
}
