import { basename, extname, resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parsePlan } from '../../advice/plan/open.js';
import { canonicalSetting } from '../../advice/settings.js';
import { adviceLimitsSchema } from '../../drilling/advice-limits.js';
import { isPhysical } from '../../drilling/channels.js';
import { DISPLAY_SETS, type DisplaySet, DisplayUnits } from '../../drilling/display-units.js';
import { canonicalValue } from '../../drilling/quantity.js';
import { MAX_WELL_NAME } from '../../drilling/well.js';
import { InputError } from '../../errors.js';
import { writeOutput } from '../../ingest/files/output.js';
import { writeTable } from '../../ingest/files/write.js';
import { cautions, explanation } from '../../plan/explain.js';
import { intervalTable } from '../../plan/interval-table.js';
import type { HoleSection } from '../../plan/layout.js';
import { makePlan, type PlanRequest, USUAL_INTERVAL_M } from '../../plan/make-plan.js';
import type { FlatTime } from '../../plan/off-bottom.js';
import { readParameters, readSurvey } from '../../plan/parameters.js';
import { readOffsets } from '../../plan/read-offsets.js';
import { planBytes, planJson, planText } from '../../plan/results.js';
import { readTops } from '../../plan/tops.js';
import { settleTops } from '../../plan/well-tops.js';
import { addRigOptions, type ForecastFlags, replayFrom } from '../forecast-options.js';
import { addLogOptions, depthFrom, type LogFlags, printWarnings } from '../log-options.js';
import { addOfficeOptions } from '../office/choice.js';
import { type OfficeFlags, withLogs } from '../office/logs.js';
import { type JsonFlag, jsonOption, printResult, repeated } from '../options.js';

interface Flags extends LogFlags, Omit<ForecastFlags, 'adapt'>, Omit<OfficeFlags, 'well'>, JsonFlag {
  output: string;
  fromDepth: number;
  toDepth: number;
  well?: string;
  offset?: string[];
  tops?: string;
  picksOf?: [string, string][];
  allowNewTops?: boolean;
  survey?: string;
  vertical?: boolean;
  section?: HoleSection[];
  flat?: FlatTime[];
  interval?: number;
  parameters?: string;
  report?: string;
  csv?: string;
  reportUnits: DisplaySet;
}

const HOURS_IN: Record<string, number> = { min: 1 / 60, h: 1, d: 24 };
const SHORTEST_M = 1;

function sectionFrom(text: string): HoleSection {
  const [size, depth = ''] = text.split(/ to /i);
  const bitSizeMm = canonicalValue('bit_size', size);
  if (isPhysical('bit_size', bitSizeMm) && depth) return { bitSizeMm, toM: depthFrom(depth) };
  throw new InvalidArgumentError("It must be a bit size and the section's bottom, such as '12 1/4 in to 2500 m'.");
}

function flatFrom(text: string): FlatTime {
  const [, count, unit, depth] = /^\s*(\d{1,4}(?:\.\d+)?) ?(min|h|d)[a-z]* at (.*)$/i.exec(text) ?? [];
  if (depth) return { hours: Number(count) * HOURS_IN[unit.toLowerCase()], depthM: depthFrom(depth) };
  throw new InvalidArgumentError("It must be a time in min, h or d and a depth, such as '18 h at 2500 m'.");
}

function pairFrom(text: string): [string, string] {
  const at = text.indexOf('=');
  if (at > 0) return [text.slice(0, at).trim(), text.slice(at + 1).trim()];
  throw new InvalidArgumentError("It must be an offset's name and the table's, such as 'F-15S=NO 15/9-F-15'.");
}

export function define(command: Command): void {
  command
    .argument('[offset...]', "logs of nearby wells, folders of them, or an office's config")
    .requiredOption('-o, --output <file>', 'the .plan file to write')
    .option('--report <file>', 'also write an .html report')
    .option('--csv <file>', 'also write the intervals as a .csv table')
    .addOption(
      new Option('--report-units <set>', 'the units of the text, report and table')
        .choices(DISPLAY_SETS)
        .default('metric'),
    )
    .addOption(jsonOption())
    .optionsGroup('The new well:')
    .requiredOption('--from-depth <depth>', "where it starts, such as '500 m'", depthFrom)
    .requiredOption('--to-depth <depth>', 'its target', depthFrom)
    .option('--well <name>', "its name; a rig on a well of another name then waits (default: the plan file's name)")
    .option('--tops <file>', "its formation tops, or a table of picks with the offsets' too")
    .option('--picks-of <OFFSET=WELL>', "an offset's name in that table (repeatable)", repeated(pairFrom))
    .option('--allow-new-tops', 'accept tops that no offset has')
    .option('--survey <file>', 'its measured and vertical depths')
    .addOption(new Option('--vertical', 'it is a vertical well').conflicts('survey'))
    .option(
      '--section <size to depth>',
      "a hole section, such as '12 1/4 in to 2500 m' (repeatable)",
      repeated(sectionFrom),
    )
    .option('--flat <time at depth>', "a trip or casing job, such as '18 h at 2500 m' (repeatable)", repeated(flatFrom))
    .option('--parameters <file>', 'the WOB, RPM and flow to be run, by depth')
    .option('--interval <length>', `the longest interval (default: ${USUAL_INTERVAL_M} m)`, depthFrom);
  addRigOptions(command);
  addOfficeOptions(command, '--offset');
  addLogOptions(command.optionsGroup('Reading the logs and tables:'), { depths: false }).action(plan);
}

