import type { TextChannel } from '../drilling/channels.js';
import type { DepthRow } from '../drilling/depth-row.js';
import type { Column, View } from './columns.js';
import { applyPca } from './pca.js';
import {
  COLUMNS,
  type InputName,
  isCategorical,
  type Projection,
  type Recipe,
  type ScaledColumn,
  sourcesOf,
} from './recipe.js';

/** Scaled inputs are held within this many deviations, so that a wild sensor cannot carry a model far. */
const CLIP = 10;

/** A missing input reads as its mean over the training wells, which for a relative column is "no change". */
export function scaled(value: number, { centre, scale, missing = 0 }: ScaledColumn): number {
  return Number.isNaN(value) ? missing : Math.max(-CLIP, Math.min(CLIP, (value - centre) / scale));
}

/** Mud loggers do not spell a formation the same way twice. */
export function categoryOf(row: DepthRow, channel: TextChannel): string | undefined {
  return row.readings[channel]?.trim().toLowerCase().replace(/\s+/g, ' ');
}

interface BoundColumn extends Pick<Column, 'read' | 'anchor'> {
  /** Absent where the value goes to the model as it is. */
  scaling?: ScaledColumn;
}

function bindCategory(input: InputName, { name, category, codes = [] }: ScaledColumn): BoundColumn {
  const codeOf = new Map<string | undefined, number>(codes.map((each, code) => [each, code]));
  return {
    read(view, next): number {
      const text = categoryOf(input === 'applied' ? next : view.history.row, name as TextChannel);
      return category === undefined ? (codeOf.get(text) ?? Number.NaN) : Number(text === category);
    },
  };
}

/** Reads one of a model's inputs: its columns, then their scaling, then their principal components. */
export class InputReader {
  readonly width: number;
  private readonly columns: BoundColumn[];
  private readonly outputs: ScaledColumn[];
  private readonly projection: Projection | undefined;

  /** With `raw`, nothing is scaled and a missing value is NaN. */
  constructor(recipe: Recipe, input: InputName, raw: boolean) {
    this.outputs = recipe[input];
    this.width = this.outputs.length;
    this.projection = recipe.pca?.[input];
    this.columns = sourcesOf(recipe, input).map((column) => {
      if (isCategorical(column)) return bindCategory(input, column);
      const { read, anchor } = COLUMNS[input].get(column.name) as Column;
      return { read, anchor, scaling: raw ? undefined : column };
    });
  }

  /** One row's values, before anchoring and scaling. */
  step(view: View, next: DepthRow): number[] {
    return this.columns.map((column) => column.read(view, next));
  }

  /** The input, from the newest of its `rows` steps. Those that have not come yet are zero. */
  finish(view: View, steps: readonly number[][], rows: number): Float32Array {
    const { columns } = this;
    const unfilled = rows - steps.length;
    const values = new Float32Array(rows * columns.length);
    for (let i = 0; i < columns.length; i++) {
      const { anchor, scaling } = columns[i];
      const origin = anchor?.(view) ?? 0;
      for (let t = 0; t < steps.length; t++) {
        const value = steps[t][i] - origin;
        values[(unfilled + t) * columns.length + i] = scaling ? scaled(value, scaling) : value;
      }
    }
    return this.projection ? this.project(values, this.projection, unfilled, rows) : values;
  }

  /** An input of one row. `next` is the row after the view's, for applied columns. */
  read(view: View, next: DepthRow): Float32Array {
    return this.finish(view, [this.step(view, next)], 1);
  }

  private project(values: Float32Array, { columns, pca }: Projection, unfilled: number, rows: number): Float32Array {
    const projected = new Float32Array(rows * this.width);
    for (let t = unfilled; t < rows; t++) {
      const step = values.subarray(t * this.columns.length, (t + 1) * this.columns.length);
      const components = applyPca(pca, step).map((value, i) => scaled(value, this.outputs[i]));
      projected.set(components, t * this.width);
      projected.set(step.subarray(columns.length), t * this.width + components.length);
    }
    return projected;
  }
}
