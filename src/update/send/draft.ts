import type { KeyObject } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { openPlan } from '../../advice/plan/open.js';
import { InputError } from '../../errors.js';
import { readBundleFile } from '../../infer/bundle.js';
import { writeOutput } from '../../ingest/files/output.js';
import { describeFile, MAX_RELEASE_RIGS, type Order, type Release, signRelease } from '../release.js';
import { RELEASE_EXTENSION, releaseFileBytes } from '../stick.js';

/** An order, with the file that it carries. */
export interface Content {
  order: Order;
  file?: { path: string; bytes: Uint8Array };
  /** What the sender should know of it. */
  warnings?: string[];
}

/** A release that has yet to be signed. Its `number` is the least that it may have. */
export interface Draft extends Content, Pick<Release, 'number' | 'rigs' | 'expires'> {
  key: KeyObject;
}

/** The order to run the bundle at `path`. */
export function modelContent(path: string, trial: boolean): Content {
  const { id, manifest } = readBundleFile(path);
  const bytes = readFileSync(path);
  const bundle = { ...describeFile(bytes, id), required_channels: manifest.required_channels };
  const holdsRows = `${path} is from rigcast 0.1.0, so it holds real rows and names of its training wells.`;
  const warnings = manifest.well_samples ? [holdsRows] : [];
  return { order: { action: 'install', bundle, trial }, file: { path, bytes }, warnings };
}

/** The order to follow the plan at `path`. */
export function planContent(path: string): Content {
  const { id } = openPlan(path);
  const bytes = readFileSync(path);
  return { order: { action: 'plan', file: describeFile(bytes, id) }, file: { path, bytes } };
}

/** Writes a release for a USB stick. The key's file is never overwritten. */
export async function writeReleaseFile(path: string, draft: Draft, keyPath: string): Promise<void> {
  const { number, rigs, expires, order, key, file } = draft;
  if (!path.endsWith(RELEASE_EXTENSION)) throw new InputError(`a rig reads only files named *${RELEASE_EXTENSION}`);
  if (rigs.length > MAX_RELEASE_RIGS) throw new InputError(`one file can be for at most ${MAX_RELEASE_RIGS} rigs`);
  const bytes = releaseFileBytes(signRelease({ number, rigs, expires, order }, key), file?.bytes);
  await writeOutput(path, [keyPath, ...(file ? [file.path] : [])], (output) => output.write(bytes));
}
