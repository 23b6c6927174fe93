import { readFileSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { isPhysical } from '../drilling/channels.js';
import { canonicalValue } from '../drilling/quantity.js';
import { UNIT_SETS } from '../drilling/units.js';
import { InputError, messageOf } from '../errors.js';
import { DECIMAL_MARKS } from '../ingest/files/numbers.js';
import {
  type ColumnMap,
  DATE_ORDERS,
  type DepthRange,
  type LogOptions,
  parseColumnMap,
} from '../ingest/files/options.js';
import { repeated } from './options.js';

export interface LogFlags extends Omit<LogOptions, 'map' | keyof DepthRange> {
  map?: string[];
  mapFile?: string;
  /** `--from-depth` and `--to-depth`, in metres. */
  readFromDepth?: number;
  readToDepth?: number;
}

/** A parser for an option that takes a depth and its unit. It gives metres. */
export function depthFrom(text: string): number {
  const depth = canonicalValue('hole_depth', text);
  if (isPhysical('hole_depth', depth)) return depth;
  throw new InvalidArgumentError("It must be a well's depth and its unit, such as '1850 m' or '6070 ft'.");
}

/** Its value has a name of its own, so that a command's own `--from-depth` never cuts the logs that it reads. */
class ReadDepthOption extends Option {
  constructor(
    private readonly end: 'From' | 'To',
    description: string,
  ) {
    super(`--${end.toLowerCase()}-depth <depth>`, description);
    this.argParser(depthFrom);
  }

  override attributeName(): keyof LogFlags {
    return `read${this.end}Depth`;
  }
}

/** Adds the options of every command that reads logs. `depths: false` leaves out `--from-depth` and `--to-depth`. */
export function addLogOptions(command: Command, { depths = true } = {}): Command {
  if (depths) {
    command
      .addOption(new ReadDepthOption('From', "leave out the hole above this depth, such as '1850 m'"))
      .addOption(new ReadDepthOption('To', 'leave out the hole below this depth'));
  }
  return command
    .option('--map <COLUMN=channel[:unit]>', 'say what a column is, or COLUMN=ignore (repeatable)', repeated(String))
    .option('--map-file <file>', 'a file of such mappings, one a line, as `inspect --save-map` writes')
    .addOption(new Option('--units <set>', 'the units of columns that name none').choices(UNIT_SETS))
    .option('--timezone <zone>', 'the zone of times that name none, such as America/Chicago or +08:00 (default: UTC)')
    .addOption(new Option('--date-order <order>', 'how to read a date such as 01/02/2024').choices(DATE_ORDERS))
    .addOption(new Option('--decimal <mark>', 'how to read a number such as 1,234').choices(DECIMAL_MARKS))
    .option('--encoding <name>', 'the encoding of a text file, such as windows-1251 (default: detected)')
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

export function logOptionsFrom(flags: LogFlags): LogOptions {
  const { units, timezone, dateOrder, decimal, encoding, sheet, index } = flags;
  const { readFromDepth: fromDepth, readToDepth: toDepth } = flags;
  if (Number(fromDepth) >= Number(toDepth)) throw new InputError('--from-depth must be shallower than --to-depth.');
  const saved = flags.mapFile === undefined ? [] : readMapFile(flags.mapFile);
  const map = [...saved, ...(flags.map ?? []).map(parseColumnMap)];
  return { map, units, timezone, dateOrder, decimal, encoding, sheet, index, fromDepth, toDepth };
}

/** Call it after reading the log, when its warnings include the values that were left out. */
export function printWarnings(log: { warnings: readonly string[] }): void {
  for (const warning of log.warnings) console.error(`warning: ${warning}`);
}
