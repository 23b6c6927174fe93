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
}

export interface RowResult {
  row: DepthRow;
  forecast: Forecast;
  events: RigEvent[];
}
