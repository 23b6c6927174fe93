import { expect, test } from 'vitest';
import { simulateWell } from '../../src/simulate/rig/simulated-rig.js';
import { illegible, MARKUP, openPage } from '../support/browser.js';
import { startServer } from '../support/fieldbus.js';
import { envelopeOf, eventOf, messagesOf, officeScene, statusOf } from '../support/office.js';

const START = Date.UTC(2026, 0, 1, 11);
const wellOf = (well: string, metres: number, startTime: number) =>
  Array.from(simulateWell({ metres, stepS: 10, startTime }), (sample) => ({ ...sample, well }));
const drilled = await messagesOf('rig-1', [...wellOf('First', 40, START), ...wellOf(MARKUP, 70, START + 864e5)], {
  target_depth: '2000 m',
});
const {
  row: rows,
  live: [live],
} = drilled;
const quiet = { ...drilled, event: drilled.event.filter(({ severity }) => severity === 'info') };

test('the fleet puts trouble first, and alerts are acknowledged from it but not from another site', async (context) => {
  const { office, send, sendAll } = await officeScene(context);
  const plan = { id: 'p', ahead_h: -3.2, basis: 'clock', on_bottom_ahead_h: 0, weight: 1 };
  const update = { ...statusOf('').update, state: 'trial', model: 'blend-1', progress_pct: 40 };
  await sendAll({ ...quiet, live: [{ ...live, forecast: { ...live.forecast, plan } }] });
  await send('live', { ...live, ...envelopeOf('rig-2'), well: 'W1', forecast: null });
  await send('status', statusOf('rig-1', { update }), statusOf('rig-2', { problems: [MARKUP] }), {
    ...envelopeOf('rig-3'),
    online: false,
  });
  const ropBreak = { rop_m_h: 30.48, expected_m_h: 15.24, change_pct: 100 };
  // It arrives last, and happened first.
  const time = new Date(Date.now() - 60_000).toISOString();
  const fault = { ...eventOf('rig-2', 3, 'source_fault', { source: 'edr', reason: MARKUP }), time };
  await send(
    'event',
    eventOf('rig-2', 1, 'drilling_break', ropBreak),
    eventOf('rig-2', 2, 'drilling_break', ropBreak),
    fault,
  );

  const { page, shows, text } = await openPage(context, office.url);
  await shows('.fleet td:first-child b').toBe('rig-3 rig-2 rig-1');
  await shows('.fleet tr:nth-child(2) .trouble').toBe(`2 open alerts ${MARKUP}`);
  expect(await text('.fleet tbody tr:first-child')).toContain('Offline');
  const { ahead, measured_m_h } = live.forecast;
  const figures = [measured_m_h, ahead[2].rop_m_h].map((rop) => rop.toFixed(1)).join(' ');
  expect(await text('.fleet tr:nth-child(3)')).toMatch(
    new RegExp(
      `Rotary drilling data \\d+ s old 1,070 ${figures} .* \\d+ h .* 3.2 h behind built-in score [\\d.]+, rule [\\d.]+ Trial 40% blend-1`,
    ),
  );
  await page.fill('#find', 'w1');
  await shows('.fleet td:first-child b').toBe('rig-2');

  await page.setViewportSize({ width: 375, height: 700 });
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect(await overflow()).toBe(0);
  await page.click('text=Light');
  expect(await illegible(page)).toEqual([]);
  await page.click('text=2 open alerts');
  await page.click('text=Oilfield');
  await shows('.open .sentence:not(th)').toBe(
    `Drilling break: ROP is 100 ft/h where this WOB and RPM would have made 50.0 ft/h. The latest of 2 like it ${MARKUP}`,
  );
  expect(await overflow()).toBe(0);

  const other = await startServer((socket) => socket.end('HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n\r\n<p>'));
  const visitor = await page.context().browser().newPage();
  await visitor.goto(`http://127.0.0.1:${other.port}`);
  await visitor.evaluate(async (url) => {
    const post = { method: 'POST', body: '{"through":99}', credentials: 'include' };
    await fetch(url, { ...post, mode: 'no-cors' }).catch(() => {});
    await fetch(url, { ...post, headers: { 'content-type': 'application/json' } }).catch(() => {});
  }, `${office.url}/api/acknowledge`);
  await visitor.close();
  expect((await office.get('/api/alerts')).open).toHaveLength(2);

  await page.locator('.open button').last().click();
  await shows('.standing td.sentence').toBe(MARKUP);
  await page.locator('.open button').click();
  await shows('#office').toContain('No alert is open.');
  await send('event', eventOf('rig-2', 4, 'source_recovered', { source: 'edr' }));
  await shows('.standing').toBe('');
  await office.stop();
  await shows('#alarm').toMatch(/No connection/i);
});

