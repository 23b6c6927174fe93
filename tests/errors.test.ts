import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { messageOf } from '../src/errors.js';
import { scratchFolder } from './support/machine.js';

test("the system's errors are put in words, with their path and code", async () => {
  const folder = scratchFolder();
  const missing = join(folder, 'map.txt');
  expect(await readFile(missing).catch(messageOf)).toBe(`${missing}: no such file or folder (ENOENT)`);
  expect(await readFile(folder).catch(messageOf)).toMatch(/it is a folder, where a file is needed/);
  const everyAddress = (code) => Object.assign(new AggregateError([]), { code });
  expect(messageOf(everyAddress('ECONNREFUSED'))).toMatch(/^the connection was refused; check the port/);
  expect(messageOf(everyAddress('ENETDOWN'))).toBe('ENETDOWN');
});
