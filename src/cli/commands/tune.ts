import { availableParallelism } from 'node:os';
import { type Command, Option } from 'commander';
import { InputError } from '../../errors.js';
import { writeOutput } from '../../ingest/files/output.js';
import { isSameSetting, type NamedSettings } from '../../train/named-settings.js';
import { RANDOM_TRIALS, SEARCH_METHODS, type SearchMethod } from '../../train/search/search.js';
import type { Point, Space } from '../../train/search/space.js';
import { defaultSpace, parseDimension } from '../../train/search/spaces.js';
import { PAPER_SWARM, type SwarmSettings } from '../../train/search/swarm.js';
import { type Tuned, tune } from '../../train/search/tune.js';
import type { TrainSettings } from '../../train/train.js';
import { addLogOptions, type LogFlags } from '../log-options.js';
import { integerFrom, type JsonFlag, jsonOption, numberFrom, printResult } from '../options.js';
import { progressBar } from '../progress.js';
import { addSchemeOptions, type SchemeFlags, schemeFrom } from '../scheme-options.js';
import type { SettingsFile } from '../settings-file.js';
import {
  addTrainOptions,
  assignments,
  type TrainFlags,
  trainingFrom,
  trainOptionsOf,
  wasGiven,
} from '../train-options.js';
import { readWells, refuseToReplaceLog, warnOfOverlaps } from '../wells.js';

interface Flags extends TrainFlags, SchemeFlags, SwarmSettings, LogFlags, JsonFlag {
  output: string;
  search: SearchMethod;
  vary?: Record<string, string>;
  trials?: number;
  jobs?: number;
}

export function define(command: Command): void {
  const { particles, iterations, inertia, cognitive, social } = PAPER_SWARM;
  command
    .argument('<files...>', 'one log for each well, or folders of them')
    .option(
      '-o, --output <file>',
      'the best settings, for `train --settings`; trials are saved beside it',
      'tuned.json',
    )
    .addOption(jsonOption())
    .optionsGroup('Search:')
    .addOption(new Option('--search <method>', 'grid, random or particle swarm').choices(SEARCH_METHODS).default('pso'))
    .option(
      '--vary <NAME=VALUES>',
      'search these instead: 16,32,64 or 0.1..0.5 or 0.001..0.1:log (repeatable)',
      assignments,
    )
    .option('--trials <n>', `the most trials (default: ${RANDOM_TRIALS} for random, else all)`, integerFrom(1, 10_000))
    .option('--jobs <n>', 'trials that run at once (default: one for each core)', integerFrom(1, 1024))
    .option('--particles <n>', 'in the swarm', integerFrom(1, 1000), particles)
    .option('--iterations <n>', 'of the swarm', integerFrom(1, 10_000), iterations)
    .option('--inertia <w>', 'the share of its speed that a particle keeps', numberFrom(0, 2), inertia)
    .option('--cognitive <c>', "the pull of a particle's own best", numberFrom(0, 5), cognitive)
    .option('--social <c>', "the pull of the swarm's best", numberFrom(0, 5), social);
  addTrainOptions(addSchemeOptions(command, 'a fifth of the wells, up to five times'));
  addLogOptions(command.optionsGroup('Reading logs:')).action(run);
}

function spaceFrom({ vary, set = {}, batch }: Flags, settings: TrainSettings): Space {
  const fixed = [...Object.keys(set), ...(batch ? ['batch'] : [])];
  if (!vary) return defaultSpace(settings, fixed);
  const both = Object.keys(vary).find((name) => fixed.some((other) => isSameSetting(name, other)));
  if (both) throw new InputError(`${both} cannot be both set and varied.`);
  return Object.fromEntries(Object.entries(vary).map(([name, text]) => [name, parseDimension(name, text)]));
}

/** What belongs to this run or this machine, and not to the model. */
const UNSAVED = ['set', 'settings', 'threads', 'engine'];

function settingsFile(command: Command, model: string, settings: NamedSettings): SettingsFile {
  const keys = trainOptionsOf(command).map((option) => option.attributeName());
  const given = keys.filter((key) => wasGiven(command, key) && !UNSAVED.includes(key));
  const options = { ...Object.fromEntries(given.map((key) => [key, command.getOptionValue(key)])), model };
  return { version: 1, options, settings };
}

const SHOWN_TRIALS = 5;

function summary({ trials, baseline, resumed }: Tuned, output: string): string {
  const describe = (point: Point): string =>
    Object.entries(point)
      .map((pair) => pair.join('='))
      .join(' ') || 'untuned';
  const shown = trials.filter((trial, rank) => trial.score !== null && (rank < SHOWN_TRIALS || trial === baseline));
  const failed = trials.filter(({ score }) => score === null).length;
  return [
    `${trials.length} trials, of which ${resumed} were resumed and ${failed} failed. Mean MAE over persistence's:`,
    ...shown.map(({ score, point }) => `  ${score?.toFixed(4)}  ${describe(point)}`),
    'These wells chose the best, so its score flatters it. Check it on others with `rigcast evaluate`.',
    `Wrote ${output}. Train with \`rigcast train FILE... --settings ${output}\`.`,
  ].join('\n');
}

async function run(args: string[], flags: Flags, command: Command): Promise<void> {
  const { output, search: method, trials, particles, iterations, inertia, cognitive, social } = flags;
  if (output === '-') throw new InputError('Settings are written to a file. Name one with -o.');
  refuseToReplaceLog(output, 'tuned.json');
  const idle = Object.keys(PAPER_SWARM).find((key) => method !== 'pso' && wasGiven(command, key));
  if (idle) throw new InputError(`--${idle} needs --search pso.`);
  const {
    models: [settings],
    named,
  } = trainingFrom(command);
  const [space, scheme] = [spaceFrom(flags, settings), schemeFrom(flags)];
  const { wells, paths } = await readWells(args, flags);
  const logPath = `${output.replace(/\.json$/, '')}.trials.jsonl`;
  const concurrency = flags.jobs ?? Math.ceil(availableParallelism() / (settings.network?.threads ?? 1));
  const swarm = { particles, iterations, inertia, cognitive, social };
  const options = { ...swarm, space, method, trials, concurrency, logPath, seed: settings.seed };
  const inputs = [...paths, flags.settings ?? []].flat();
  const save = (file: SettingsFile): Promise<void> =>
    writeOutput(output, inputs, ({ write }) => write(Buffer.from(`${JSON.stringify(file, null, 2)}\n`)));
  await checkOutput(output, inputs);

  const progress = progressBar();
  const onProgress = (done: number, most: number): void => progress.update('trials, at most', done, most);
  const tuned = await tune({ wells, settings, scheme }, { ...options, onProgress }).finally(progress.stop);
  const [best] = tuned.trials;
  const kept = Object.entries(named).filter(
    ([name]) => !Object.keys(best.point).some((key) => isSameSetting(key, name)),
  );
  await save(settingsFile(command, settings.model, { ...Object.fromEntries(kept), ...best.point }));
  warnOfOverlaps(tuned.overlaps);
  const result = { output, trials_file: logPath, model: settings.model, search: method, space, best, ...tuned };
  printResult(flags, result, summary(tuned, output));
}

/** A search is often interrupted, and would leave a draft behind if it held the output open. */
async function checkOutput(path: string, inputs: string[]): Promise<void> {
  const writable = new Error('the output can be written');
  await writeOutput(path, inputs, () => Promise.reject(writable)).catch((error) => {
    if (error !== writable) throw error;
  });
}
