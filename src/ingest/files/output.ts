import { randomUUID } from 'node:crypto';
import { fstatSync, rmSync, type Stats } from 'node:fs';
import { open, realpath, rename, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../errors.js';

/** SIGHUP comes when an SSH session drops. */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** The files being written now. A command may have several open at once. */
const drafts = new Set<string>();

export interface Output {
  write(bytes: Uint8Array): Promise<void>;
  /** Overwrites the start of the file. Absent where the output is a pipe or a device. */
  rewriteStart?(bytes: Uint8Array): Promise<void>;
}

const statIfAny = (path: string): Promise<Stats | undefined> => stat(path).catch(() => undefined);

async function refuseInputs(path: string, existing: Stats, inputs: readonly string[]): Promise<void> {
  for (const input of inputs) {
    const stats = input === '-' ? fstatSync(0) : await statIfAny(input);
    if (stats?.dev === existing.dev && stats.ino === existing.ino) {
      throw new InputError(`${path} is also an input, and would be lost. Write to another file.`);
    }
  }
}

function interrupted(signal: NodeJS.Signals): void {
  // A command with its own handler stops in its own way, and may yet finish the file.
  if (process.listenerCount(signal) > 0) return;
  for (const draft of drafts) rmSync(draft, { force: true });
  process.kill(process.pid, signal);
}

function holdDraft(draft: string): void {
  if (drafts.size === 0) for (const signal of STOP_SIGNALS) process.prependOnceListener(signal, interrupted);
  drafts.add(draft);
}

function dropDraft(draft: string): void {
  rmSync(draft, { force: true });
  drafts.delete(draft);
  if (drafts.size === 0) for (const signal of STOP_SIGNALS) process.off(signal, interrupted);
}

/**
 * Lets `fill` write a file that replaces `path` only once it is whole. `-` is standard output.
 * It refuses to replace any of `inputs`, under whatever name.
 */
export async function writeOutput<Result>(
  path: string,
  inputs: readonly string[],
  fill: (output: Output) => Promise<Result>,
): Promise<Result> {
  if (path === '-')
    return fill({ write: (bytes) => new Promise((resolve) => process.stdout.write(bytes, () => resolve())) });
  const existing = await statIfAny(path);
  if (existing?.isDirectory()) throw new InputError(`${path} is a folder. Name a file to write.`);
  if (existing && !existing.isFile()) {
    const device = await open(path, 'w');
    return fill({ write: (bytes) => device.writeFile(bytes) }).finally(() => device.close());
  }
  if (existing) await refuseInputs(path, existing, inputs);
  if (!(await statIfAny(dirname(path))))
    throw new InputError(`${path} cannot be written: the folder ${dirname(path)} does not exist.`);

  const target = existing ? await realpath(path) : path;
  const draft = join(dirname(target), `.${basename(target).slice(0, 40)}.${randomUUID()}.part`);
  const file = await open(draft, 'wx', existing?.mode).catch((error: Error) => {
    // The draft's name would mean nothing to the user.
    throw Object.assign(error, { path });
  });
  holdDraft(draft);
  try {
    const result = await fill({
      write: (bytes) => file.writeFile(bytes),
      rewriteStart: async (bytes) => void (await file.write(bytes, 0, bytes.length, 0)),
    });
    await file.sync();
    await rename(draft, target);
    return result;
  } finally {
    await file.close();
    dropDraft(draft);
  }
}
