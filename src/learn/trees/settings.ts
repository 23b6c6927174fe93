export type Loss = 'l1' | 'l2';

/** How one tree is grown. A weight is a sum of sample weights: a number of rows where they average 1. */
export interface GrowthSettings {
  /** Level by level, always the best leaf next, or with one test for a whole level. */
  growth: 'level' | 'leaf' | 'oblivious';
  maxDepth: number;
  maxLeaves: number;
  minLeafWeight: number;
  /** The least fall in the loss that is worth a split. */
  minGain: number;
  /** Penalties on the size and on the square of a leaf's value. */
  l1: number;
  l2: number;
  /** The share of the columns that each tree may use, and the share of those that each split may. */
  columnsPerTree: number;
  columnsPerSplit: number;
  /** Builds one histogram for columns that never leave their commonest bin together. It changes no result. */
  bundling: boolean;
  /** Columns that the prediction must not fall with, for values up to `upTo`. */
  rising: { column: number; upTo: number }[];
}

/** Which rows each tree learns from. */
export interface SamplingSettings {
  /** Without replacement, with replacement, or by gradient-based one-side sampling. */
  sampling: 'subset' | 'bootstrap' | 'goss';
  /** The share of the rows drawn at random. */
  rowsPerTree: number;
  /** For `goss`: the share of the rows that is kept for having the largest errors, beside those drawn. */
  topRows: number;
}

export interface BoostSettings extends GrowthSettings, SamplingSettings {
  /** Plain boosting, ordered boosting, or a forest: the mean of trees that each learn the whole target. */
  method: 'plain' | 'ordered' | 'forest';
  loss: Loss;
  rounds: number;
  /** A forest ignores it. */
  learningRate: number;
  seed: number;
}

export const BOOST_DEFAULTS: BoostSettings = {
  method: 'plain',
  loss: 'l2',
  rounds: 100,
  learningRate: 0.1,
  seed: 1,
  growth: 'level',
  maxDepth: 3,
  maxLeaves: Infinity,
  minLeafWeight: 20,
  minGain: 0,
  l1: 0,
  l2: 1,
  columnsPerTree: 1,
  columnsPerSplit: 1,
  bundling: false,
  rising: [],
  sampling: 'subset',
  rowsPerTree: 1,
  topRows: 0.2,
};
