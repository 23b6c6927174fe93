#!/usr/bin/env node
import { createRequire } from 'node:module';
import { type Command, CommanderError, program } from 'commander';
import { InputError, messageOf } from '../errors.js';
import { COMMANDS } from './commands.js';

/** Each command's module adds its arguments, options and action. Only the one that was named is loaded. */
interface CommandModule {
  define(command: Command): void;
}

/** A path or address that the user named cannot be used. */
const USER_ERRNOS = new Set(['ENOENT', 'EISDIR', 'ENOTDIR', 'EACCES', 'EROFS', 'EADDRINUSE', 'EADDRNOTAVAIL']);

async function main(args: string[]): Promise<void> {
  const { version, description } = createRequire(import.meta.url)('../../package.json');
  program.name('rigcast').description(description).version(version).exitOverride();
  const named = args[0] === 'help' ? args[1] : args[0];
  for (const [name, summary] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name === named) ((await import(`./commands/${name}.js`)) as CommandModule).define(command);
  }
  await program.parseAsync(args, { from: 'user' });
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof InputError) return 2;
  return USER_ERRNOS.has((error as NodeJS.ErrnoException | undefined)?.code ?? '') ? 2 : 1;
}

// A reader that has had enough, such as `head`, is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

main(process.argv.slice(2)).catch((error: unknown) => {
  if (!(error instanceof CommanderError)) console.error(`rigcast: ${messageOf(error)}`);
  if (process.env.RIGCAST_DEBUG) console.error(error);
  process.exitCode = exitCodeFor(error);
});
