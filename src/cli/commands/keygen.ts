import type { Command } from 'commander';
import { writeKeyPair } from '../../update/keys.js';
import { type JsonFlag, jsonOption, printResult } from '../options.js';

async function keygen(flags: JsonFlag & { output: string }): Promise<void> {
  const name = flags.output.replace(/\.(key|pub)$/, '');
  const [privatePath, publicPath] = [`${name}.key`, `${name}.pub`];
  const id = await writeKeyPair(privatePath, publicPath);
  const lines = [
    `Wrote key ${id}.`,
    `  ${privatePath} signs releases. Keep it secret, and off the rigs.`,
    `  ${publicPath} goes on each rig, under updates.trusted_keys.`,
  ];
  printResult(flags, { id, private_key: privatePath, public_key: publicPath }, lines.join('\n'));
}

export function define(command: Command): void {
  command.requiredOption('-o, --output <name>', 'write NAME.key and NAME.pub').addOption(jsonOption()).action(keygen);
}
