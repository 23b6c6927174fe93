import { type Command, InvalidArgumentError, Option } from 'commander';
import { DISPLAY_SETS, type DisplaySet, DisplayUnits } from '../../drilling/display-units.js';
import type { Log } from '../../ingest/files/log.js';
import { wellsOf } from '../../ingest/files/wells.js';
import { EXPERIMENT_NAMES, type ExperimentName } from '../../study/experiments.js';
import { fileRecordsOf } from '../../study/file-rows.js';
import { StudyJobs, type StudyWell } from '../../study/jobs.js';
import { summaryText, workloadText } from '../../study/report/text.js';
import { FULL_STUDY, QUICK_STUDY, type StudySettings } from '../../study/settings.js';
import { runStudy } from '../../study/study.js';
import { workloadOf } from '../../study/workload.js';
import { studyFiles, writeStudy } from '../../study/write.js';
import { ENGINE_NAMES } from '../../train/networks/settings.js';
import { ProcessPool, usualJobs } from '../../train/process-pool.js';
import { ResultLog } from '../../train/result-log.js';
import { addLogOptions, type LogFlags } from '../log-options.js';
import { integerFrom, type JsonFlag, jsonOption, printResult } from '../options.js';
import { progressBar } from '../progress.js';
import { addRuntimeOption } from '../runtime-option.js';
import { jobsOption } from '../scheme-options.js';
import { readWells } from '../wells.js';

const SIZE_FLAGS = ['folds', 'epochs', 'trials', 'seed', 'threads', 'engine'] as const;

interface Flags extends Partial<Pick<StudySettings, (typeof SIZE_FLAGS)[number]>>, LogFlags, JsonFlag {
  output: string;
  only?: ExperimentName[];
  quick?: boolean;
  fresh?: boolean;
  jobs?: number;
  reportUnits: DisplaySet;
}

function experimentsFrom(text: string, earlier: ExperimentName[] = []): ExperimentName[] {
  const named = text.split(',').map((given) => {
    const name = EXPERIMENT_NAMES.find((each) => each === given.trim().toLowerCase());
    if (!name) throw new InvalidArgumentError(`"${given}" is not one of ${EXPERIMENT_NAMES.join(', ')}.`);
    return name;
  });
  return [...earlier, ...named];
}

export function define(command: Command): void {
  const usually = (key: 'folds' | 'epochs' | 'trials'): string =>
    `(default: ${FULL_STUDY[key]}, or ${QUICK_STUDY[key]} with --quick)`;
  addRuntimeOption(command)
    .argument('<files...>', 'one log for each well, or folders of them')
    .option('-o, --output <file>', 'the report; NAME.json and NAME.fits.jsonl are written beside it', 'study.html')
    .option('--only <names>', `some of ${EXPERIMENT_NAMES.join(', ')}`, experimentsFrom)
    .option('--quick', 'small models on the top of each log: a look at the report, not a result')
    .option('--fresh', 'train again what an earlier run to this output saved')
    .addOption(new Option('--report-units <set>', 'the units of the report').choices(DISPLAY_SETS).default('metric'))
    .addOption(jobsOption())
    .addOption(jsonOption())
    .optionsGroup('Size:')
    .option('--folds <n>', `the most folds of each split ${usually('folds')}`, integerFrom(1, 1000))
    .option('--epochs <n>', `epochs for each network ${usually('epochs')}`, integerFrom(1, 100_000))
    .option('--trials <n>', `trials in each search ${usually('trials')}`, integerFrom(1, 100_000))
    .option('--seed <n>', `for the folds and the training (default: ${FULL_STUDY.seed})`, integerFrom(0, 2 ** 32 - 1))
    .option('--threads <n>', `CPU threads for networks (default: ${FULL_STUDY.threads})`, integerFrom(1, 256))
    .addOption(new Option('--engine <name>', 'what trains them (default: auto)').choices(ENGINE_NAMES));
  addLogOptions(command.optionsGroup('Reading logs:')).action(study);
}

async function readStudyWells(log: Log): Promise<StudyWell[]> {
  const wells = await wellsOf(log);
  return wells.length === 1 ? [{ ...wells[0], records: await fileRecordsOf(log) }] : wells;
}

async function study(args: string[], flags: Flags): Promise<void> {
  const { output, only, quick = false, fresh = false } = flags;
  const files = studyFiles(output);
  const given = Object.fromEntries(SIZE_FLAGS.flatMap((key) => (key in flags ? [[key, flags[key]]] : [])));
  const settings: StudySettings = { ...(quick ? QUICK_STUDY : FULL_STUDY), ...given };
  const names = EXPERIMENT_NAMES.filter((name) => only?.includes(name) ?? true);

  const { wells, paths } = await readWells(args, flags, readStudyWells);
  const pool = new ProcessPool(flags.jobs ?? usualJobs(wells, settings));
  const jobs = new StudyJobs(wells, settings, await ResultLog.open(files.fits, paths, fresh), pool);
  const workload = workloadOf(names, jobs);
  console.error(workloadText(workload, files.fits));

  const progress = progressBar();
  const faults: unknown[] = [];
  const result = await runStudy(jobs, names, quick, {
    onProgress: (name, trained) => progress.update(`models trained: ${name}`, trained, workload.fits),
    onFault: (thrown) => faults.push(thrown),
    onExperiment: (soFar) => writeStudy(soFar, files, paths, new DisplayUnits(flags.reportUnits)),
  })
    .finally(progress.stop)
    .finally(() => pool.close());
  printResult(flags, result, summaryText(result, [files.html, files.json]));
  if (faults.length > 0) throw faults[0];
}
