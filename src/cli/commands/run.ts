import type { Command } from 'commander';
import { configOption } from '../options.js';

export function define(command: Command): void {
  command.addOption(configOption()).action(async ({ config }: { config: string }) => {
    const { runDaemon } = await import('../../gateway/daemon.js');
    await runDaemon(config);
  });
}
