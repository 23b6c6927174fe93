import { readBundle } from '../../infer/bundle.js';
import { openRunner } from '../../infer/onnx-runtime.js';
import { groupOverlapping, overlapsIn } from '../overlap.js';
import { TRAIN_DEFAULTS, type TrainSettings, trainModel } from '../train.js';
import type { Well } from '../well.js';
import { foldsOf, type Scheme } from './folds.js';
import { replay } from './replay.js';
import { Scoreboard, type Scores } from './scores.js';

export interface Evaluation extends Scores {
  model: string;
  folds: { training: string[]; blind: string[] }[];
  /** The names of logs that share hole, and so were kept on one side of every split. */
  overlaps: string[][];
}

export interface EvaluateOptions {
  /** Without it, `adapted` and `built_in` are NaN, and scoring is quicker. */
  adapt?: boolean;
  /** Changes what each fold learns from, as a test of noisy data does. Blind wells are never changed. */
  alterTraining?(well: Well): Well;
  /** Runs only this many of the folds: of blocks, the deepest. */
  lastFolds?: number;
}

const namesOf = (wells: readonly Well[]): string[] => wells.map(({ name }) => name);

/** Trains a model for each fold, exactly as `train` does, and scores its bundle on hole that it never saw. */
export async function evaluateModel(
  wells: readonly Well[],
  given: Partial<TrainSettings>,
  scheme: Scheme = { kind: 'leave-one-out' },
  { adapt = true, alterTraining = (well) => well, lastFolds = Infinity }: EvaluateOptions = {},
): Promise<Evaluation> {
  const settings = { ...TRAIN_DEFAULTS, ...given };
  const groups = groupOverlapping(wells);
  const folds = foldsOf(groups, scheme, settings.seed).slice(-lastFolds);
  const board = new Scoreboard();
  for (const [i, { training, split, blind }] of folds.entries()) {
    const onProgress: TrainSettings['onProgress'] = (stage, done, total) =>
      settings.onProgress?.(`fold ${i + 1} of ${folds.length}: ${stage}`, done, total);
    const altered = new Map(training.map((well) => [well, alterTraining(well)]));
    const use = (some: Well[]): Well[] => some.map((well) => altered.get(well) ?? well);
    const alteredSplit = split && { fit: use(split.fit), validation: use(split.validation) };
    const { bytes } = await trainModel(use(training), { ...settings, onProgress }, alteredSplit);
    const { manifest, onnx } = readBundle(bytes);
    const runner = await openRunner(onnx);
    try {
      for (const well of blind) board.add(well.name, await replay({ members: manifest.members, runner }, well, adapt));
    } finally {
      await runner.close();
    }
  }
  return {
    model: settings.model,
    folds: folds.map(({ training, blind }) => ({ training: namesOf(training), blind: namesOf(blind) })),
    overlaps: overlapsIn(groups),
    ...board.scores(),
  };
}
