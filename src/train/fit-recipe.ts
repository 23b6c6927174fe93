import { FeatureStream } from '../features/feature-stream.js';
import { COLUMNS, INPUT_NAMES, type InputName, type Recipe, type ScaledColumn } from '../features/recipe.js';
import type { Smoothing } from '../features/savitzky-golay.js';
import type { Well } from './well.js';

export interface RecipeSettings {
  smoothing: Smoothing;
  windowRows: number;
  /** Whether the model reads the window at all. Trees do not. */
  readsWindow: boolean;
}

/** A column that fewer of the rows have than this is left out. */
const LEAST_PRESENT_SHARE = 0.05;
/** A column that barely moved in training is not magnified past this, for the day that it does move. */
const LEAST_SCALE = 0.01;

class Moments {
  private readonly counts: Float64Array;
  private readonly sums: Float64Array;
  private readonly squares: Float64Array;
  private rows = 0;

  constructor(private readonly columns: ScaledColumn[]) {
    [this.counts, this.sums, this.squares] = [0, 1, 2].map(() => new Float64Array(columns.length));
  }

  /** Takes one row of values, or several end to end. */
  add(values: Float32Array): void {
    const width = this.columns.length;
    for (let start = 0; start < values.length; start += width, this.rows++) {
      for (let i = 0; i < width; i++) {
        const value = values[start + i];
        if (Number.isNaN(value)) continue;
        this.counts[i]++;
        this.sums[i] += value;
        this.squares[i] += value * value;
      }
    }
  }

  scaling(): ScaledColumn[] {
    return this.columns.flatMap(({ name }, i) => {
      if (this.counts[i] <= LEAST_PRESENT_SHARE * this.rows) return [];
      const centre = this.sums[i] / this.counts[i];
      const deviation = Math.sqrt(Math.max(0, this.squares[i] / this.counts[i] - centre * centre));
      return [{ name, centre, scale: Math.max(LEAST_SCALE, deviation) }];
    });
  }
}

/** Chooses the columns that these wells can fill, and standardises each on them. */
export function fitRecipe(wells: readonly Well[], { smoothing, windowRows, readsWindow }: RecipeSettings): Recipe {
  const every = (input: InputName): ScaledColumn[] =>
    [...COLUMNS[input].keys()].map((name) => ({ name, centre: 0, scale: 1 }));
  const unfitted: Recipe = {
    version: 1,
    smoothing,
    window_rows: windowRows,
    window: readsWindow ? every('window') : [],
    summary: every('summary'),
    applied: every('applied'),
  };
  const [window, summary, applied] = INPUT_NAMES.map((input) => new Moments(unfitted[input]));
  for (const { rows } of wells) {
    const stream = new FeatureStream(unfitted, undefined, true);
    for (const row of rows) {
      const { before } = stream.push(row);
      if (!before?.features.ready) continue;
      window.add(before.features.window);
      summary.add(before.features.summary);
      applied.add(before.applied);
    }
  }
  return { ...unfitted, window: window.scaling(), summary: summary.scaling(), applied: applied.scaling() };
}
