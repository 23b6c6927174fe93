import { existsSync } from 'node:fs';
import type { DepthRow } from '../drilling/depth-row.js';
import { InputError } from '../errors.js';
import { LOG_EXTENSION } from '../ingest/files/formats.js';
import { type Log, openLogs } from '../ingest/files/log.js';
import { readRows } from '../ingest/files/log-rows.js';
import type { Well } from '../train/well.js';
import { type LogFlags, logOptionsFrom, printWarnings } from './log-options.js';

export function noNewHole({ path }: Log): InputError {
  return new InputError(`${path} has no whole metre of new hole. \`rigcast inspect\` shows what was read.`);
}

/** `-o *.csv`, with the output's own name forgotten, makes the first log the output. */
export function refuseToReplaceLog(output: string, example: string): void {
  if (LOG_EXTENSION.test(output) && existsSync(output)) {
    throw new InputError(`${output} looks like a log, and would be lost. Name the file to write, such as ${example}.`);
  }
}

export async function readWell(log: Log): Promise<Well> {
  const batches: DepthRow[][] = [];
  for await (const rows of readRows(log)) batches.push(rows);
  printWarnings(log);
  return { name: log.name, rows: batches.flat() };
}

export function warnOfOverlaps(overlaps: readonly string[][]): void {
  printWarnings({ warnings: overlaps.map((names) => `${names.join(' and ')} share hole, so they count as one well.`) });
}

/** Reads one well from each log, and gives the paths that were read. Logs in which nothing is drilled are left out. */
export async function readWells(
  args: string[],
  flags: LogFlags,
  read = readWell,
): Promise<{ wells: Well[]; paths: string[] }> {
  const logs = await openLogs(args, logOptionsFrom(flags));
  const wells: Well[] = [];
  for (const log of logs) {
    const well = await read(log);
    const sharesName = logs.some((other) => other !== log && other.name === log.name);
    if (well.rows.length > 0) wells.push(sharesName ? { ...well, name: log.path } : well);
    else if (logs.length > 1) printWarnings({ warnings: [`${log.path} has no new hole, and is left out.`] });
  }
  if (wells.length === 0) throw noNewHole(logs[0]);
  return { wells, paths: [...logs.flatMap((log) => log.paths), flags.mapFile ?? []].flat() };
}