function check({ output, report, csv, fromDepth, toDepth, flat = [], interval = USUAL_INTERVAL_M, well }: Flags): void {
  if (toDepth - fromDepth < SHORTEST_M)
    throw new InputError('--to-depth must be at least 1 m deeper than --from-depth.');
  if (interval < SHORTEST_M) throw new InputError('--interval must be at least 1 m.');
  if (well !== undefined && (well.trim() === '' || well.length > MAX_WELL_NAME))
    throw new InputError(`--well must have 1 to ${MAX_WELL_NAME} characters.`);
  if (flat.some(({ depthM }) => depthM < fromDepth || depthM > toDepth))
    throw new InputError('each --flat must be at a depth from --from-depth to --to-depth.');
  const outputs = [
    [output, /\.plan$/i, 'a plan, so its name must end in .plan'],
    [report, /\.html?$/i, 'a report, so its name must end in .html'],
    [csv, /\.csv$/i, 'a table, so its name must end in .csv'],
  ] as const;
  for (const [path, ending, what] of outputs)
    if (path !== undefined && !ending.test(path)) throw new InputError(`${path} is to be ${what}.`);
}

/** The limits and times that a rig's settings also have are checked as those are. */
async function rigSettings(flags: Flags): Promise<Pick<PlanRequest, 'limits' | 'standM' | 'connectionMinutes'>> {
  const { forecast } = await replayFrom({ ...flags, adapt: true });
  return {
    limits: adviceLimitsSchema.parse(forecast),
    standM: canonicalSetting('hole_depth', forecast.stand_length) ?? undefined,
    connectionMinutes: forecast.connection_minutes,
  };
}

async function plan(paths: string[], flags: Flags): Promise<void> {
  check(flags);
  const { output, fromDepth: fromM, toDepth: toM } = flags;
  const units = new DisplayUnits(flags.reportUnits);
  const well = flags.well?.trim() ?? basename(output, extname(output)).slice(0, MAX_WELL_NAME);
  const settings = await rigSettings({ ...flags, config: undefined });
  const file = flags.tops === undefined ? undefined : await readTops(flags.tops, flags);
  const survey = flags.survey === undefined ? undefined : await readSurvey(flags.survey, flags);
  const parameters = flags.parameters === undefined ? undefined : await readParameters(flags.parameters, flags);
  const { offsets, independence, ...read } = await withLogs(
    paths,
    { ...flags, well: flags.offset },
    async (logs, paths) => ({ ...(await readOffsets(logs)), paths }),
  );
  const inputs = [read.paths, flags.tops, flags.survey, flags.parameters].flatMap((path) => path ?? []);
  if (flags.csv !== undefined && inputs.some((path) => resolve(path) === resolve(flags.csv as string)))
    throw new InputError(`${flags.csv} is also an input, and would be lost. Write to another file.`);

  const listedNames = new Map(flags.picksOf);
  const tops = settleTops(
    offsets,
    { well, fromM, toM, file, listedNames, allowNewTops: flags.allowNewTops ?? false },
    units,
  );
  const planning = await makePlan(
    {
      ...settings,
      well,
      onlyThisWell: flags.well !== undefined,
      fromM,
      toM,
      tops: tops.tops,
      survey: flags.vertical
        ? [
            [0, 0],
            [toM, toM],
          ]
        : (survey ?? tops.survey),
      sections: flags.section ?? [],
      flat: flags.flat ?? [],
      intervalM: flags.interval ?? USUAL_INTERVAL_M,
      independence,
      parameters,
    },
    offsets,
  );

  const notes = [...explanation(planning, units), ...tops.notes];
  const warnings = [...read.warnings, ...tops.warnings, ...cautions(planning, units)];
  const bytes = planBytes(planning.plan);
  // A plan that a rig would refuse is not written.
  const written = parsePlan(bytes, output);
  await writeOutput(output, inputs, (sink) => sink.write(bytes));
  if (flags.csv !== undefined) {
    const { header, rows } = intervalTable(planning, units);
    await writeTable({ path: flags.csv, inputs }, header, [rows]);
  }
  if (flags.report !== undefined) {
    const [{ planReport }, { forReaders }, { renderDocument }] = await Promise.all([
      import('../../report/plan-report.js'),
      import('../../report/notes.js'),
      import('../../web/document.js'),
    ]);
    const [facts, doubts] = [notes, warnings].map((texts) => texts.map((text) => forReaders(text, inputs)));
    const html = renderDocument(planReport(planning, units, facts, doubts));
    await writeOutput(flags.report, inputs, (sink) => sink.write(Buffer.from(html)));
  }
  printWarnings({ warnings });
  const files = [output, flags.report ?? [], flags.csv ?? []].flat();
  printResult(
    flags,
    { output, ...planJson(written, planning), notes, warnings },
    planText(planning, units, notes, files),
  );
}
