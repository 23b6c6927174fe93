import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { settingsUnder } from '../../src/advice/plan/guidance.js';
import type { WellRow } from '../../src/drilling/depth-row.js';
import { Forecaster, openPlan } from '../../src/index.js';
import { Pipeline } from '../../src/pipeline/pipeline.js';
import { drillingSamples } from '../support/gateway.js';
import { knownPlanFrom, rowsFrom } from './wells.js';

const hardBelow =
  (factor = 1) =>
  (depth: number) => ({ rop: factor * (depth > 1600 ? 8 : 40), readings: { wob: 90, rpm: 120 } });

function followed(plan, feed: (pipeline: Pipeline) => void) {
  const given = { row: [], forecast: [], event: [], state: [] };
  const pipeline = new Pipeline({ rig: 'rig-7', forecast: { connection_minutes: 0 } }, (record) =>
    given[record.kind]?.push(record[record.kind] ?? record.span),
  );
  pipeline.setPlan(plan);
  feed(pipeline);
  void pipeline.end();
  const at = (depth: number) => given.forecast.findLast(({ depth_m }) => depth_m === depth);
  const wells = [...new Set(Object.values(given).flatMap((records) => records.map(({ well }) => well)))];
  return { ...given, at, wells, news: given.event.map(({ type }) => type).filter((type) => type.startsWith('plan_')) };
}

const rowsOf = (rows: WellRow[]) => (pipeline: Pipeline) => {
  for (const row of rows) pipeline.takeRow(row);
};

test('a plan gives the target, tops and roadmap, and foresees slow rock that the pace cannot', async () => {
  const plan = await knownPlanFrom([rowsFrom(1000, 2000, hardBelow())], {
    toM: 2000,
    tops: [{ name: 'Lime', depth_m: 1600 }],
  });
  const { at, row } = followed(plan, rowsOf(rowsFrom(1000, 1700, hardBelow(0.8))));
  expect(at(1400).plan).toMatchObject({
    ahead_h: -2.5,
    basis: 'drilling',
    formation: null,
    next_top: { name: 'Lime', depth_m: 1600 },
    roadmap: { wob_kn: { median: 90 } },
  });
  expect(row.at(-1).readings.formation).toBe('Lime');
  const { depth_m, minutes, low_minutes, high_minutes } = at(1400).eta.target;
  const [ownH, actualH] = [600 / 32, 200 / 32 + 400 / 6.4];
  expect(depth_m).toBe(2000);
  expect(minutes / 60).toBeGreaterThan(1.5 * ownH);
  expect(low_minutes < 60 * actualH && 60 * actualH < high_minutes).toBe(true);
});

test('a plan that does not hold loses its say', async () => {
  const plan = await knownPlanFrom([rowsFrom(1000, 3000, () => ({ rop: 10 }))], { toM: 3000 });
  const { at } = followed(plan, rowsOf(rowsFrom(1000, 1600, () => ({ rop: 40 }))));
  expect(at(1001).plan.weight).toBeGreaterThan(0.6);
  expect(at(1600).plan.weight).toBeLessThan(0.07);
  expect(at(1600).eta.target.minutes / 60 / (1400 / 40)).toBeLessThan(1.1);
});

test('by the clock, a trip that was not planned puts the well behind, and so does a sidetrack', async () => {
  const plan = await knownPlanFrom([rowsFrom(1000, 1400, () => ({ rop: 20 }))], {
    connectionMinutes: 0,
    flat: [{ hours: 10, depthM: 1100 }],
  });
  const rows = rowsFrom(1000, 1300, (depth) => ({ rop: 20, stopH: { 1101: 10, 1201: 4 }[depth] }), true);
  const again = rows.slice(-100).map((row) => ({ ...row, run: 2, time: Number(row.time) + 9 * 3_600_000 }));
  expect(followed(plan, rowsOf(rows)).at(1150).plan).toMatchObject({ ahead_h: expect.closeTo(0), basis: 'clock' });
  const { at } = followed(plan, rowsOf([...rows, ...again]));
  expect(at(1300).plan).toMatchObject({ ahead_h: -13, on_bottom_ahead_h: -5 });
});

test('a plan waits for its own well, and ends with it', async () => {
  const plan = await knownPlanFrom([rowsFrom(1000, 1400, () => ({ rop: 20 }))], { onlyThisWell: true });
  const wells = ['Old', 'new-1', 'Next'].flatMap((well, at) =>
    rowsFrom(1000, 1020, () => ({ rop: 20, well, run: at + 1 })),
  );
  const { forecast, news } = followed(plan, rowsOf(wells));
  expect(news).toEqual(['plan_waiting', 'plan_started', 'plan_ended']);
  expect(new Set(forecast.filter((each) => each.plan || each.eta.target).map(({ well }) => well))).toEqual(
    new Set(['new-1']),
  );
});

