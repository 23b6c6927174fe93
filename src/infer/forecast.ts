import type { DepthRow } from '../drilling/depth-row.js';
import type { RigEvent } from '../drilling/event.js';

/** The id that a forecast carries when no trained model took part in it. */
export const BUILT_IN_MODEL = 'built-in';

/** ROP over the next `length_m`, with its 80% interval. */
export interface Ahead {
  length_m: number;
  rop_m_h: number;
  low_m_h: number;
  high_m_h: number;
}

/** How the forecasts have done on this rig, over about the last 500 m. */
export interface Score {
  /** Metres scored so far. */
  scored_m: number;
  /** For each of `ahead`: mean absolute error over persistence's. Below 1 beats it; null until there are enough cases. */
  error_ratio: (number | null)[];
}

/** Minutes from the forecast's time to a depth, with an 80% range. It includes connections, but no trips. */
export interface Arrival {
  depth_m: number;
  connections: number;
  minutes: number;
  low_minutes: number;
  high_minutes: number;
}

export interface Eta {
  /** Null while the end of the stand cannot be placed. */
  stand: Arrival | null;
  /** Null with no target depth, or once it is reached. */
  target: Arrival | null;
}

/** Mechanical specific energy over the metre just drilled. */
export interface Mse {
  mpa: number;
  /** `downhole` is a mud motor's work, from its differential pressure. */
  basis: 'surface' | 'downhole';
}

/** One reason why the 10 m forecast differs from the last ROP reading. The effects multiply. */
export interface Driver {
  /** A channel (`rop` is its recent history), `connection`, `well_bias` or `model`. */
  input: string;
  effect_pct: number;
}

/** `test` is a step to learn from, and promises no gain. */
export type AdviceStatus = 'recommend' | 'hold' | 'test' | 'cannot_tell';

export interface Parameters {
  wob_kn: number;
  rpm: number;
}

/** A change in ROP, with its 80% range. */
export interface Gain {
  pct: number;
  low_pct: number;
  high_pct: number;
}

export interface Advice {
  status: AdviceStatus;
  /** A stable snake_case name for the cause, such as `autodriller`. */
  reason: string;
  /** One sentence for the driller, with no comma. */
  message: string;
  /** Null without WOB and RPM. */
  present: Parameters | null;
  /** Null unless the status is `recommend` or `test`. */
  step: Parameters | null;
  /** Null unless the status is `recommend`. */
  gain: Gain | null;
  /** Null unless ROP has been seen to stop rising with WOB. */
  founder_wob_kn: number | null;
}

/** Expected ROP in the rock at the bit. Cells are indexed `[rpm][wob]`, and both axes rise. */
export interface AdviceGrid {
  wob_kn: number[];
  rpm: number[];
  /** Null where this run gives no evidence. */
  rop_m_h: (number | null)[][];
  /** Metres lately drilled nearest to each cell. */
  tried_m: number[][];
  limits: { min_wob_kn: number | null; max_wob_kn: number | null; min_rpm: number | null; max_rpm: number | null };
}

/** What is known when a row completes. The gateway publishes it as it stands, inside its envelope. */
export interface Forecast {
  /** ISO 8601; null for a depth log with no times. */
  time: string | null;
  run: number;
  depth_m: number;
  model: string;
  measured_m_h: number;
  /** Null on a run's first row, which has no history. */
  expected_m_h: number | null;
  ahead: Ahead[];
  score: Score;
  eta: Eta;
  /** Null without WOB, RPM, torque and bit size. */
  mse: Mse | null;
  /** The largest first; at most four. */
  drivers: Driver[];
  /** Whole percentages over the window, oldest row first. Null when no model with attention took part. */
  attention: number[] | null;
  advice: Advice;
}

export interface RowResult {
  row: DepthRow;
  forecast: Forecast;
  /** Too large to send with every forecast. Null unless the row was drilled rotating, with WOB and RPM. */
  grid: AdviceGrid | null;
  events: RigEvent[];
}
