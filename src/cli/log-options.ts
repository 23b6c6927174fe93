import { readFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { UNIT_SETS } from '../drilling/units.js';
import { InputError, messageOf } from '../errors.js';
import { DECIMAL_MARKS } from '../ingest/files/numbers.js';
import { type ColumnMap, DATE_ORDERS, type LogOptions, parseColumnMap } from '../ingest/files/options.js';

export interface LogFlags extends Omit<LogOptions, 'map'> {
  map?: string[];
  mapFile?: string;
}

/** Adds the options of every command that reads logs. */
export function addLogOptions(command: Command): Command {
  const append = (entry: string, earlier: string[] = []): string[] => [...earlier, entry];
  return command
    .option('--map <COLUMN=channel[:unit]>', 'say what a column is, or COLUMN=ignore (repeatable)', append)
    .option('--map-file <file>', 'a file of such mappings, one a line, as `inspect --save-map` writes')
    .addOption(new Option('--units <set>', 'the units of columns that name none').choices(UNIT_SETS))
    .option('--timezone <zone>', 'the zone of times that name none, such as America/Chicago or +08:00 (default: UTC)')
    .addOption(new Option('--date-order <order>', 'how to read a date such as 01/02/2024').choices(DATE_ORDERS))
    .addOption(new Option('--decimal <mark>', 'how to read a number such as 1,234').choices(DECIMAL_MARKS))
    .option('--sheet <name>', 'the sheet, LAS section or WITSML log to read')
    .addOption(new Option('--index <kind>', 'whether rows step by time or by depth').choices(['time', 'depth']));
}

function readMapFile(path: string): ColumnMap[] {
  return readFileSync(path, 'utf8')
    .split(/\r\n?|\n/)
    .flatMap((text, at) => {
      const line = text.trim();
      // "#3=wob" names a column by its position, and is no comment.
      if (line === '' || /^#(?!\d+=)/.test(line)) return [];
      try {
        return [{ ...parseColumnMap(line), optional: true }];
      } catch (error) {
        throw new InputError(`${path}, line ${at + 1}: ${messageOf(error)}`);
      }
    });
}

export function logOptionsFrom({
  map = [],
  mapFile,
  units,
  timezone,
  dateOrder,
  decimal,
  sheet,
  index,
}: LogFlags): LogOptions {
  const saved = mapFile === undefined ? [] : readMapFile(mapFile);
  return { map: [...saved, ...map.map(parseColumnMap)], units, timezone, dateOrder, decimal, sheet, index };
}

/** Call it after reading the log, when its warnings include the values that were left out. */
export function printWarnings(log: { warnings: readonly string[] }): void {
  for (const warning of log.warnings) console.error(`warning: ${warning}`);
}
