import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { InputError } from '../../src/errors.js';
import { writeBundle } from '../../src/export/bundle.js';
import { readBundle } from '../../src/infer/bundle.js';
import { checkGolden } from '../../src/infer/golden.js';
import { smallBundle, smallModel } from '../support/model.js';

const bytes = await smallBundle();
const { manifest, onnx, id } = readBundle(bytes);

function edited(edit: (copy) => void) {
  const copy = structuredClone(manifest);
  edit(copy);
  return writeBundle(copy, onnx);
}

test("a model's id is its name and a short hash of the file", () => {
  expect(id).toMatch(/^blend-[0-9a-f]{8}$/);
  expect(readBundle(edited((copy) => copy.scores.pop())).id).not.toBe(id);
});

test.each([
  ['a later format', (copy) => Object.assign(copy, { format: 2 }), 'format 2'],
  ['an unknown recipe', (copy) => Object.assign(copy.members[0].recipe, { version: 9 }), 'recipe version 1'],
  ['an unknown column', (copy) => Object.assign(copy.members[0].recipe.summary[0], { name: 'x' }), 'column'],
  ['a path for a file', (copy) => Object.assign(copy.members[0], { file: '../x.onnx' }), 'members.0.file'],
  ['a path for a name', (copy) => Object.assign(copy, { name: '../x' }), 'at name'],
])('%s is refused', (_, edit, message) => {
  expect(() => readBundle(edited(edit))).toThrow(message);
});

test('a missing member, and a small zip of a huge file, are refused', () => {
  expect(() => readBundle(zipSync({ 'manifest.json': Buffer.from(JSON.stringify(manifest)) }))).toThrow('lacks linear');
  expect(() => readBundle(zipSync({ 'manifest.json': new Uint8Array(17 * 2 ** 20) }, { level: 1 }))).toThrow(
    'over the limit',
  );
});

test('a damaged file gives a bundle or a clear error, and nothing else', () => {
  fc.assert(
    fc.property(fc.nat(bytes.length - 1), fc.nat(255), fc.boolean(), (at, value, cut) => {
      try {
        expect(readBundle(cut ? bytes.subarray(0, at) : bytes.with(at, value)).onnx).toHaveLength(3);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
  );
});

test('golden outputs pass for the right members, and fail for others', async () => {
  const [model, other] = [await smallModel(), await smallModel({ seed: 2 })];
  await expect(checkGolden(model.bundle, model.runner)).resolves.toBeUndefined();
  await expect(checkGolden(model.bundle, other.runner)).rejects.toThrow('fails its golden outputs');
});
