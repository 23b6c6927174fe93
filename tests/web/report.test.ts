import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CHANNEL_UNITS } from '../../src/drilling/channels.js';
import { DisplayUnits } from '../../src/drilling/display-units.js';
import { Pipeline } from '../../src/pipeline/pipeline.js';
import { chooseRuns } from '../../src/report/gather.js';
import { WellRecord } from '../../src/report/run-record.js';
import { totalsOf } from '../../src/report/run-summary.js';
import { wellReport } from '../../src/report/well-report.js';
import { simulateWell } from '../../src/simulate/rig/simulated-rig.js';
import { Script } from '../drilling/script.js';
import { illegible, MARKUP, openPage, PAPER, SCREENS } from '../support/browser.js';
import { rigcastJson } from '../support/cli.js';
import { inStore, startGateway, watchRig, writeConfig } from '../support/gateway.js';
import { scratchFolder } from '../support/machine.js';
import { startMosquitto } from '../support/mosquitto.js';

const HOUR_MS = 3_600_000;

/** The share that is left at the foot of the emptiest page but the last. Columns are broken by the rules of pages. */
const emptiestPage = (page) =>
  page.evaluate(({ width, height }) => {
    document.body.style.cssText = `width: ${width}px; height: ${height}px; columns: 1; column-gap: 0; column-fill: auto`;
    const feet = [];
    for (const each of document.querySelectorAll('p, td, .legend')) {
      const { left, bottom } = each.getBoundingClientRect();
      const at = Math.floor((left + 1) / width);
      feet[at] = Math.max(feet[at] ?? 0, bottom);
    }
    return 1 - Math.min(...(feet.length > 1 ? feet.slice(0, -1) : [0])) / height;
  }, PAPER);

const STEPS: Record<string, (script: Script, size: number) => unknown> = {
  rotate: (script, size) => script.drill(size, 7 * size, { formation: `Bed ${size % 3}` }),
  slide: (script, size) => script.drill(size, 23, { rpm: 0 }),
  'lose RPM': (script, size) => script.drill(size, 31, { rpm: undefined }),
  'lose data': (script, size) => script.unseen(() => script.drill(size + 10)),
  connect: (script) => script.connection(),
  'change the bit': (script) => script.trip(-script.bit).circulate(600).trip(script.hole),
};

test("a report's totals add up, as they are written and against the clock", () => {
  const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.integer({ min: 2, max: 9 })), {
    minLength: 4,
    maxLength: 9,
  });
  const number = (cell: unknown) => Math.round(100 * Number(String(cell).replaceAll(',', '')));
  const total = (cells: unknown[]) => cells.reduce((sum: number, cell) => sum + number(cell), 0);
  fc.assert(
    fc.property(steps, fc.constantFrom('metric', 'oilfield'), fc.boolean(), (chosen, set, ofPeriod) => {
      const script = new Script(20, 400.004).drill(9, 30, { formation: 'Top' });
      for (const [name, size] of chosen) STEPS[name](script, size);
      const { samples } = script.drill(2).trip(-script.bit).circulate(900);
      const [start, end] = [samples[0].time, script.time];
      const period = ofPeriod ? { from: start + 500_000, to: end + 700_000 } : {};
      const well = new WellRecord('', true, period);
      const pipeline = new Pipeline({ rig: 'a', sources: [{ stale_s: 0 }] }, (record) => well.add(record));
      for (const sample of samples) pipeline.take(sample);
      void pipeline.end();
      const runs = chooseRuns(well.end());
      expect(totalsOf(runs).clock_h).toBeCloseTo(((period.to ?? end) - (period.from ?? start)) / HOUR_MS, 6);

      const reader = { units: new DisplayUnits(set), zone: 0, zoneName: 'UTC' };
      const blocks = wellReport(well, runs, reader).sections.flatMap((each) => each.blocks);
      const [footage, hours, rop] = blocks[0].figures.map(({ value }) => number(value) / 100);
      expect(footage / rop).toSatisfy((implied) => Math.abs(implied - hours) < 0.05 + hours / 40);
      const tables = blocks.filter(({ rows }) => rows?.at(-1)[0] === 'All');
      for (const [title, headline] of [
        [/^Footage/, footage],
        [/^On bottom/, hours],
      ]) {
        const columns = tables.map(({ columns, rows }) =>
          rows.map((row) => row[columns.findIndex((name) => title.test(name))]),
        );
        for (const cells of columns) expect(total(cells.slice(0, -1))).toBe(number(cells.at(-1)));
        const totals = (kind: RegExp) =>
          columns.flatMap((cells, at) => (kind.test(tables[at].columns[0]) ? cells.at(-1) : []));
        expect(total(totals(/Drilling/))).toBe(number(headline));
        for (const each of totals(/Run|Formation/)) expect(number(each)).toBe(number(headline));
      }
      for (const { caption, chart } of blocks.filter((block) => block.chart?.kind === 'bars'))
        expect(total(chart.series[0].values)).toBe(number(/([\d.]+) h in all/.exec(caption)[1]));
    }),
    { numRuns: 15 },
  );
});

