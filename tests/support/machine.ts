import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, type TestContext } from 'vitest';

const REAL_WELLS = process.env.RIGCAST_DATA ?? fileURLToPath(new URL('../../../shared/data', import.meta.url));

/** An empty folder, removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'rigcast-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The path of an outside program. Without it the test skips, except in CI, where it fails. */
export function needProgram(context: TestContext, name: string) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  return path ?? lacking(context, name);
}

/** Skips the test for want of something that CI installs, or fails it in CI. */
export function lacking(context: TestContext, what: string): never {
  if (process.env.CI) throw new Error(`${what} must be installed in CI`);
  return context.skip(`${what} is not installed`);
}

export const HAS_REAL_DATA = existsSync(REAL_WELLS);

/** The path of a real well log. Their licences keep them out of the project, so the test skips without them. */
export function needRealData(context: TestContext, path: string) {
  context.skip(!HAS_REAL_DATA, 'the real well logs are absent; set RIGCAST_DATA to their folder');
  return join(REAL_WELLS, path);
}