test("a well is shown as its driller sees it, fills in late rows, and has its report and its rig's figures", async (context) => {
  const { office, send, sendAll } = await officeScene(context);
  await sendAll({ ...quiet, row: rows.slice(0, -5), status: [statusOf('rig-1', { timezone: 'America/Chicago' })] });
  await office.has('rig_states').toBe(drilled.state.filter(({ spans }) => spans[0][1] > 0).length);
  const { page, shows, text } = await openPage(context, `${office.url}/#/wells`);
  await shows('.wells td:is(:first-child, .state)').toBe(`${MARKUP} rig-1 Under way First rig-1 Finished`);
  await page.click('.wells tbody a');
  await shows('#rig').toBe(`rig-1, ${MARKUP}`);
  await shows('.tile.depth').toContain('1,070.4');
  expect(await text('.tile.forecast')).toContain(live.forecast.ahead[2].rop_m_h.toFixed(1));
  await send('row', ...rows.slice(-5));
  const ropBreak = eventOf('rig-1', 99, 'drilling_break', { rop_m_h: 30, expected_m_h: 15, change_pct: 100 });
  await send('event', { ...ropBreak, well: MARKUP });
  await shows('#alerts').toContain('Drilling break: ROP is 30.0 m/h');
  await page.click('text=Acknowledge');
  await shows('#alerts').toBe('');
  expect((await office.get('/api/alerts')).open).toEqual([]);
  await page.click('#view >> text=Time');
  await shows('#by-time').toMatch(/Rig state .* Hole depth .* WOB .* In slips/);
  await send('status', { ...envelopeOf('rig-1'), online: false });
  await shows('#alarm').toContain("The rig's link is down");

  await page.click('#places >> text=Report');
  await shows('h1').toBe(`${MARKUP}: drilling report`);
  expect(await text('#section-1 .figures')).toContain('Footage 70 m');
  expect(await text('.subtitle')).toContain('Times are in America/Chicago.');
  expect(await page.locator('.track path').count()).toBeGreaterThan(0);

  await page.goto(`${office.url}/#/wells`);
  await page.click('text=First');
  await shows('#link').toContain('Finished');
  expect([await page.isVisible('#figures'), await page.isVisible('#by-depth .tracks')]).toEqual([false, true]);

  await page.click('#places >> text=Figures');
  await shows('.figures td:nth-child(-n + 2)').toBe(`2026-01-02 ${MARKUP} 70 2026-01-01 First 40`);
  await page.click('text=By shift');
  const beforeSix = rows.filter(({ time }) => Date.parse(time) < START + 3_600_000).length;
  await shows('.figures tr:last-child td:nth-child(-n + 2)').toBe(`2025-12-31 18:00–06:00 First ${beforeSix}`);
  expect(await text('.bars')).toContain('Weight to weight');
  await page.click('.figures tr:last-child a');
  await shows('h1').toBe('First: drilling report, from 2025-12-31 18:00 to 2026-01-01 06:00');
  expect(await text('#section-1 .figures')).toMatch(new RegExp(`^Footage ${beforeSix} m .* By the clock 12.0 h$`));
  const answer = async (query: string) => (await fetch(`${office.url}/report?rig=rig-1&${query}`)).text();
  expect(await answer('from=2026-01-01 05:00&to=2026-01-01T15:00+02:00')).toContain(
    'from 2026-01-01 05:00 to 2026-01-01 07:00',
  );
  expect(await answer('from=yesterday')).toContain('`from` must be a time');
  expect(await answer('from=2020-01-01&to=2020-01-02')).toContain('no drilling or rig time');
});