test('a well, a run, a shift and a trip each get a report that can be read anywhere', async (context) => {
  const script = new Script(20, 400.004);
  const drill = (metres: number, rop: number, formation: string, faults = {}) =>
    script.drill(metres, rop, (second) => {
      const wave = Math.sin(second);
      return { formation, wob: 100 + wave, hookload: 900 - wave, torque: 12 + wave, spp: 15_000 + wave, ...faults };
    });
  drill(25, 30, 'Upper Shale');
  drill(3, 120, 'Thin Sand').connection();
  drill(2, 30, 'Marl', { torque: 9999 });
  drill(20, 30, MARKUP);
  const [tripFrom, tripAt] = [script.samples.length, script.time];
  while (script.bit > 30) script.trip(-28).slips(60, -28);
  const tripTo = script.samples.length;
  script.trip(script.hole - script.bit);
  drill(4, 20, 'Chalk');
  script.unseen(() => drill(12, 20, 'Chalk'));
  drill(3, 20, 'Chalk');
  drill(30, 20, 'Chalk', { rpm: undefined }).trip(-script.bit).circulate(1800);

  const folder = scratchFolder();
  const channels = ['hole_depth', 'bit_depth', 'hookload', 'wob', 'rpm', 'torque', 'spp', 'flow_in'];
  const header = [
    'time',
    'well',
    'formation',
    'mud_density [g/cm3]',
    ...channels.map((name) => `${name} [${CHANNEL_UNITS[name]}]`),
  ];
  const write = (name: string, samples) => {
    const lines = samples.map((one) => [
      new Date(one.time).toISOString(),
      'Pad 1H',
      one.formation,
      11.3,
      ...channels.map((channel) => one[channel]),
    ]);
    writeFileSync(join(folder, name), [header, ...lines].join('\n'));
    return join(folder, name);
  };
  const [log, trip] = [write('export.csv', script.samples), write('trip.csv', script.samples.slice(tripFrom, tripTo))];
  const report = async (name: string, ...args: string[]) => {
    const path = join(folder, `${name}.html`);
    return { url: pathToFileURL(path).href, ...(await rigcastJson(['report', ...args, '-o', path])) };
  };
  const shiftFlags = ['--from', '2026-01-01 01:30', '--to', '2026-01-01 02:30', '--timezone', 'Europe/Oslo'];
  const [whole, shift, ofTrip] = await Promise.all([
    report('whole', log),
    report('shift', log, ...shiftFlags, '--run', '1', '--report-units', 'oilfield'),
    report('trip', trip),
  ]);

  const { page, text } = await openPage(context, whole.url);
  expect(await text('h1')).toBe('Pad 1H: drilling report');
  expect(await text('h2')).toBe('Summary Formations Run 1: 400 to 450 m Run 2: 450 to 499 m After run 2: no new hole');
  expect(await text('#section-1 .figures')).toContain(
    `By the clock ${((script.time - script.samples[0].time) / HOUR_MS).toFixed(1)} h`,
  );
  expect(await text('#section-1 .figures')).toMatch(/^Footage 87 m On bottom 3.4 h ROP 25.\d m\/h/);
  expect(await text('#section-4 table:has-text("no RPM") td:nth-child(-n + 2)')).toBe(
    'Rotary 8 Slide 0 Rotary or slide: no RPM 29 All 37',
  );
  expect(whole.warnings.join()).toMatch(new RegExp(`${folder}.*--map`));
  expect(await text('.note')).toMatch(/is not read as Mud density.* Impossible values of Torque/);
  expect(await text('body')).not.toMatch(new RegExp(`${folder}|--\\w|rigcast \\w|\\w_\\w+ lies`));
  expect(await text('#section-2 tbody tr:nth-child(2)')).toMatch(/^Thin Sand 425 428 3 0\.\d 1\d\d [\d.]+ 120 /);
  expect(await text('#section-3 .strip .label')).toBe(`Upper Shale Thin Sand Marl ${MARKUP}`);
  const labelled = await page.$$eval('#section-3 .strip .label', (all) => all.map(({ style }) => style.top));
  expect(labelled.map((top) => 400 + Number.parseFloat(top) / 2)).toEqual(
    [412.5, 426.5, 429, 440].map((middle) => expect.closeTo(middle, 0)),
  );
  expect(await text('#section-3 .events .label')).toContain('Drilling break');
  expect(await page.locator('img').count()).toBe(0);

  await page.setViewportSize(SCREENS.phone);
  await expect.poll(() => page.locator('#section-2 .scroller').getAttribute('data-cut')).toBe('');
  expect(await illegible(page)).toEqual([]);
  await page.emulateMedia({ media: 'print' });
  await page.setViewportSize(PAPER);
  expect(await illegible(page)).toEqual([]);
  expect(await emptiestPage(page)).toBeLessThan(0.2);

  await page.goto(shift.url);
  expect(await text('h1')).toBe('Pad 1H: drilling report, run 1 only, from 2026-01-01 01:30 to 2026-01-01 02:30');
  expect(shift.totals.clock_h).toBeCloseTo(1);
  expect(await text('table:has-text("Slips to slips") tbody tr:first-child')).toMatch(
    /^2026-01-01 02:0[12] 1,404 [\d.]+ 8.0 [\d.]+ 10.\d$/,
  );
  expect(await illegible(page)).toEqual([]);
  expect(await emptiestPage(page)).toBeLessThan(0.2);

  await page.goto(ofTrip.url);
  expect(await text('h1')).toBe('Pad 1H: rig report');
  expect(await text('#section-2')).toMatch(
    new RegExp(
      `from ${new Date(tripAt + 20_000).toISOString().slice(0, 16).replace('T', ' ')}.* set in the slips 1\\d times`,
    ),
  );
  expect(await text('.track-title b')).toContain('Rig state Bit depth Hook');
});

