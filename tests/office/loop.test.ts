import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { simulateWell } from '../../src/simulate/rig/simulated-rig.js';
import { rigcast, rigcastJson } from '../support/cli.js';
import { startGateway, watchRig, writeConfig } from '../support/gateway.js';
import { scratchFolder } from '../support/machine.js';
import { startMosquitto } from '../support/mosquitto.js';
import { startOffice } from '../support/office.js';
import { biasedModel } from '../update/support.js';

const METRES = 260;
/** Notes every module that a program loads, as it exits. */
const SPY = `const { Session } = require('node:inspector');
  const session = new Session();
  process.on('exit', () => {
    const urls = [];
    session.connect();
    session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url)).post('Debugger.enable');
    require('node:fs').writeFileSync(__filename + '.loaded', urls.join('\\n'));
  });`;

test('two rigs drill, the office collects, a model and a plan are made from it and released, and the rigs take them', async (context) => {
  const broker = await startMosquitto(context);
  const cwd = scratchFolder();
  const run = (...args: string[]) => rigcastJson(args, { cwd });
  const old = await biasedModel('old', { bias: 0.4 });
  writeFileSync(join(cwd, 'old.rigcast'), old.bytes);
  writeFileSync(join(cwd, 'spy.cjs'), SPY);
  await run('keygen', '-o', 'office');
  const rigs = await Promise.all(
    ['rig-1', 'rig-2'].map(async (rig, at) => {
      const settings = {
        rig,
        model: join(cwd, 'old.rigcast'),
        sources: [{ type: 'mqtt', url: broker.url, topic: `sensors/${rig}` }],
        publish: { url: broker.url, live_interval_s: 0.1, backlog_per_s: 2000 },
        forecast: { adapt: false },
        updates: { trusted_keys: [join(cwd, 'office.pub')] },
      };
      const watch = await watchRig(broker.url, rig);
      const gateway = await startGateway(writeConfig(broker.url, settings), {
        NODE_OPTIONS: `--require ${cwd}/spy.cjs`,
      });
      await watch.sourcesConnected();
      const drill = async (well: number, metres: number) => {
        const options = {
          fieldSeed: 1,
          seed: 10 * at + well,
          startTime: Date.UTC(2026, well, 1 + at),
          stepS: 15,
          trips: false,
        };
        const samples = Array.from(simulateWell({ ...options, metres }), (sample) => ({
          ...sample,
          well: `Pad ${at + 1}/${well}`,
        }));
        await watch.feed(
          Array.from({ length: Math.ceil(samples.length / 100) }, (_, i) => samples.slice(100 * i, 100 * (i + 1))),
        );
        await watch.reached(1000 + metres);
      };
      return { gateway, drill };
    }),
  );
  // The office is set up only after the first rig has drilled.
  await rigs[0].drill(1, METRES);
  const office = await startOffice(broker.url, {}, cwd);
  await rigs[1].drill(1, METRES);
  await office.has('depth_rows').toBe(2 * METRES);
  await office.has('forecasts').toBe(2 * METRES);

  const { files } = await run('export', '-c', 'office.yaml', '--by', 'depth', '-o', 'wells');
  expect(files).toMatchObject([1, 2].map((at) => ({ file: `wells/Pad_${at}_1.csv`, rig: `rig-${at}`, rows: METRES })));
  // With the old model's file gone, it is judged by what the rig published with it.
  renameSync(join(cwd, 'old.rigcast'), join(cwd, 'old.gone'));
  const { id, comparison } = await run('train', '-c', 'office.yaml', '-o', 'new.rigcast', '--model', 'lightgbm');
  expect(comparison).toMatchObject({
    against: old.id,
    rigs: ['rig-1', 'rig-2'],
    worth_releasing: true,
    wells: [{ well: 'Pad 2/1' }],
  });
  const { models } = await run('evaluate', 'office.yaml', '--rig', 'rig-2', '-m', 'new.rigcast');
  expect(models).toMatchObject([{ model: id, wells: [{ well: 'Pad 2/1' }], seen: [{ well: 'Pad 2/1' }] }]);

  const sending = ['--key', 'office.key', '--broker', broker.url, '--rig', 'rig-1', 'rig-2', '--wait'];
  const depths = ['--from-depth', '1000 m', '--to-depth', '1250 m'];
  const plan = await run(
    'plan',
    '-c',
    'office.yaml',
    '--offset',
    'Pad 1/1',
    '--offset',
    'pad 2/1',
    ...depths,
    '-o',
    'next.plan',
  );
  const drilledH = (await office.db.all('SELECT on_bottom_h FROM wells')).map(
    ({ on_bottom_h }) => (on_bottom_h * 250) / METRES,
  );
  expect(plan.on_bottom_h.expected).toBeGreaterThan(0.9 * Math.min(...drilledH));
  expect(plan.on_bottom_h.expected).toBeLessThan(1.1 * Math.max(...drilledH));
  const report = (...args: string[]) => run('report', '-c', 'office.yaml', '-o', 'report.html', ...args);
  expect(await report()).toMatchObject({ wells: [{ well: 'Pad 1/1' }, { well: 'Pad 2/1' }] });
  expect(
    await report('--rig', 'rig-2', '--well', 'pad 2/1', '--plan', 'next.plan', '--from', '2026-02-01'),
  ).toMatchObject({
    runs: [{ well: 'Pad 2/1', footage_m: METRES }],
    plan: [{ well: 'Pad 2/1', compared_m: 250 }],
  });
  await run('release', 'new.rigcast', '--now', ...sending);
  await run('release', 'next.plan', ...sending);
  await Promise.all(rigs.map(({ drill }) => drill(2, 40)));
  await expect
    .poll(async () => (await office.get('/api/fleet')).rigs.toSorted((a, b) => a.rig.localeCompare(b.rig)))
    .toMatchObject(
      [1, 2].map((at) => ({
        well: `Pad ${at}/2`,
        model: id,
        plan: { ahead_h: expect.any(Number) },
        target: { depth_m: 1250 },
        missing: 0,
      })),
    );
  const again = await rigcast(
    ['train', 'office.yaml', '--to', '2026-03-01', '-o', 'new.rigcast', '--model', 'lightgbm'],
    { cwd },
  );
  expect(again.stdout).toContain(
    `It cannot be compared with ${id}, which rig-1, rig-2 run now: none of these wells is known to be new`,
  );

  await rigs[0].gateway.stop();
  const loaded = readFileSync(join(cwd, 'spy.cjs.loaded'), 'utf8');
  expect(loaded).toContain('/dist/gateway/gateway.js');
  expect(loaded).not.toMatch(/\/dist\/(office|collect|database|overview)\/|node_modules\/(pg|hyparquet)/);
});
