import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileOf, lines } from '../../ingest/files/logs.js';
import { rigcast, rigcastJson } from '../../support/cli.js';
import { scratchFolder } from '../../support/machine.js';

const WELL = `Depth (ft),ROP (ft/hr),Gewicht,WOB,Gas\n${lines(20, (at) => `${1000 + at + (at > 9 ? 100 : 0)},100,${20 + at},1,3`)}`;

test('a unit that is missing is shown, and ends in the flag that cures it', async () => {
  const { code, stdout, stderr } = await rigcast(['inspect', fileOf(WELL)]);
  expect(code).toBe(2);
  expect(stdout).toMatch(
    /Gaps: 1, 30\.7848 m.*Depth \(ft\) +20 +1000 to 1119 +hole_depth in ft.*Gas.*no channel has this name/s,
  );
  expect(stderr).toContain("--map 'WOB=wob:UNIT'");
});

test('a saved mapping serves the next well', async () => {
  const saved = join(scratchFolder(), 'rig.map');
  const first = await rigcastJson(['inspect', fileOf(WELL), '--map', 'Gewicht=wob:kdaN', '--save-map', saved]);
  expect(first).toMatchObject({
    rows: 20,
    index: 'depth',
    channels: { wob: { column: 'Gewicht', unit: 'kdaN', min: 200, max: 390 }, rop: { repeated: 1 } },
  });
  const next = await rigcastJson(['inspect', '-', '--map-file', saved], { input: 'Depth (ft),Gewicht\n10,5\n' });
  expect(next.channels.wob.max).toBe(50);
});

test('it describes a file with no drilling channels', async () => {
  const { code, stdout } = await rigcast(['inspect', fileOf('Well,DEPTH,Dip\nA,100,3.5\n')]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/Dip +1 +3\.5/);
});
