import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratchFolder } from './support/machine.js';
import { smallBundle } from './support/model.js';

const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));
const read = (path) => readFileSync(join(CHECKOUT, path), 'utf8');

/** A user's project that depends on rigcast. */
function project() {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(CHECKOUT, join(cwd, 'node_modules/rigcast'));
  const write = (name, content) => writeFileSync(join(cwd, name), content);
  const run = async (command, ...args) => (await promisify(execFile)(command, args, { cwd })).stdout;
  return { write, run };
}

test("docs/api.md's examples type-check and run", async () => {
  const { write, run } = project();
  write('model.rigcast', await smallBundle());
  const examples = [...read('docs/api.md').matchAll(/```ts\n([\s\S]*?)```/g)].map(([, code]) => code);
  for (const [i, code] of examples.entries()) write(`${i}.mts`, code);
  const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022'];
  await run(join(CHECKOUT, 'node_modules/.bin/tsc'), ...flags, ...examples.map((_, i) => `${i}.mts`));
  expect(await Promise.all(examples.map((_, i) => run(process.execPath, `${i}.mjs`)))).toEqual([
    expect.stringMatching(/^1029 m: [\d.]+ m\/h over the next 10 m$/m),
    expect.stringMatching(/^2010 m: [\d.]+ min to the target$/m),
    expect.stringMatching(/^2001 m: [\d.]+ m\/h next, 0 alerts$/m),
  ]);
});

test('no heavy library is loaded until a model is opened, and then only ONNX Runtime', async () => {
  const { write, run } = project();
  write('model.rigcast', await smallBundle());
  write(
    'loaded.mjs',
    `import { createRequire } from 'node:module';
    import { openModel, Pipeline } from 'rigcast';
    const files = () => Object.keys(createRequire(import.meta.url).cache).join();
    const loaded = () => ['onnxruntime', 'sqlite', 'tensorflow'].filter((name) => files().includes(name));
    await new Pipeline().push({ time: 0, hole_depth: 1 });
    const before = loaded();
    await openModel('model.rigcast');
    console.log(JSON.stringify([before, loaded()]));`,
  );
  expect(JSON.parse(await run(process.execPath, 'loaded.mjs'))).toEqual([[], ['onnxruntime']]);
});

test('the lockfile names no registry', () => {
  expect(read('package-lock.json')).not.toContain('"resolved"');
});