test("a running gateway's store gives the same report as its exported log, alerts and all, run by run", async (context) => {
  const first = [...simulateWell({ seed: 1, metres: 45, startDepth: 1000, stepS: 10, trips: false })];
  const second = [...simulateWell({ seed: 2, metres: 20, startDepth: 600, stepS: 10, trips: false })];
  const shift = first.at(-1).time + 10_000 - second[0].time;
  const all = [
    ...first.slice(0, 50),
    ...first.slice(110).map((one, at) => (at === 20 ? { ...one, torque: 9999 } : one)),
    ...second.map((one) => ({ ...one, time: one.time + shift })),
  ];
  const channels = [
    'hole_depth',
    'bit_depth',
    'block_position',
    'hookload',
    'wob',
    'rpm',
    'torque',
    'flow_in',
    'bit_size',
  ];
  const samples = all.map((one) => Object.fromEntries(['time', ...channels].map((name) => [name, one[name]])));

  const broker = await startMosquitto(context);
  const [rig, config] = [await watchRig(broker.url), writeConfig(broker.url, { constants: { well: 'log' } })];
  await startGateway(config);
  await rig.sourcesConnected();
  await rig.feed(samples);
  await expect.poll(() => inStore(config, (store) => store.lastSampleId())).toBe(samples.length);
  const [log, ofLog, ofStore] = ['log.csv', 'log.html', 'store.html'].map((name) => join(config.folder, name));
  await rigcastJson(['export', '-c', config.path, '-o', log]);
  const { runs } = await rigcastJson(['report', log, '-o', ofLog]);
  await rig.reached(runs[1].bottom_m);

  expect((await rigcastJson(['report', '-c', config.path, '-o', ofStore])).runs).toEqual(runs);
  const { page, text } = await openPage(context, pathToFileURL(ofLog).href);
  // Only the log's report has notes on how its file was read.
  const logged = await text('section > :not(.note)');
  await page.goto(pathToFileURL(ofStore).href);
  expect(await text('table:has(th:text-is("Alert")) td:last-child')).toContain('Torque reads 9,999 kN.m');
  expect(await text('section > :not(.note)')).toBe(logged);

  const from = new Date(samples[150].time).toISOString();
  const late = await rigcastJson(['report', '-c', config.path, '--from', from, '-o', ofStore]);
  expect(late.totals.clock_h).toBeCloseTo((all.at(-1).time - samples[150].time) / 3_600_000);
  expect(runs[0]).toMatchObject({ time_gaps: [{ seconds: 610 }], connections: [{}] });
  const seenH = runs.flatMap(({ state_h }) => Object.values(state_h)).reduce((sum, hours) => sum + hours);
  expect(seenH).toBeCloseTo((all.at(-1).time - all[0].time - 610_000) / 3_600_000);
});
