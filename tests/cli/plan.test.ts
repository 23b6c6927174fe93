import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { rowsFrom, writeRowsAsLog } from '../plan/wells.js';
import { illegible, MARKUP, openPage, SCREENS } from '../support/browser.js';
import { rigcast, rigcastJson } from '../support/cli.js';
import { scratchFolder } from '../support/machine.js';

const DEPTHS = ['--from-depth', '1000 m', '--to-depth', '1300 m'];

function field() {
  const cwd = scratchFolder();
  const logs = [18, 20, 22, 25].map((rop, at) => {
    const metre = (depth: number) => {
      const isDeep = depth > 1100 + 10 * at;
      return {
        rop: isDeep ? rop / 2 : rop,
        readings: { wob: 4 * rop, rpm: 120, formation: isDeep ? MARKUP : '=Shale' },
      };
    };
    return writeRowsAsLog(cwd, `${at}.csv`, rowsFrom(1000, 1401, metre));
  });
  return { cwd, offsets: logs.slice(0, 3), next: logs[3] };
}

test('plan writes a plan, a table and a report, and predict and report follow it', async (context) => {
  const { cwd, offsets, next } = field();
  writeFileSync(join(cwd, 'tops.csv'), `formation,depth [m]\n=Shale,1000\n${MARKUP},1130\n`);
  const outputs = ['-o', 'W-4.plan', '--csv', 'plan.csv', '--report', 'plan.html', '--report-units', 'oilfield'];
  const limits = ['--max-rop', '60 m/h', '--max-torque', '25 kN.m', '--max-diff-pressure', '5000 kPa'];
  const plan = await rigcastJson(['plan', ...offsets, ...DEPTHS, '--tops', 'tops.csv', ...limits, ...outputs], { cwd });
  const meanPace = (1 / 18 + 1 / 20 + 1 / 22) / 3;
  expect(plan).toMatchObject({
    well: 'W-4',
    limits: { max_rop: '60 m/h', max_torque: '25 kN.m', max_diff_pressure: '5000 kPa' },
    on_bottom_h: { expected: expect.closeTo(meanPace * 470, 1) },
    left_out_error_pct: expect.closeTo(10, -1),
  });
  expect(readFileSync(join(cwd, 'plan.csv'), 'utf8')).toMatch(
    /^top \[ft\],bottom \[ft\],formation.*\n3280.84,3494.09,"'=Shale"/,
  );

  const { last } = await rigcastJson(['predict', next, '--plan', 'W-4.plan', '--to-depth', '1201 m', '-o', 'out.csv'], {
    cwd,
  });
  expect(last).toMatchObject({ plan: { id: plan.id }, eta: { target: { depth_m: 1300 } } });
  const report = await rigcastJson(['report', offsets[0], next, '--plan', 'W-4.plan', '-o', 'wells.html'], { cwd });
  expect(report.wells.map(({ formations }) => formations.map(({ rop_m_h }) => +rop_m_h.toFixed(1)))).toEqual([
    [18, 9],
    [25, 12.5],
  ]);
  expect(report.plan[1]).toMatchObject({ well: '3', compared_m: 300, actual_on_bottom_h: expect.closeTo(18.8) });

  for (const [file, title, charts] of [
    ['plan.html', 'Roadmap', 3],
    ['wells.html', 'ROP by formation', 8],
  ] as const) {
    const { page, text } = await openPage(context, pathToFileURL(join(cwd, file)).href, { viewport: SCREENS.phone });
    expect(await illegible(page)).toEqual([]);
    expect(await text('h2')).toContain(title);
    expect(await text('td')).toContain(MARKUP);
    expect(await page.locator('figure:has(svg)').count()).toBe(charts);
  }
});

test.each([
  [['--tops', 'tops.csv'], 'tops.csv, line 2: no offset has a formation "Atlantis"'],
  [['--csv', '0.csv'], '0.csv is also an input'],
])('plan %j is refused, and writes nothing', async (flags, message) => {
  const { cwd, offsets } = field();
  writeFileSync(join(cwd, 'tops.csv'), 'formation,depth [m]\nAtlantis,1100\n');
  const { code, stderr } = await rigcast(['plan', ...offsets, ...DEPTHS, '-o', 'a.plan', ...flags], { cwd });
  expect([code, stderr, existsSync(join(cwd, 'a.plan'))]).toEqual([2, expect.stringContaining(message), false]);
});
