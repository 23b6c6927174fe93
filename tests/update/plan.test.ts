import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planBytes } from '../../src/plan/results.js';
import { planFrom, rowsFrom } from '../plan/wells.js';
import { openPage } from '../support/browser.js';
import { rigcastJson } from '../support/cli.js';
import { drillingSamples } from '../support/gateway.js';
import { scratchFolder } from '../support/machine.js';
import { freePort } from '../support/mosquitto.js';
import { updateScene } from './support.js';

async function planFile(well: string, rop: number) {
  const offset = rowsFrom(0, 1400, () => ({ rop, readings: { wob: 110, rpm: 140 } }));
  const { plan } = await planFrom([offset], {
    well,
    fromM: 0,
    connectionMinutes: 0,
    tops: [{ name: 'Hugin', depth_m: 1100 }],
  });
  const path = join(scratchFolder(), 'well.plan');
  writeFileSync(path, planBytes(plan));
  return path;
}

test("a released plan replaces the config's, shows on the page, survives a kill and ends with its well", async (context) => {
  const scene = await updateScene(context, { plan: await planFile('W-1', 60), http: { listen: await freePort() } });
  const { rig } = scene;
  const gateway = await scene.start();
  await scene.drill(20);
  expect(rig.forecast.at(-1)).toMatchObject({ well: 'W-1', plan: { ahead_h: expect.closeTo(0, 1) } });

  const sent = await rigcastJson(['release', await planFile('Slower', 10), ...scene.flags, '--wait']);
  expect(sent.rigs).toMatchObject([{ state: 'active', model: sent.model }]);
  expect(sent.model).toMatch(/^Slower-/);
  const { page, shows } = await openPage(context, await gateway.httpUrl());
  await shows('#plan').toContain('Plan Slower, to 1,400 m');
  await scene.drill(10);
  await shows('#plan').toMatch(/2 h \d\d min ahead .*Next top: Hugin at 1,100 m, in 70 m .*WOB, kN [\d.–]+ 110 /);

  await gateway.stop('SIGKILL');
  await scene.start();
  await scene.drill(10);
  const { plan, well, run } = rig.forecast.at(-1);
  expect({ ...plan, well, run }).toMatchObject({
    id: sent.model,
    ahead_h: expect.closeTo(40 / 10 - 40 / 60, 0),
    well: 'W-1',
    run: 1,
  });

  const later = 5 * 86_400_000;
  await rig.feed(
    drillingSamples(20).map((one) => ({
      ...one,
      time: one.time + later,
      hole_depth: one.hole_depth - 900,
      bit_depth: one.bit_depth - 900,
    })),
  );
  await rig.reached(120);
  expect(rig.forecast.at(-1)).not.toHaveProperty('plan');
  expect(rig.forecast.at(-1)).toMatchObject({ well: 'rig-7-2026-01-06', eta: { target: null } });
  await expect.poll(() => rig.status.at(-1).plan?.state).toBe('ended');
  await expect.poll(() => page.locator('#plan').isHidden()).toBe(true);
});
