import { join } from 'node:path';
import Papa from 'papaparse';
import { expect, type TestContext } from 'vitest';
import type { Sample } from '../../src/drilling/channels.js';
import { openLog } from '../../src/ingest/files/log.js';
import { logFeed, withWellName } from '../../src/simulate/serve/feed.js';
import { tagsOf } from '../../src/simulate/serve/served.js';
import { rigcast, rigcastJson } from './cli.js';
import { inStore, startGateway, writeConfig } from './gateway.js';
import { HAS_REAL_DATA, needRealData, scratchFolder } from './machine.js';

/** The well that each source must carry whole. Simulated drilling stands in where the real logs are absent. */
export const WELL = HAS_REAL_DATA ? 'drilling_4s_b' : 'simulated drilling';

/** A well's file, its samples and its channels with their units. */
export async function wellToServe(context: TestContext, well = WELL) {
  const real = well === 'drilling_4s_b';
  const path = real ? needRealData(context, 'volve/drilling_4s_b.csv') : join(scratchFolder(), 'simulated.csv');
  if (!real) await rigcast(['simulate', '--metres', '35', '--step', '8', '-o', path]);
  const feed = withWellName(logFeed(await openLog(path)));
  const samples: Sample[] = [];
  for await (const sample of feed.samples) samples.push(sample);
  return { path, samples, tags: tagsOf(feed.channels), leastRows: real ? 276 : 34 };
}

/** Starts `rigcast run` on these sources alone. */
export async function runGatewayOn(sources: object[], settings: object = {}, folder = scratchFolder()) {
  const config = writeConfig('', { sources, publish: undefined, ...settings }, folder);
  return { config, ...(await startGateway(config)) };
}

/** Waits for the gateway to store a well's last sample. Then `export` must give what `predict` does for the file. */
export async function expectRowsOfPredict(gateway, { path, samples, leastRows }) {
  const lastTime = () =>
    inStore(gateway.config, (store) => [...store.samples(store.lastSampleId() - 1)].at(-1)?.sample.time);
  const predicted = rigcast(['predict', path, '-o', '-']);
  await expect.poll(lastTime, { interval: 200 }).toBeGreaterThanOrEqual(samples.at(-1).time);
  expect((await gateway.stop()).stdout).toBe('');
  const exported = await rigcast(['export', '-c', gateway.config.path, '--forecasts', '-o', '-']);
  const rowsIn = (csv: string) => Papa.parse<object>(csv.trim(), { header: true }).data;
  const [wanted, given] = [rowsIn((await predicted).stdout), rowsIn(exported.stdout)];
  expect(wanted.length).toBeGreaterThanOrEqual(leastRows);
  for (const [at, row] of wanted.entries()) expect(given[at]).toMatchObject(row);
  expect(given.length).toBe(wanted.length);
}

/** What `check --live` reads of the first source of a config, by channel. On a busy machine it listens again, for longer. */
export async function checkLive(config: { path: string }) {
  const listen = (seconds: string) => rigcastJson(['check', '-c', config.path, '--live', '--seconds', seconds]);
  const { sources } = await listen('2.5').catch(() => listen('15'));
  return Object.fromEntries(sources[0].channels.map(({ channel, value }) => [channel, value]));
}
