import type { Command } from 'commander';
import { InputError } from '../../errors.js';
import { BUILT_IN_MODEL } from '../../infer/forecast.js';
import { FORECAST_COLUMNS } from '../../infer/forecast-columns.js';
import { Forecaster } from '../../infer/forecaster.js';
import { openModel } from '../../infer/open-model.js';
import { type Log, openLog } from '../../ingest/files/log.js';
import { readRows } from '../../ingest/files/log-rows.js';
import { type Cell, writeTable } from '../../ingest/files/write.js';
import { addLogOptions, type LogFlags, logOptionsFrom, printWarnings } from '../log-options.js';
import { type JsonFlag, jsonOption, printResult } from '../options.js';
import { noNewHole } from '../wells.js';

interface Flags extends LogFlags, JsonFlag {
  output: string;
  model?: string;
  adapt: boolean;
}

export function define(command: Command): void {
  command
    .argument('<file>', 'a log, a folder of its parts, or - for standard input')
    .requiredOption('-o, --output <file>', 'a .csv file, or - for standard output')
    .option('-m, --model <file>', 'a model bundle (default: the built-in forecaster)')
    .option('--no-adapt', "give the model's own forecasts, with no learning from this well")
    .addOption(jsonOption());
  addLogOptions(command.optionsGroup('Reading the log:')).action(predict);
}

async function* forecastLines(log: Log, forecaster: Forecaster): AsyncGenerator<Cell[][]> {
  let any = false;
  for await (const rows of readRows(log)) {
    const lines: Cell[][] = [];
    for (const row of rows) {
      const { forecast } = await forecaster.push(row);
      lines.push(FORECAST_COLUMNS.map(({ read }) => read(forecast)));
    }
    any = true;
    yield lines;
  }
  if (!any) throw noNewHole(log);
}

async function predict(path: string, flags: Flags): Promise<void> {
  const { output } = flags;
  if (flags.json && output === '-') throw new InputError('--json and -o - both need standard output. Write to a file.');
  const model = flags.model === undefined ? null : await openModel(flags.model);
  const log = await openLog(path, logOptionsFrom(flags));
  const forecaster = new Forecaster({ adapt: flags.adapt });
  forecaster.setModel(model);

  const inputs = [...log.paths, flags.mapFile ?? [], flags.model ?? []].flat();
  const header = FORECAST_COLUMNS.map(({ name }) => name);
  const rows = await writeTable({ path: output, inputs }, header, forecastLines(log, forecaster));
  const known: readonly string[] = [...log.channels, 'rop'];
  const lacking = Object.keys(model?.bundle.manifest.channels ?? {}).filter((channel) => !known.includes(channel));
  const warnings = [...log.warnings];
  if (lacking.length > 0)
    warnings.push(`The model reads ${lacking.join(', ')}, which ${log.name} lacks; it ran without.`);
  printWarnings({ warnings });
  const id = model?.bundle.id ?? BUILT_IN_MODEL;
  if (output !== '-')
    printResult(flags, { output, rows, model: id, warnings }, `Wrote ${rows} forecasts by ${id} to ${output}.`);
}
