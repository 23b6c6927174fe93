import { type Command, Option } from 'commander';
import { InputError } from '../errors.js';
import { MAX_SMOOTHING_WIDTH, MAX_WINDOW_ROWS } from '../features/recipe.js';
import { MODELS } from '../train/models.js';
import { ENGINE_NAMES, type EngineName, NETWORK_DEFAULTS } from '../train/networks/settings.js';
import { TRAIN_DEFAULTS, type TrainSettings } from '../train/train.js';
import { integerFrom } from './options.js';

export interface TrainFlags extends Pick<TrainSettings, 'model' | 'seed' | 'loss' | 'constraints' | 'refit'> {
  epochs?: number;
  batch?: number;
  threads?: number;
  engine?: EngineName;
  window: number;
  sgOrder: number;
  sgWidth: number;
}

/** Adds the options of every command that trains. */
export function addTrainOptions(command: Command): Command {
  const { model, seed, loss, smoothing, windowRows } = TRAIN_DEFAULTS;
  return command
    .optionsGroup('Training:')
    .addOption(new Option('--model <name>', 'what to train').choices(Object.keys(MODELS)).default(model))
    .option('--seed <n>', 'the same seed and wells give the same model', integerFrom(0, 2 ** 32 - 1), seed)
    .addOption(new Option('--loss <kind>', 'absolute or squared error').choices(['l1', 'l2']).default(loss))
    .option('--no-constraints', 'leave out the mechanism constraints and the monotonicity penalty')
    .option('--no-refit', 'keep the fit that left the validation wells out')
    .option('--window <rows>', 'the rows that a network reads', integerFrom(1, MAX_WINDOW_ROWS), windowRows)
    .option('--sg-order <n>', "the Savitzky-Golay filter's order", integerFrom(0, MAX_SMOOTHING_WIDTH), smoothing.order)
    .option('--sg-width <rows>', 'its width', integerFrom(1, MAX_SMOOTHING_WIDTH), smoothing.width)
    .optionsGroup('Networks:')
    .option('--epochs <n>', `the most epochs (default: ${NETWORK_DEFAULTS.epochs})`, integerFrom(1, 100_000))
    .option('--batch <n>', `windows in each step (default: ${NETWORK_DEFAULTS.batch})`, integerFrom(1, 8192))
    .option('--threads <n>', `CPU threads (default: ${NETWORK_DEFAULTS.threads})`, integerFrom(1, 256))
    .addOption(new Option('--engine <name>', 'what trains them (default: auto)').choices(ENGINE_NAMES));
}

export function trainSettingsFrom(flags: TrainFlags): TrainSettings {
  const { model, seed, loss, constraints, refit, epochs, batch, threads, engine, sgOrder, sgWidth } = flags;
  if (sgOrder >= sgWidth) throw new InputError(`--sg-order ${sgOrder} needs an --sg-width above ${sgOrder}.`);
  const smoothing = { order: sgOrder, width: sgWidth };
  const network = { epochs, batch, threads, engine };
  return { ...TRAIN_DEFAULTS, model, seed, loss, constraints, refit, smoothing, windowRows: flags.window, network };
}
