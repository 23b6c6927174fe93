import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../errors.js';
import { LOG_EXTENSION } from './formats.js';

/** Hidden files, the locks that Excel leaves beside an open workbook, and the notes that come with data. */
const NOT_A_LOG = /^(\.|~\$|readme|licen[cs]e|metafileinfo)/i;

async function isFolder(path: string): Promise<boolean> {
  try {
    return path !== '-' && (await stat(path)).isDirectory();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') throw new InputError(`${path} does not exist.`);
    throw error;
  }
}

async function entriesOf(folder: string): Promise<{ files: string[]; folders: string[] }> {
  const entries = { files: [] as string[], folders: [] as string[] };
  for (const name of (await readdir(folder)).sort()) {
    const path = join(folder, name);
    if (NOT_A_LOG.test(name)) continue;
    if (await isFolder(path)) entries.folders.push(path);
    else if (LOG_EXTENSION.test(name)) entries.files.push(path);
  }
  return entries;
}

function noLogs(folder: string): InputError {
  return new InputError(`${folder} holds no CSV, TSV, xlsx, LAS, WITSML or WITS0 file.`);
}

/** The files of one well: the file itself, or a folder's log files. */
export async function partsOf(path: string): Promise<string[]> {
  if (!(await isFolder(path))) return [path];
  const { files } = await entriesOf(path);
  if (files.length === 0) throw noLogs(path);
  return files;
}

/** One path for each well. In a folder, each log file is a well, and so is each subfolder of log files. */
export async function findWells(args: readonly string[]): Promise<string[]> {
  const wells: string[] = [];
  for (const path of args) {
    if (!(await isFolder(path))) {
      wells.push(path);
      continue;
    }
    const { files, folders } = await entriesOf(path);
    for (const folder of folders) if ((await entriesOf(folder)).files.length > 0) files.push(folder);
    if (files.length === 0) throw noLogs(path);
    wells.push(...files);
  }
  return [...new Set(wells)];
}
