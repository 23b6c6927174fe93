import type { DepthRow } from '../drilling/depth-row.js';
import type { Bundle } from './bundle.js';
import { type MemberOutline, Members } from './members.js';
import type { ModelRunner } from './runner.js';

/** GPUs round differently from CPUs, by far less than this share of ROP; a faulty provider is out by far more. */
const TOLERANCE = 0.005;

/** For each member, its ROP for each target at each of the last `count` rows. */
export async function goldenOutputs(
  members: readonly MemberOutline[],
  runner: ModelRunner,
  rows: readonly DepthRow[],
  count: number,
): Promise<number[][][]> {
  const feed = new Members(members, runner);
  for (const row of rows.slice(0, -count)) feed.warm(row);
  const results = await Promise.all(rows.slice(-count).map((row) => feed.push(row)));
  return members.map((_, member) => results.flatMap((result) => (result ? [result[member].rop] : [])));
}

/** Throws unless this runtime, and this version's features, give what the bundle gave where it was trained. */
export async function checkGolden({ manifest }: Pick<Bundle, 'manifest'>, runner: ModelRunner): Promise<void> {
  const { members, golden_rows } = manifest;
  const outputs = await goldenOutputs(members, runner, golden_rows, members[0].golden.length);
  for (const [member, { name, golden }] of members.entries()) {
    const given = outputs[member].flat();
    for (const [i, wanted] of golden.flat().entries()) {
      if (Math.abs(given[i] / wanted - 1) <= TOLERANCE) continue;
      throw new Error(`${name} fails its golden outputs: it gave ${given[i]?.toFixed(3)} m/h for ${wanted.toFixed(3)}`);
    }
  }
}
