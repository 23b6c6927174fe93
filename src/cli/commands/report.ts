import { basename, dirname, join } from 'node:path';
import { type Command, Option } from 'commander';
import { openPlan } from '../../advice/plan/open.js';
import { DISPLAY_SETS, type DisplaySet, DisplayUnits } from '../../drilling/display-units.js';
import type { Plan } from '../../drilling/plan.js';
import { InputError } from '../../errors.js';
import { zoneNamed, zoneReader } from '../../ingest/files/dates.js';
import { type Log, openLogs } from '../../ingest/files/log.js';
import { writeOutput } from '../../ingest/files/output.js';
import { noNewHole } from '../../ingest/files/replay.js';
import { readTops } from '../../plan/tops.js';
import { acrossWells } from '../../report/across-wells.js';
import type { Reader } from '../../report/cells.js';
import { chooseRuns, gatherLog, gatherStore } from '../../report/gather.js';
import { forReaders, forReadersOf } from '../../report/notes.js';
import type { Period, WellRecord } from '../../report/run-record.js';
import { madeHole, type Run, totalsOf } from '../../report/run-summary.js';
import { comparisonReport, periodInWords, wellReport } from '../../report/well-report.js';
import { readConfigFile } from '../../service/config-file.js';
import { STORE_FILE } from '../../store/schema.js';
import { renderDocument } from '../../web/document.js';
import { addForecastOptions, type ForecastFlags } from '../forecast-options.js';
import { addLogOptions, type LogFlags, logOptionsFrom, printWarnings } from '../log-options.js';
import { choiceFrom, timeFrom } from '../office/choice.js';
import { checkStandardOutput, integerFrom, type JsonFlag, jsonOption, printResult, repeated } from '../options.js';

interface Flags extends LogFlags, ForecastFlags, JsonFlag {
  output: string;
  model?: string;
  run?: number[];
  rig?: string[];
  well?: string[];
  tops?: string;
  from?: string;
  to?: string;
  reportUnits: DisplaySet;
}

interface Read {
  well: WellRecord;
  /** The files that the report must not replace. */
  inputs: string[];
  warnings: string[];
  plan: Plan | null;
  /** Absent for a store and an office. */
  log?: Log;
  /** Only for an office. */
  rig?: string;
}

const STORE_FLAGS = [
  'config',
  'output',
  'rig',
  'well',
  'run',
  'plan',
  'tops',
  'from',
  'to',
  'timezone',
  'reportUnits',
  'json',
];

export function define(command: Command): void {
  // A time is only checked here, since its zone may come later on the line.
  const checkedTime = (text: string): string => {
    timeFrom(text);
    return text;
  };
  command
    .argument(
      '[file...]',
      "a log or a folder of its parts, or several to compare; without one, -c names a rig's or an office's config",
    )
    .requiredOption('-o, --output <file>', 'an .html file, or - for standard output')
    .option(
      '-m, --model <file>',
      "a model bundle to replay the log with (default: the config's, or the built-in forecaster)",
    )
    .option('--well <name>', 'report only this well (repeatable for an office)', repeated(String))
    .option('--rig <name>', "report only this rig's wells in an office (repeatable)", repeated(String))
    .option('--tops <file>', 'a table of formation picks, for ROP by formation')
    .option('--run <n>', 'report only this bit run (repeatable)', repeated(integerFrom(1, 1_000_000)))
    .option('--from <time>', "leave out what is earlier, as for a day or a shift: '2026-01-31 06:00'", checkedTime)
    .option('--to <time>', 'leave out what is at this time or later; both are in UTC, or in --timezone', checkedTime)
    .addOption(new Option('--report-units <set>', 'the units of the report').choices(DISPLAY_SETS).default('metric'))
    .addOption(jsonOption());
  addForecastOptions(command.optionsGroup('Replaying the log as on the rig (flags override the config):'));
  addLogOptions(command.optionsGroup('Reading the log:')).action(report);
}

function readerFrom({ reportUnits, timezone }: Flags): Reader {
  const zone = zoneNamed(timezone);
  return {
    units: new DisplayUnits(reportUnits),
    zone: zone.isUniversal ? zone.offset(0) : zone.name,
    zoneName: zone.name,
  };
}

function periodFrom(flags: Flags): Period {
  const [start, end] = [flags.from, flags.to].map((text) =>
    text ? timeFrom(text, zoneReader(flags.timezone)) : undefined,
  );
  const { from, to } = choiceFrom({ from: start, to: end });
  return { from, to };
}

/** What the report has been narrowed to, for its title. */
function scopeOf({ run, readFromDepth, readToDepth }: Flags, units: DisplayUnits): string[] {
  const numbers = [...new Set(run)].sort((a, b) => a - b);
  return [
    run && `${numbers.length > 1 ? 'runs' : 'run'} ${new Intl.ListFormat('en-GB').format(numbers.map(String))} only`,
    readFromDepth !== undefined && `below ${units.length(readFromDepth)}`,
    readToDepth !== undefined && `above ${units.length(readToDepth)}`,
  ].filter((words) => typeof words === 'string');
}

/** The one well that may be chosen from a log or a rig's store. */
function wellFrom({ rig, well: [name, another] = [] }: Flags): string | undefined {
  if (rig || another) throw new InputError("--rig and several wells are for an office's config, with no log");
  return name;
}

