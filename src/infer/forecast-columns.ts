import { HORIZONS_M } from '../features/horizons.js';
import type { Forecast } from './forecast.js';

export interface ForecastColumn {
  name: string;
  read(forecast: Forecast): number | string | null | undefined;
}

/** A forecast as one line of a table, for `predict` and `export`. */
export const FORECAST_COLUMNS: readonly ForecastColumn[] = [
  { name: 'depth_m', read: (forecast) => forecast.depth_m },
  { name: 'measured', read: (forecast) => forecast.measured_m_h },
  { name: 'expected', read: (forecast) => forecast.expected_m_h },
  ...HORIZONS_M.flatMap((length, i) =>
    (['rop', 'low', 'high'] as const).map((figure) => ({
      name: `${figure}_${length}m`,
      read: (forecast: Forecast) => forecast.ahead[i][`${figure}_m_h`],
    })),
  ),
  { name: 'run', read: (forecast) => forecast.run },
  { name: 'time', read: (forecast) => forecast.time },
  { name: 'model', read: (forecast) => forecast.model },
];
