import { FeatureStream } from '../../features/feature-stream.js';
import { EXPECTED } from '../../features/horizons.js';
import { isOutlier } from '../../features/prepare-row.js';
import { INPUT_NAMES, type InputName, type Recipe } from '../../features/recipe.js';
import { encodeRop } from '../../features/target.js';
import { rowCount, type Well } from '../well.js';
import type { SeriesOf } from './reduce.js';
import { ScalingFit } from './scaling.js';

/** Enough to know a correlation to about 0.01. MIC over a hundred columns would take minutes on many more. */
const SAMPLED_EXAMPLES = 5000;

type Sampled = Record<InputName, Float32Array> & { target: number };

/** What one pass over the training wells tells of a recipe's unscaled columns. */
export interface Survey {
  scalings: Record<InputName, ScalingFit>;
  /** The next row's ROP, as the model learns it, for examples spread evenly through the wells. */
  target: number[];
  /** For those examples. Of a window, it reads the newest row or, with `anyRow`, each of its rows in turn. */
  seriesOf(input: InputName, anyRow?: boolean): SeriesOf;
}

export function survey(wells: readonly Well[], recipe: Recipe): Survey {
  const namesOf = (input: InputName): string[] => recipe[input].map(({ name }) => name);
  const [window, summary, applied] = INPUT_NAMES.map((input) => new ScalingFit(namesOf(input)));
  const stride = Math.ceil(rowCount(wells) / SAMPLED_EXAMPLES);
  const sample: Sampled[] = [];
  let count = 0;
  for (const { rows } of wells) {
    const stream = new FeatureStream(recipe, undefined, true);
    for (const row of rows) {
      const { before } = stream.push(row);
      if (!before?.features.ready) continue;
      const { features } = before;
      window.add(features.window);
      summary.add(features.summary);
      applied.add(before.applied);
      if (count++ % stride > 0 || isOutlier(row.rop, recipe.limits?.rop)) continue;
      const target = encodeRop(recipe, row.rop, features.outlooks[EXPECTED].level);
      sample.push({ window: features.window, summary: features.summary, applied: before.applied, target });
    }
  }
  return {
    scalings: { window, summary, applied },
    target: sample.map(({ target }) => target),
    seriesOf: (input, anyRow) => (column) => {
      const names = namesOf(input);
      const [at, rows] = [names.indexOf(column.name), input === 'window' ? recipe.window_rows : 1];
      return sample.map((example, i) => example[input][(anyRow ? i % rows : rows - 1) * names.length + at]);
    },
  };
}
