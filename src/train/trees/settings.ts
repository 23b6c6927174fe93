import { InputError } from '../../errors.js';
import { MAX_BINS } from '../../learn/trees/bins.js';
import { BOOST_DEFAULTS, type BoostSettings } from '../../learn/trees/settings.js';

export const TREE_NAMES = ['random-forest', 'xgboost', 'lightgbm', 'catboost'] as const;
export type TreeName = (typeof TREE_NAMES)[number];

export interface TreeSettings extends Omit<BoostSettings, 'loss' | 'seed' | 'rising'> {
  maxBins: number;
  /** Rounds with no better validation loss after which a booster stops. */
  patience: number;
  /** A column for each category, or one that holds its ordered target statistic. */
  categories: 'one-hot' | 'statistics';
  /** Lambda, the weight of the three mechanism terms beside the data. Training it would only lower it. */
  mechanismWeight: number;
}

const { loss: _loss, seed: _seed, rising: _rising, ...CORE } = BOOST_DEFAULTS;

/** Small, slow and well-regularised trees, because a few thousand noisy rows is what most users have. */
const BOOSTED: TreeSettings = {
  ...CORE,
  rounds: 200,
  learningRate: 0.03,
  minLeafWeight: 20,
  l2: 20,
  columnsPerTree: 0.3,
  maxBins: 63,
  patience: 50,
  categories: 'one-hot',
  mechanismWeight: 0.02,
};

export const TREE_DEFAULTS: Record<TreeName, TreeSettings> = {
  'random-forest': {
    ...BOOSTED,
    method: 'forest',
    rounds: 60,
    maxDepth: 10,
    minLeafWeight: 30,
    l2: 0,
    sampling: 'bootstrap',
    columnsPerTree: 1,
    columnsPerSplit: 0.25,
  },
  xgboost: { ...BOOSTED, growth: 'level', maxDepth: 4, l1: 1, rowsPerTree: 0.8 },
  lightgbm: {
    ...BOOSTED,
    growth: 'leaf',
    maxDepth: Infinity,
    maxLeaves: 8,
    sampling: 'goss',
    topRows: 0.2,
    rowsPerTree: 0.5,
    bundling: true,
  },
  catboost: {
    ...BOOSTED,
    method: 'ordered',
    growth: 'oblivious',
    maxDepth: 4,
    learningRate: 0.04,
    minLeafWeight: 5,
    categories: 'statistics',
  },
};

type NumericSetting = {
  [Key in keyof TreeSettings]: TreeSettings[Key] extends number ? Key : never;
}[keyof TreeSettings];
type Limit = [allowed: (value: number) => boolean, wanted: string];

const SHARE: Limit = [(value) => value > 0 && value <= 1, 'above 0 and at most 1'];
const NOT_NEGATIVE: Limit = [(value) => value >= 0 && value < Infinity, '0 or more'];
const LIMITS: Record<NumericSetting, Limit> = {
  rounds: whole(1, 100_000),
  learningRate: SHARE,
  maxDepth: whole(1, Infinity),
  maxLeaves: whole(2, Infinity),
  minLeafWeight: NOT_NEGATIVE,
  mechanismWeight: NOT_NEGATIVE,
  minGain: NOT_NEGATIVE,
  l1: NOT_NEGATIVE,
  l2: NOT_NEGATIVE,
  columnsPerTree: SHARE,
  columnsPerSplit: SHARE,
  rowsPerTree: SHARE,
  topRows: [(value) => value >= 0 && value < 1, 'at least 0 and below 1'],
  maxBins: whole(2, MAX_BINS),
  patience: whole(1, Infinity),
};

function whole(low: number, high: number): Limit {
  return [
    (value) => Math.floor(value) === value && value >= low && value <= high,
    high === Infinity ? `a whole number, ${low} or more` : `a whole number from ${low} to ${high}`,
  ];
}

/** The model's defaults, with each setting that was given in its place. */
export function treeSettings(name: TreeName, given: Partial<TreeSettings>): TreeSettings {
  const chosen = Object.entries(given).filter(([key, value]) => key in BOOSTED && value !== undefined);
  const settings: TreeSettings = { ...TREE_DEFAULTS[name], ...Object.fromEntries(chosen) };
  for (const [key, [allowed, wanted]] of Object.entries(LIMITS)) {
    const value = settings[key as NumericSetting];
    if (!allowed(value)) throw new InputError(`${name}: ${key} must be ${wanted}, not ${value}`);
  }
  return settings;
}
