import { InputError } from '../errors.js';
import { writeBundle } from '../export/bundle.js';
import { DEFAULT_WINDOW_ROWS, type Recipe } from '../features/recipe.js';
import { PAPER_SMOOTHING, type Smoothing } from '../features/savitzky-golay.js';
import { goldenOutputs } from '../infer/golden.js';
import { BUNDLE_FORMAT, type HeldOutScore, type Manifest } from '../infer/manifest.js';
import { openRunner } from '../infer/onnx-runtime.js';
import type { ModelRunner } from '../infer/runner.js';
import { buildExamples } from './build-examples.js';
import { describeWells, firstRunOf } from './describe.js';
import type { FitOptions, Fitted } from './examples.js';
import { checkExport } from './export-check.js';
import { fitRecipe } from './fit-recipe.js';
import { scoreHeldOut } from './held-out.js';
import { DEFAULT_MODEL, type LearnerSettings, MODELS } from './models.js';
import { groupOverlapping, overlapsIn } from './overlap.js';
import { holdOut, type Split } from './split.js';
import type { Well } from './well.js';

export interface TrainSettings extends Omit<FitOptions, 'validation' | 'onProgress'>, LearnerSettings {
  model: string;
  smoothing: Smoothing;
  windowRows: number;
  /** Whether to fit again on every well, for as long as validation found best. */
  refit: boolean;
  onProgress?: (stage: string, done: number, total: number) => void;
}

export const TRAIN_DEFAULTS: TrainSettings = {
  model: DEFAULT_MODEL,
  seed: 1,
  loss: 'l1',
  constraints: true,
  smoothing: PAPER_SMOOTHING,
  windowRows: DEFAULT_WINDOW_ROWS,
  refit: true,
};

export interface Trained {
  bytes: Uint8Array;
  manifest: Manifest;
  /** The names of logs that share hole, and so were kept on one side of the split. */
  overlaps: string[][];
  /** The network's training speed, where there is one. */
  windowsPerS: number | undefined;
}

/** Fewer examples than this teach nothing that the built-in forecaster would not learn on the rig in an hour. */
const LEAST_EXAMPLES = 30;
const GOLDEN_OUTPUTS = 4;

interface Fit {
  recipe: Recipe;
  members: Fitted[];
}

function tooLittle(wells: readonly Well[], { windowRows }: TrainSettings): InputError {
  const rows = wells.reduce((sum, well) => sum + well.rows.length, 0);
  const needed = 2 * (windowRows + LEAST_EXAMPLES);
  return new InputError(
    `too little hole to train on: the logs give ${rows} one-metre rows, and training needs a run of about ${needed}. ` +
      '`rigcast inspect FILE` shows what was read.',
  );
}

async function fitMembers({ fit, validation }: Split, settings: TrainSettings, earlier?: Fit): Promise<Fit | null> {
  const plans = MODELS[settings.model];
  const recipe = fitRecipe(fit, { ...settings, readsWindow: plans.some((plan) => plan.readsWindow) });
  const [examples, heldOut] = [fit, validation].map((wells) => buildExamples(wells, recipe));
  if (examples.count < LEAST_EXAMPLES) return null;
  const members: Fitted[] = [];
  for (const [i, plan] of plans.entries()) {
    const stage = earlier ? `${plan.name}, on every well` : plan.name;
    const fitted = await plan.fit(examples, {
      ...settings,
      recipe,
      validation: heldOut.count > 0 ? heldOut : undefined,
      rounds: earlier && Math.max(1, earlier.members[i].rounds),
      onProgress: (done, total) => settings.onProgress?.(stage, done, total),
    });
    await checkExport(plan.name, fitted, examples);
    members.push(fitted);
  }
  return { recipe, members };
}

async function withRunner<Result>({ members }: Fit, use: (runner: ModelRunner) => Promise<Result>): Promise<Result> {
  const runner = await openRunner(members.map(({ onnx }) => onnx));
  return use(runner).finally(() => runner.close());
}

/** Trains a model and packs it. Without a `split`, whole wells are held out for early stopping. */
export async function trainModel(wells: Well[], given: Partial<TrainSettings> = {}, split?: Split): Promise<Trained> {
  const settings = { ...TRAIN_DEFAULTS, ...given };
  const plans = MODELS[settings.model];
  const outlines = ({ recipe }: Fit): { recipe: Recipe; weight: number }[] =>
    plans.map(({ weight }) => ({ recipe, weight }));
  const goldenRows = firstRunOf(wells, settings.windowRows + GOLDEN_OUTPUTS);
  if (!goldenRows) throw tooLittle(wells, settings);
  const groups = groupOverlapping(wells);
  const { fit, validation } = split ?? holdOut(groups, settings.seed);

  const first = await fitMembers({ fit, validation }, settings);
  if (!first) throw tooLittle(wells, settings);
  const scores: HeldOutScore[] = [];
  await withRunner(first, async (runner) => {
    for (const well of validation) scores.push(...(await scoreHeldOut({ members: outlines(first), runner }, well)));
  });
  const final = (settings.refit && (await fitMembers({ fit: wells, validation: [] }, settings, first))) || first;
  const golden = await withRunner(final, (runner) =>
    goldenOutputs(outlines(final), runner, goldenRows, GOLDEN_OUTPUTS),
  );

  const manifest: Manifest = {
    format: BUNDLE_FORMAT,
    name: settings.model,
    members: plans.map(({ name, weight }, i) => {
      // A timing would make two runs of one seed differ.
      const { windows_per_s: _, ...training } = final.members[i].report;
      return { name, file: `${name}.onnx`, recipe: final.recipe, weight, golden: golden[i], training };
    }),
    ...describeWells(wells, final.recipe),
    scores,
    golden_rows: goldenRows,
  };
  const onnx = final.members.map((member) => member.onnx);
  const windowsPerS = first.members.map(({ report }) => report.windows_per_s).find((rate) => typeof rate === 'number');
  return { bytes: writeBundle(manifest, onnx), manifest, overlaps: overlapsIn(groups), windowsPerS };
}
