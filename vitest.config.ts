import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const FILES = readdirSync('tests', { recursive: true, encoding: 'utf8' })
  .map((name) => `tests/${name}`)
  .filter((path) => path.endsWith('.test.ts'));
const filesWith = (pattern: RegExp): string[] => FILES.filter((path) => pattern.test(readFileSync(path, 'utf8')));

/** A module can be replaced only in code that Vitest itself loads. */
const MOCKING = filesWith(/vi\.mock/);
/** A file has a process of its own if it replaces a clock or the runtime, or starts what must end with it. */
const APART = filesWith(/vi\.(spyOn|useFakeTimers)|support\/(browser|postgres)\.js/);

/**
 * Tests name files in src/, and Node loads them from dist/, as they are shipped and with no second compiling. The
 * pages' own modules are only bundled, so they stay source.
 */
const built = {
  alias: [{ find: /^(\.\.\/)+src\/(?!web\/browser\/)/, replacement: fileURLToPath(new URL('dist/', import.meta.url)) }],
  server: { deps: { external: [/\/dist\//] } },
};

const shared = {
  setupFiles: 'tests/support/seed.ts',
  env: { ORT_DISABLE_TELEMETRY: '1' },
  unstubEnvs: true,
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 25 } },
};

export default defineConfig({
  test: {
    globalSetup: 'tests/support/build.ts',
    // Tests spend much of their time waiting on sockets and child processes.
    maxWorkers: 3,
    projects: [
      // Loading the code afresh for each file would take a sixth of the whole run.
      {
        test: {
          ...shared,
          ...built,
          name: 'together',
          include: FILES,
          exclude: [...APART, ...MOCKING],
          isolate: false,
        },
      },
      { test: { ...shared, ...built, name: 'apart', include: APART, exclude: MOCKING } },
      { test: { ...shared, name: 'mocking', include: MOCKING } },
    ],
  },
});
