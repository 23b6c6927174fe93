import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import { configOption } from '../options.js';

export function define(command: Command): void {
  command.addOption(configOption()).action(async ({ config }: { config: string }) => {
    // Loading code would grow V8's young heap by 20 MB, which a gateway needs only in a burst.
    setFlagsFromString('--semi-space-growth-factor=1');
    const { runDaemon } = await import('../../gateway/daemon.js');
    setFlagsFromString('--semi-space-growth-factor=2');
    await runDaemon(config);
  });
}
