export const OUTLIER_METHODS = ['none', 'sigma', 'rules', 'both'] as const;
export const IMPUTATION_METHODS = ['none', 'knn', 'polynomial'] as const;
export const SELECTION_METHODS = ['none', 'two-stage', 'pearson', 'spearman', 'kendall', 'distance', 'mic'] as const;
export const SCALING_METHODS = ['standard', 'min-max'] as const;
export const INPUT_KINDS = ['relative', 'absolute', 'both'] as const;
export const TARGET_KINDS = ['relative', 'raw'] as const;

/** How wells are prepared for a model, in the order of the steps. docs/methods.md describes each. */
export interface Preparation {
  outliers: (typeof OUTLIER_METHODS)[number];
  impute: (typeof IMPUTATION_METHODS)[number];
  /** Whether the model gets the Savitzky-Golay filter's outputs. */
  sg: boolean;
  /** Left out, they are of the target's kind. */
  inputs?: (typeof INPUT_KINDS)[number];
  select: (typeof SELECTION_METHODS)[number];
  /** The least correlation with the target that keeps a column. */
  selectMin: number;
  /** For `two-stage`: the most correlation between two columns that keeps both. */
  selectMax: number;
  scaling: (typeof SCALING_METHODS)[number];
  /** How many principal components to keep or, below 1, the share of the variance. Zero is no PCA. */
  pca: number;
  target: (typeof TARGET_KINDS)[number];
}

export const PREPARATION_DEFAULTS: Preparation = {
  outliers: 'none',
  impute: 'none',
  sg: true,
  select: 'none',
  selectMin: 0.1,
  selectMax: 0.9,
  scaling: 'standard',
  pca: 0,
  target: 'relative',
};
