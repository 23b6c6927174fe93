import type { DepthRow } from '../drilling/depth-row.js';
import { type Column, type View, viewOf } from './columns.js';
import { addRow, type History } from './history.js';
import type { Outlook } from './outlook.js';
import { COLUMNS, type InputName, type Recipe, type ScaledColumn } from './recipe.js';
import { TrailingSavitzkyGolay } from './savitzky-golay.js';
import { extend } from './trail.js';

/** The hole down to the bottom of one row, as a model sees it. */
export interface Features {
  /** Whether the window has filled. Until it has, its oldest rows are zero. */
  ready: boolean;
  window: Float32Array;
  summary: Float32Array;
  /** For each target. A model's output is relative to the level. */
  outlooks: Outlook[];
}

export interface RowFeatures {
  now: Features;
  /** The features of the row before, and this row's parameters: the inputs for expected ROP. Null at a run's start. */
  before: { features: Features; applied: Float32Array } | null;
}

export interface FeatureStreamState {
  history: History | null;
  /** The window's rows, before anchoring and scaling. */
  steps: number[][];
}

/** Scaled inputs are held within this many deviations, so that a wild sensor cannot carry a model far. */
const CLIP = 10;

type BoundColumn = Column & ScaledColumn;

/** A missing input reads as its mean over the training wells, which for a relative column is "no change". */
function scaled(value: number, { centre, scale }: ScaledColumn): number {
  return Number.isNaN(value) ? 0 : Math.max(-CLIP, Math.min(CLIP, (value - centre) / scale));
}

/** Turns depth rows into model inputs by a recipe, with constant memory and work for each row. */
export class FeatureStream {
  readonly state: FeatureStreamState;
  private readonly recipe: Recipe;
  private readonly columns: Record<InputName, BoundColumn[]>;
  private readonly smoother: TrailingSavitzkyGolay;
  private readonly scale: typeof scaled;
  private latest: { view: View; features: Features } | null;

  /** With `raw`, values come out unscaled and NaN where missing, which is how the scaling is fitted. */
  constructor(recipe: Recipe, state: FeatureStreamState = { history: null, steps: [] }, raw = false) {
    const bind = (input: InputName): BoundColumn[] =>
      recipe[input].map((column) => ({ ...(COLUMNS[input].get(column.name) as Column), ...column }));
    this.recipe = recipe;
    this.state = state;
    this.columns = { window: bind('window'), summary: bind('summary'), applied: bind('applied') };
    this.smoother = new TrailingSavitzkyGolay(recipe.smoothing);
    this.scale = raw ? (value) => value : scaled;
    const view = state.history && viewOf(state.history, this.smoother);
    this.latest = view && { view, features: this.describe(view) };
  }

  push(row: DepthRow): RowFeatures {
    const { state, latest, recipe } = this;
    const sameRun = latest !== null && state.history?.row.run === row.run;
    const before = sameRun ? { features: latest.features, applied: this.read('applied', latest.view, row) } : null;
    if (!sameRun) state.steps = [];
    state.history = addRow(state.history, row, recipe.smoothing.width);
    const view = viewOf(state.history, this.smoother);
    const step = this.columns.window.map((column) => column.read(view, row));
    extend(state.steps, step, recipe.window_rows);
    this.latest = { view, features: this.describe(view) };
    return { now: this.latest.features, before };
  }

  private read(input: InputName, view: View, next: DepthRow): Float32Array {
    const columns = this.columns[input];
    const values = new Float32Array(columns.length);
    for (let i = 0; i < columns.length; i++) values[i] = this.scale(columns[i].read(view, next), columns[i]);
    return values;
  }

  private describe(view: View): Features {
    const { steps } = this.state;
    const columns = this.columns.window;
    const unfilled = this.recipe.window_rows - steps.length;
    const window = new Float32Array(this.recipe.window_rows * columns.length);
    for (let i = 0; i < columns.length; i++) {
      const anchor = columns[i].anchor?.(view) ?? 0;
      for (let t = 0; t < steps.length; t++) {
        window[(unfilled + t) * columns.length + i] = this.scale(steps[t][i] - anchor, columns[i]);
      }
    }
    return {
      ready: unfilled === 0,
      window,
      summary: this.read('summary', view, view.history.row),
      outlooks: view.outlooks,
    };
  }
}