/** What a rig's store or an office has recorded. */
async function readRecorded(flags: Flags, command: Command): Promise<Read[]> {
  const { config: configPath, rig, well, plan: planPath } = flags;
  if (configPath === undefined)
    throw new InputError("name either a log file, or a gateway's or an office's config with -c");
  const given = command.options.filter((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  const idle = given.find((option) => !STORE_FLAGS.includes(option.attributeName()));
  if (idle) throw new InputError(`${idle.long} is for a log file. A store is reported as the rig recorded it.`);
  const plan = planPath === undefined ? null : openPlan(planPath);
  const records = readConfigFile(configPath).isOffice
    ? await (await import('../office/records.js')).officeRecords(configPath, { rig, well, ...periodFrom(flags) })
    : [await readStored(configPath, flags)];
  return records.map((each) => ({ ...each, inputs: [each.inputs, planPath ?? []].flat(), warnings: [], plan }));
}

async function readStored(configPath: string, flags: Flags): Promise<Pick<Read, 'well' | 'inputs'>> {
  const name = wellFrom(flags);
  const { loadConfig } = await import('../../gateway/config/load.js');
  const { readStore } = await import('../../store/queries.js');
  const { config } = loadConfig(configPath);
  const store = readStore(config.data_dir, config);
  try {
    const well = gatherStore(store, name && store.wellNamed(name), periodFrom(flags));
    if (well.runs.length === 0 && !well.isOfPeriod)
      throw new InputError(`the store in ${config.data_dir} has no data yet`);
    return { well, inputs: [configPath, config.model ?? [], join(config.data_dir, STORE_FILE)].flat() };
  } finally {
    store.close();
  }
}

async function readLogged(source: string | Log, flags: Flags): Promise<Read> {
  const { openReplay } = await import('../replay.js');
  const { settings, log, inputs, warnings } = await openReplay(source, flags);
  const well = await gatherLog(log, settings, periodFrom(flags));
  if (well.runs.length === 0 && !well.isOfPeriod) throw noNewHole(log);
  return { well, log, inputs, warnings: warnings(new DisplayUnits(flags.reportUnits)), plan: settings.plan ?? null };
}

/** Wells of one name are told apart by their rigs, or by their files and folders. */
function runsToCompare(reads: readonly Read[], flags: Flags): Run[] {
  if (reads[0].log && (flags.well || flags.run))
    throw new InputError('--well and --run are for one log. Name only the logs to compare.');
  if (flags.run) throw new InputError('--run is for one well. Choose it with --well and --rig.');
  const taken = new Set<string>();
  return reads.flatMap(({ well, log, rig }, at) => {
    const runs = chooseRuns(well).filter(madeHole);
    if (log && runs.length === 0) throw noNewHole(log);
    const origin = log ? `${at + 1}: ${join(basename(dirname(log.path)), basename(log.path))}` : rig;
    for (const { record, summary } of runs)
      if (taken.has(record.well)) record.well = summary.well = `${record.well} (${origin})`;
    for (const { record } of runs) taken.add(record.well);
    return runs;
  });
}

async function report(paths: string[], flags: Flags, command: Command): Promise<void> {
  const { output } = flags;
  checkStandardOutput(flags, output);
  if (/\.(?!html?$)\w+$/i.test(output))
    throw new InputError(`${output}: a report is HTML, so its name must end in .html`);
  const reader = readerFrom(flags);
  const { units } = reader;
  const tops = flags.tops === undefined ? null : await readTops(flags.tops, flags);
  const reads = paths.length === 0 ? await readRecorded(flags, command) : [];
  const logs = paths.length > 1 ? await openLogs(paths, logOptionsFrom(flags)) : [];
  for (const source of paths.length > 1 ? logs : paths) reads.push(await readLogged(source, flags));
  const [{ well, plan, log, rig }] = reads;
  const empty = reads.find((read) => read.well.runs.length === 0);
  if (empty) {
    const when = `${periodInWords(well, reader)} ${reader.zoneName}`;
    throw new InputError(`${empty.log?.path ?? 'the store'} has no data ${when}.`);
  }
  const chosen = { well: rig === undefined ? wellFrom(flags) : undefined, run: flags.run };
  const runs = reads.length > 1 ? runsToCompare(reads, flags) : chooseRuns(well, chosen);
  const { sections, wells, ...across } = acrossWells(runs, units, plan, tops);
  const warnings = [...reads.flatMap((read) => read.warnings), ...across.warnings];
  const names = wells.map(({ well: name }) => name);
  const inputs = [...reads.flatMap((read) => read.inputs), flags.tops ?? []].flat();
  const named = [...inputs, ...reads.flatMap((read) => read.log?.path ?? [])];
  const notes = warnings.map((warning) =>
    log && reads.length === 1 ? forReadersOf(log.path, warning, named) : forReaders(warning, named),
  );
  const scope = scopeOf(flags, units);
  const document =
    reads.length > 1
      ? comparisonReport(names, { sections, notes, scope: [...scope, periodInWords(well, reader)] })
      : wellReport(well, runs, reader, { sections, notes, scope });
  await writeOutput(output, inputs, (file) => file.write(Buffer.from(renderDocument(document))));
  printWarnings({ warnings });
  if (output === '-') return;
  const drilled = runs.filter(madeHole).map(({ summary }) => summary);
  const ofRuns =
    drilled.length > 0 ? `of ${drilled.length} ${drilled.length === 1 ? 'run' : 'runs'}` : 'with no new hole';
  const what = reads.length > 1 ? `comparison of ${wells.length} wells` : `report ${ofRuns}`;
  const result = {
    output,
    totals: totalsOf(runs),
    runs: drilled,
    without_hole: runs.filter((run) => !madeHole(run)).map(({ summary }) => summary),
    wells,
    ...(plan && { plan: across.plan }),
    warnings,
  };
  printResult(flags, result, `Wrote a ${what} to ${output}.`);
}
