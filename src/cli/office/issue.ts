import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../errors.js';
import { configSchema } from '../../gateway/config/schema.js';
import { writeOutput } from '../../ingest/files/output.js';
import { readPrivateKey } from '../../update/keys.js';
import { hasFailed, isActive, type Outcome, rollOut } from '../../update/office/rollout.js';
import { MAX_RELEASE_RIGS, type Order, signRelease } from '../../update/release.js';
import { RELEASE_EXTENSION, releaseFileBytes } from '../../update/stick.js';
import { integerFrom, type JsonFlag, jsonOption, numberFrom, printResult } from '../options.js';
import { printable } from '../terminal.js';
import { addBrokerOptions, type BrokerFlags, withOffice } from './broker.js';

const DAY_MS = 86_400_000;
/** A trial of 100 m takes this long at 10 m/h, with its connections. */
const DEFAULT_TIMEOUT_S = 12 * 3600;

export interface IssueFlags extends Partial<BrokerFlags>, JsonFlag {
  key: string;
  rig: string[];
  canary?: string[];
  wait?: boolean;
  timeout: number;
  expires: number;
  number?: number;
  output?: string;
}

function collectRigs(text: string, before: string[] = []): string[] {
  const names = text.split(',').flatMap((name) => name.trim() || []);
  for (const name of names.length > 0 ? names : [text]) {
    const { error } = configSchema.shape.rig.safeParse(name);
    if (error) throw new InvalidArgumentError(`A rig's name ${error.issues[0].message}.`);
  }
  return [...new Set([...before, ...names])];
}

/** Adds the options that `release` and `rollback` share. */
export function addIssueOptions(command: Command): Command {
  const toFile = `write a ${RELEASE_EXTENSION} file for a USB stick, in place of sending`;
  command
    .requiredOption('--key <file>', 'the private key to sign with')
    .requiredOption('--rig <names...>', 'the rigs that it is for', collectRigs)
    .option('--canary <names...>', 'send to these first, and to the rest only once these are active', collectRigs)
    .option('--wait', "show each rig's progress, and exit 0 only once all are active")
    .option('--timeout <seconds>', 'how long to wait for each stage', numberFrom(0, 30 * 86_400), DEFAULT_TIMEOUT_S)
    .option('--expires <days>', 'how long it can be installed for', numberFrom(0, 3650), 30)
    .option('--number <n>', 'the least release number (default: the time in epoch ms)', integerFrom(1, 1e13))
    .addOption(new Option('-o, --output <file>', toFile).conflicts(['broker', 'wait', 'canary']))
    .addOption(jsonOption());
  return addBrokerOptions(command, false);
}

/** "trial 40%: waiting, as the rig is not drilling" */
export function stateInWords({
  state,
  progress_pct,
  reason,
}: Pick<Outcome, 'state' | 'progress_pct' | 'reason'>): string {
  return `${state.replace('_', ' ')}${progress_pct === null ? '' : ` ${progress_pct}%`}${reason ? `: ${reason}` : ''}`;
}

function lineOf(outcome: Outcome): string {
  return printable(`${outcome.rig}: ${stateInWords(outcome)}${isActive(outcome) ? `, with ${outcome.model}` : ''}`);
}

/** Signs an order, and sends it or writes it to a file. `source` is the bundle of an install. */
export async function issue(
  order: Order,
  flags: IssueFlags,
  source?: { path: string; bytes: Uint8Array },
): Promise<void> {
  const { broker, output, rig: rigs, canary: canaries = [], wait = false, number = Date.now() } = flags;
  const key = readPrivateKey(flags.key);
  const expires = new Date(Date.now() + flags.expires * DAY_MS).toISOString();
  const model = order.action === 'install' ? order.bundle.id : order.model;
  if (output) {
    if (!output.endsWith(RELEASE_EXTENSION)) throw new InputError(`a rig reads only files named *${RELEASE_EXTENSION}`);
    if (rigs.length > MAX_RELEASE_RIGS) throw new InputError(`one file can be for at most ${MAX_RELEASE_RIGS} rigs`);
    const bytes = releaseFileBytes(signRelease({ number, rigs, expires, order }, key), source?.bytes);
    await writeOutput(output, [flags.key, ...(source ? [source.path] : [])], (file) => file.write(bytes));
    const text = `Wrote release ${number} for ${rigs.join(', ')} to ${output}. It expires at ${expires}.`;
    return printResult(flags, { ok: true, output, release: number, model, expires, rigs }, text);
  }
  if (!broker) throw new InputError('give --broker to send it, or -o to write it to a file');

  const plan = {
    order,
    bytes: source?.bytes,
    key,
    number,
    expires,
    canaries,
    rigs,
    wait,
    timeoutMs: 1000 * flags.timeout,
  };
  const outcomes = await withOffice({ ...flags, broker }, (office) =>
    rollOut(office, { ...plan, onProgress: (outcome) => console.error(lineOf(outcome)) }),
  );
  const failed = outcomes.filter(hasFailed);
  const late = wait ? outcomes.filter((outcome) => !isActive(outcome) && !hasFailed(outcome)) : [];
  const ok = failed.length + late.length === 0;
  printResult(flags, { ok, model, expires, rigs: outcomes }, outcomes.map(lineOf).join('\n'));
  if (failed.length > 0)
    throw new Error(`${failed.length} of ${outcomes.length} rigs did not take it. ${lineOf(failed[0])}`);
  if (late.length > 0)
    throw new Error(`timed out after ${flags.timeout} s; the release still stands. ${lineOf(late[0])}`);
}