test('a plan that comes between wells names the next one, and not the one that is finished', async () => {
  const plan = await knownPlanFrom([rowsFrom(0, 1400, () => ({ rop: 20 }))], { fromM: 0 });
  const samples = drillingSamples(20);
  const idle = Array.from({ length: 10 }, (_, at) => ({
    ...samples.at(-1),
    time: Number(samples.at(-1)?.time) + 5000 * (at + 1),
  }));
  const moved = samples.map((one) => ({
    ...one,
    time: one.time + 5 * 86_400_000,
    hole_depth: one.hole_depth - 900,
    bit_depth: one.bit_depth - 900,
  }));
  const { forecast, news, wells } = followed(null, (pipeline) => {
    for (const sample of samples) pipeline.take(sample);
    pipeline.setPlan(plan);
    for (const sample of [...idle, ...moved]) pipeline.take(sample);
  });
  expect(news).toEqual(['plan_started']);
  expect(forecast[19]).toMatchObject({ depth_m: 1020, well: 'rig-7-2026-01-01' });
  expect(forecast.at(-1)).toMatchObject({ depth_m: 120, well: 'New 1', plan: { id: plan.id } });
  expect(wells).toEqual(['rig-7-2026-01-01', 'New 1']);
});

test.each([
  ['before its first sample', 0, 'New 1'],
  ['in mid-well', 100, 'rig-7-2026-01-01'],
])('a well with no name stays one well when its plan comes %s', async (_, taken, name) => {
  const plan = await knownPlanFrom([rowsFrom(1000, 1400, () => ({ rop: 20 }))]);
  const { at, news, wells } = followed(null, (pipeline) => {
    for (const [count, sample] of drillingSamples(20).entries()) {
      if (count === taken) pipeline.setPlan(plan);
      pipeline.take(sample);
    }
  });
  expect({ wells, news, id: at(1020).plan.id }).toEqual({ wells: [name], news: ['plan_started'], id: plan.id });
});

test("the tighter of the rig's and the plan's limits hold", async () => {
  const plan = await knownPlanFrom([rowsFrom(1000, 1400, () => ({ rop: 20 }))], {
    limits: { min_wob: '12 tonne', max_wob: '30 klbf', max_rpm: 200, max_rop: '100 ft/h', max_torque: '25 kft.lbf' },
  });
  const rig = {
    adapt: true,
    target_depth: '900 m',
    min_wob: '20 kN',
    max_wob: '100 kN',
    max_rpm: 250,
    max_rop: '40 m/h',
    max_torque: '30 kN.m',
  };
  expect(settingsUnder(rig, plan)).toMatchObject({
    target_depth: '1400.0000 m',
    min_wob: '20 kN',
    max_wob: '100 kN',
    max_rpm: 200,
    max_rop: '100 ft/h',
    max_torque: '30 kN.m',
  });
});

test("a plan's limits of ROP, torque and pressure reach the advice, in the plan's units", async () => {
  const rows = rowsFrom(1000, 1400, () => ({
    rop: 20,
    readings: { wob: 90, rpm: 120, torque: 9, diff_pressure: 900 },
  }));
  const limits = { max_rop: '100 ft/h', max_torque: '25 kft.lbf', max_diff_pressure: '700 psi' };
  const { advice } = followed(await knownPlanFrom([rows], { limits }), rowsOf(rows.slice(0, 5))).at(1005);
  expect(advice.room.map(({ control }) => control).sort()).toEqual(['diff_pressure', 'rop', 'torque']);
  expect(advice.message).toContain(
    'ROP has 34.4 ft/h of room. Diff pressure has 569 psi of room. Torque has 18.4 kft.lbf',
  );
});

test('the library follows a stored plan of version 1', async () => {
  const plan = await openPlan(fileURLToPath(new URL('../stored/version-1.plan', import.meta.url)));
  const [row] = rowsFrom(1000, 1001, () => ({ rop: 10, well: 'A-2' }));
  const { forecast } = await new Forecaster({ plan }).push(row);
  expect(forecast).toMatchObject({
    plan: { ahead_h: -0.05, next_top: { name: 'Sand' } },
    eta: { target: { depth_m: 1200 } },
  });
});
