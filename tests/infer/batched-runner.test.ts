import { expect, test } from 'vitest';
import { batched } from '../../src/infer/batched-runner.js';
import { Members } from '../../src/infer/members.js';
import { simulatedRows, smallModel } from '../support/model.js';

test('rows that run together give the very figures that they give alone, in one run for each member', async () => {
  const { bundle, runner } = await smallModel();
  const rows = simulatedRows({ seed: 7, metres: 150 });
  const outputs = (through) => {
    const members = new Members(bundle.manifest.members, through);
    return Promise.all(rows.map((row) => members.push(row)));
  };
  let runs = 0;
  const counted = { ...runner, run: (member, inputs) => ++runs && runner.run(member, inputs) };
  expect(await outputs(batched(counted))).toEqual(await outputs(runner));
  expect(runs).toBe(3);
});
