import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { readBundleFile } from '../../infer/bundle.js';
import { describeBundle } from '../../update/release.js';
import { addIssueOptions, type IssueFlags, issue } from '../office/issue.js';

function release(path: string, flags: IssueFlags & { now?: boolean }): Promise<void> {
  const { id, manifest } = readBundleFile(path);
  const bytes = readFileSync(path);
  const bundle = describeBundle(bytes, id, manifest.required_channels);
  return issue({ action: 'install', bundle, trial: !flags.now }, flags, { path, bytes });
}

export function define(command: Command): void {
  command
    .argument('<model>', 'a bundle from `rigcast train`')
    .option('--now', 'skip the shadow trial, and no other check');
  addIssueOptions(command).action(release);
}
