import type { InputName, Recipe, ScaledColumn } from '../features/recipe.js';
import type { Smoothing } from '../features/savitzky-golay.js';
import { type ColumnNames, candidateColumns, categoryColumns, inputKindOf } from './prepare/candidates.js';
import { fitImputation, fitLimits } from './prepare/cleaning.js';
import { fitProjection, selectColumns } from './prepare/reduce.js';
import { PREPARATION_DEFAULTS, type Preparation } from './prepare/settings.js';
import { survey } from './prepare/survey.js';
import type { Well } from './well.js';

export interface RecipeSettings extends Partial<Preparation> {
  smoothing: Smoothing;
  windowRows: number;
  /** Whether the model reads the window at all. Trees do not. */
  readsWindow: boolean;
  /** Whether it takes a category as a code, as trees do. */
  readsCodes?: boolean;
  /** For a model that is an equation, linear in the log of ROP: the only columns that it reads. */
  equation?: ColumnNames;
}

/** Fits every step of the preparation on these wells, and chooses the columns that they can fill. */
export function fitRecipe(wells: readonly Well[], settings: RecipeSettings): Recipe {
  const preparation = { ...PREPARATION_DEFAULTS, ...settings };
  const rows = wells.flatMap((well) => well.rows);
  const limits = fitLimits(rows, preparation.outliers);
  const imputation = fitImputation(rows, preparation.impute, limits);
  const meanRop = rows.reduce((sum, { rop }) => sum + rop, 0) / rows.length;
  const names = settings.equation ?? candidateColumns(preparation, settings.readsWindow);
  const unscaled = (input: InputName): ScaledColumn[] => names[input].map((name) => ({ name, centre: 0, scale: 1 }));
  const unfitted: Recipe = {
    version: 1,
    ...(limits && { limits }),
    ...(imputation && { imputation }),
    smoothing: settings.smoothing,
    window_rows: settings.windowRows,
    window: unscaled('window'),
    summary: unscaled('summary'),
    applied: unscaled('applied'),
    ...(preparation.target === 'raw' && { raw_target: { unit_m_h: meanRop, log: settings.equation !== undefined } }),
  };

  const { scalings, target, seriesOf } = survey(wells, unfitted);
  const fitted = (input: InputName): ScaledColumn[] => {
    // A bit size that was the same in every training well would otherwise throw the model when it differs.
    const teaches = ({ name }: ScaledColumn): boolean =>
      !/(value|\.log)$/.test(name) || name.startsWith('rop.') || scalings[input].varying().includes(name);
    const columns = scalings[input].columns(preparation.scaling).filter(teaches);
    return selectColumns(input, columns, seriesOf(input), target, preparation);
  };
  const recipe = { ...unfitted, window: fitted('window'), summary: fitted('summary'), applied: fitted('applied') };
  // Applied columns stay as they are, because the constraints act on WOB and RPM by name.
  for (const input of ['window', 'summary'] as const) {
    if (preparation.pca === 0 || recipe[input].length === 0 || target.length < 2) continue;
    const { projection, components } = fitProjection(recipe[input], seriesOf(input, true), preparation);
    recipe.pca = { ...recipe.pca, [input]: projection };
    recipe[input] = components;
  }
  if (settings.equation || inputKindOf(preparation) === 'relative') return recipe;
  const categories = categoryColumns(rows, settings.readsCodes ?? false);
  return { ...recipe, summary: [...recipe.summary, ...categories], applied: [...recipe.applied, ...categories] };
}
