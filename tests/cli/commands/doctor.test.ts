import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rigcast } from '../../support/cli.js';
import { writeConfig } from '../../support/gateway.js';
import { scratchFolder } from '../../support/machine.js';
import { smallBundleFile } from '../../support/model.js';

const BROKER = 'mqtt://127.0.0.1:1883';

test('with no model it times what works, gives a fix for the rest, and prints no noise', async () => {
  const { code, stdout, stderr } = await rigcast(['doctor', '--json']);
  expect([code, stderr]).toEqual([0, '']);
  const { platform, providers, engines } = JSON.parse(stdout);
  expect([platform, providers, engines].map((list) => list.map(({ name }) => name).join())).toEqual([
    'node,sqlite,serial',
    'cpu,cuda,tensorrt',
    'cpu,cuda,tfjs-gpu',
  ]);
  expect(providers[0].ms).toBeGreaterThan(0);
  expect(engines[0].windows_per_s).toBeGreaterThan(0);
  expect([...platform, ...providers, ...engines].filter(({ ok, fix }) => !ok && !fix)).toEqual([]);
});

test("it times the config's model, and fails when native parts do not load", async () => {
  const folder = scratchFolder();
  const { path } = writeConfig(BROKER, { model: await smallBundleFile(folder) }, folder);
  // The inference process does not inherit this, so it alone can load its addon.
  const { code, stdout, stderr } = await rigcast(['doctor', '-c', path], { env: { NODE_OPTIONS: '--no-addons' } });
  expect([code, stderr]).toEqual([1, '']);
  expect(stdout).toMatch(/sqlite +no .*\n +fix .*npm rebuild better-sqlite3/);
  expect(stdout).toMatch(/serial +no .*\n +fix /);
  expect(stdout).toMatch(/on blend-\w+\n +cpu +ok +[\d.]+ ms a forecast/);
  expect(stdout).toContain('The gateway needs sqlite.');
});

test('a file that is no model is bad input', async () => {
  const path = join(scratchFolder(), 'a.rigcast');
  writeFileSync(path, 'depth,rop');
  expect(await rigcast(['doctor', '-m', path])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not a model'),
  });
});
