import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rigcast, rigcastJson } from '../support/cli.js';
import { needRealData, scratchFolder } from '../support/machine.js';

/** 20 m rotating at 10 m/h, 10 m sliding at 40 m/h, 5 m that are not logged, and 10 m more at 10 m/h. */
function depthLog() {
  const folder = scratchFolder();
  const lines = ['hole_depth [m],rop [m/h],rpm [rpm],wob [kN],torque [kN.m],bit_type'];
  for (let depth = 1000.25; depth < 1045.5; depth += 0.5) {
    const [rop, rpm] = depth > 1020 && depth < 1030 ? [40, 0] : [10, 120];
    if (depth < 1030 || depth > 1035) lines.push(`${depth},${rop},${rpm},100,10,<b>PDC</b>`);
  }
  writeFileSync(join(folder, 'well.csv'), lines.join('\n'));
  return { folder, log: join(folder, 'well.csv'), output: join(folder, 'well.html') };
}

test('a depth log gives footage and ROP, and "not known" for what needs time', async () => {
  const { log, output } = depthLog();
  const { runs } = await rigcastJson([
    'report',
    log,
    '-o',
    output,
    '--report-units',
    'oilfield',
    '--bit-size',
    '8.5 in',
  ]);
  expect(runs).toMatchObject([
    {
      footage_m: 40,
      rop_m_h: expect.closeTo(40 / 3.25),
      rotary: { footage_m: 30, rop_m_h: expect.closeTo(10) },
      slide: { footage_m: 10, rop_m_h: expect.closeTo(40) },
      depth_gaps: [{ top_m: 1030, bottom_m: 1035 }],
      mse_mpa: { median: expect.closeTo(1238.4, 0) },
      state_h: null,
      connections: null,
      time_gaps: null,
    },
  ]);
  // Persistence is wrong once, by 30 m/h, in the 38 metres whose next is logged.
  expect(runs[0].forecast[0]).toMatchObject({ cases: 38, persistence_mae_m_h: expect.closeTo(30 / 38) });
  const html = readFileSync(output, 'utf8');
  expect(html).toMatch(/<dt>Footage<\/dt><dd>131 <small>ft/);
  expect(html).toMatch(/<dt>Connections<\/dt><dd><span class="unknown">not known/);
  expect(html).not.toContain('<b>PDC');
});

test("a real time log's report agrees with what is known of it", async (context) => {
  const log = needRealData(context, 'volve/drilling_4s_b.csv');
  const { runs } = await rigcastJson(['report', log, '-o', join(scratchFolder(), 'report.html')]);
  expect(runs).toMatchObject([{ footage_m: 276, on_bottom_h: expect.closeTo(9.4, 1), connections: { length: 6 } }]);
  expect(runs[0].forecast[3].best_rule_mae_m_h).toBeLessThan(runs[0].forecast[3].persistence_mae_m_h);
});

test('a wrong command names its cause, and leaves the log whole', async () => {
  const { folder, log, output } = depthLog();
  const [before, link] = [readFileSync(log, 'utf8'), join(folder, 'link.html')];
  symlinkSync(log, link);
  for (const [args, cause] of [
    [['-o', output], 'either a log file'],
    [['-c', 'rig.yaml', '-m', 'a.rigcast', '-o', output], '--model is for a log file'],
    [[log, '-o', log], 'must end in .html'],
    [[log, '-o', link], 'also an input'],
    [[log, '-o', output, '--run', '3'], 'The runs are 1.'],
    [[log, '-o', output, '--bit-size', '8.5'], 'a number and its unit'],
  ]) {
    expect(await rigcast(['report', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  }
  expect(readFileSync(log, 'utf8')).toBe(before);
});
