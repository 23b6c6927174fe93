import { type Command, Option } from 'commander';
import { InputError } from '../../errors.js';
import { openModel } from '../../infer/open-model.js';
import { type BundleEvaluation, evaluateBundle } from '../../train/evaluate/bundle.js';
import { type Evaluation, evaluateModels } from '../../train/evaluate/evaluate.js';
import type { Scheme } from '../../train/evaluate/folds.js';
import type { Scores } from '../../train/evaluate/scores.js';
import { evaluationText, PAPER_BLIND_MAPE, seenWarnings } from '../../train/evaluate/text.js';
import { usualJobs, withPool } from '../../train/process-pool.js';
import { addLogOptions, type LogFlags, printWarnings } from '../log-options.js';
import { addOfficeOptions } from '../office/choice.js';
import type { OfficeFlags } from '../office/logs.js';
import { type JsonFlag, jsonOption, printResult, repeated } from '../options.js';
import { progressBar } from '../progress.js';
import { addRuntimeOption } from '../runtime-option.js';
import { addSchemeOptions, jobsOption, type SchemeFlags, schemeFrom } from '../scheme-options.js';
import { addTrainOptions, type TrainFlags, trainingFrom } from '../train-options.js';
import { readWells, warnOfOverlaps } from '../wells.js';

interface Flags extends TrainFlags, SchemeFlags, LogFlags, OfficeFlags, JsonFlag {
  bundle?: string[];
  jobs?: number;
}

export function define(command: Command): void {
  const bundles = new Option(
    '-m, --bundle <file>',
    'score a trained model on every well, and train nothing (repeatable)',
  );
  addRuntimeOption(command)
    .argument('[files...]', 'one log for each well, or folders of them')
    .addOption(bundles.argParser(repeated(String)))
    .addOption(jobsOption())
    .addOption(jsonOption());
  const general = command.options.length;
  addTrainOptions(addSchemeOptions(command, 'each well in turn'), true);
  bundles.conflicts(command.options.slice(general).map((option) => option.attributeName()));
  addLogOptions(addOfficeOptions(command).optionsGroup('Reading logs:')).action(evaluate);
}

async function scoreBundles(paths: string[], args: string[], flags: Flags): Promise<BundleEvaluation[]> {
  const models = await Promise.all(paths.map(openModel));
  const { wells } = await readWells(args, flags);
  const evaluations = await withPool(flags.jobs ?? usualJobs(wells), (pool) =>
    Promise.all(models.map(({ bundle }) => evaluateBundle(bundle, wells, pool))),
  );
  printWarnings({ warnings: evaluations.flatMap(seenWarnings) });
  return evaluations;
}

async function scoreModels(scheme: Scheme, args: string[], flags: Flags, command: Command): Promise<Evaluation[]> {
  const { models } = trainingFrom(command);
  const { wells } = await readWells(args, flags);
  const progress = progressBar();
  const onProgress = (trained: number, all: number): void => progress.update('models trained', trained, all);
  const evaluations = await withPool(flags.jobs ?? usualJobs(wells, models[0].network), (pool) =>
    evaluateModels(wells, models, scheme, { pool, onProgress }),
  ).finally(progress.stop);
  warnOfOverlaps(evaluations[0].overlaps);
  return evaluations;
}

async function evaluate(args: string[], flags: Flags, command: Command): Promise<void> {
  const scheme = schemeFrom(flags) ?? { kind: 'leave-one-out' };
  const models: (Scores & { model: string })[] = await (flags.bundle
    ? scoreBundles(flags.bundle, args, flags)
    : scoreModels(scheme, args, flags, command));
  if (models.every(({ overall }) => overall.length === 0)) {
    throw new InputError("nothing could be scored: no run of the scored hole is longer than the model's window.");
  }
  if (scheme.kind === 'k-fold') {
    printWarnings({ warnings: ['--k-fold trains on other depths of each scored well. A new well may score worse.'] });
  }
  const result = { scheme: flags.bundle ? null : scheme, paper_blind_mape: PAPER_BLIND_MAPE, models };
  printResult(flags, result, evaluationText(models));
}
