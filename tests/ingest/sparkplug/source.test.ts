import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import { newClient } from 'sparkplug-client';
import { expect, onTestFinished, test } from 'vitest';
import { rigcast } from '../../support/cli.js';
import { startServer, watchSource } from '../../support/fieldbus.js';
import { scratchFolder } from '../../support/machine.js';
import { startMosquitto } from '../../support/mosquitto.js';
import { checkLive, expectRowsOfPredict, runGatewayOn, WELL, wellToServe } from '../../support/replay.js';

const CHANNELS = { hole_depth: { metric: 'Depth', unit: 'm' }, wob: { metric: 'Drawworks/WOB', unit: 'kdaN' } };
const SOURCE = { type: 'sparkplug', group: 'rigs', node: 'rig-7', channels: CHANNELS };
const NONE = { hole_depth: null, wob: null };
const timed = (values: object) => ({ time: expect.any(Number), ...values });
const double = (alias: number, value: number, more = {}) => ({ alias, type: 'Double', value, ...more });

/** Tahu's edge node, which gives these metrics in each birth: its own, or else those of a device. */
async function startEdge(url: string, metrics: () => object[], { device = '', now = Date.now } = {}) {
  const edge = newClient({
    serverUrl: url,
    username: 'u',
    password: 'p',
    clientId: 'edge',
    groupId: 'rigs',
    edgeNode: 'rig-7',
    mqttOptions: { reconnectPeriod: 100 },
  });
  const commands = [];
  const birth = () => {
    edge.publishNodeBirth({ timestamp: now(), metrics: device ? [] : metrics() });
    if (device) edge.publishDeviceBirth(device, { timestamp: now(), metrics: metrics() });
  };
  edge.on('birth', birth).on('ncmd', ({ metrics }) => commands.push(...metrics) && birth());
  edge.client.removeAllListeners('error').on('error', () => {});
  onTestFinished(() => void edge.client.end(true));
  await once(edge, 'birth');
  const send = (metrics: object[], options?: object) =>
    device
      ? edge.publishDeviceData(device, { timestamp: now(), metrics }, options)
      : edge.publishNodeData({ timestamp: now(), metrics }, options);
  return { edge, birth, send, commands };
}

const atRest = () => [
  double(1, 1000, { name: 'Depth', properties: { engUnit: { type: 'String', value: 'm' } } }),
  double(2, 20, { name: 'Drawworks/WOB' }),
];

async function watch(source: object) {
  const seen = await watchSource({ ...SOURCE, stale_s: 0.6, ...source });
  await expect.poll(() => seen.source.health().connected).toBe(true);
  return seen;
}

test(`${WELL} from sparkplug-client through Mosquitto gives the rows of predict`, async (context) => {
  const well = await wellToServe(context);
  const { url } = await startMosquitto(context);
  let [sample] = well.samples;
  const metrics = () =>
    well.tags.map(({ channel, unit }, alias) => ({
      name: channel,
      alias,
      type: unit ? 'Double' : 'String',
      value: sample[channel] ?? null,
    }));
  const { edge, send } = await startEdge(url, metrics, { device: 'plc', now: () => sample.time });
  const asked = once(edge, 'ncmd');
  const channels = Object.fromEntries(well.tags.map(({ channel, unit }) => [channel, { metric: channel, unit }]));
  const started = runGatewayOn([{ ...SOURCE, url, device: 'plc', rebirth: true, channels }]);
  await asked;
  for (const next of well.samples.slice(1)) {
    await setImmediate();
    const before = sample;
    sample = next;
    send(metrics().flatMap(({ name, ...metric }) => (before[name] === next[name] ? [] : metric)));
  }
  await expectRowsOfPredict(await started, well);
});

test('steady values hold until a death, and come back after a restart or a silence of the broker', async (context) => {
  const broker = await startMosquitto(context);
  let silent = false;
  const relay = await startServer((near) => {
    const far = connect(broker.port, '127.0.0.1').on('error', () => {});
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from.on('data', (bytes) => silent || to.write(bytes)).on('close', () => to.destroy());
  });
  const { edge, commands } = await startEdge(broker.url, atRest);
  const seen = await watch({ url: `mqtt://127.0.0.1:${relay.port}`, protocol: '5', rebirth: true, silence_s: 1 });
  const working = async () => {
    await seen.untilLatest(timed({ hole_depth: 1000, wob: 200 }));
    await expect.poll(() => seen.source.health()).toMatchObject({ connected: true, error: null });
  };
  await seen.untilCount(3);
  expect(seen.updates.slice(0, 3)).toEqual(Array(3).fill(timed({ hole_depth: 1000, wob: 200 })));
  expect(commands).toMatchObject([{ name: 'Node Control/Rebirth', type: 'Boolean', value: true }]);

  edge.client.options.reconnectPeriod = 1000;
  edge.client.stream.destroy();
  await seen.untilFault(/the node has gone offline/);
  expect(seen.updates).toContainEqual(NONE);
  await working();

  await broker.stop();
  await seen.untilLatest(NONE);
  await broker.start();
  await working();

  silent = true;
  const before = seen.updates.length;
  await seen.untilFault(/no answer for 1 s/);
  await seen.untilLatest(NONE);
  expect(seen.updates.length - before).toBeLessThanOrEqual(2);
  relay.sockets.at(-1).destroy();
  silent = false;
  await working();
});

test('history, bad quality, a late will and a lost message are never taken for the present', async (context) => {
  const { url } = await startMosquitto(context);
  const spy = await connectAsync(url);
  onTestFinished(() => spy.endAsync(true));
  const topics = new Set();
  await spy.on('message', (topic) => topics.add(topic.split('/')[2])).subscribeAsync('#');
  const { edge, send, birth } = await startEdge(url, atRest);
  const seen = await watch({ url });
  send([double(1, 5)]);
  await seen.untilFault(/no birth has come from the node.*set `rebirth: true`/);
  expect(seen.updates).toEqual([]);

  birth();
  send([double(1, 900, { isHistorical: true, timestamp: Date.now() - 60_000 })]);
  await spy.publishAsync(
    'spBv1.0/rigs/NDEATH/rig-7',
    Buffer.from(edge.encodePayload({ metrics: [{ name: 'bdSeq', type: 'Int64', value: 255 }] })),
  );
  await seen.untilFault(/stored while it was offline/);
  await seen.untilCount(2);
  send([double(2, 21, { properties: { Quality: { type: 'Int32', value: 500 } } })]);
  await seen.untilLatest(timed({ hole_depth: 1000, wob: null }));
  await seen.untilFault(/wob \(Drawworks\/WOB\) is unavailable: it has the quality 500/);
  send([double(2, 22)], { compress: true, algorithm: 'GZIP' });
  await seen.untilLatest(timed({ hole_depth: 1000, wob: 220 }));
  expect(seen.updates.every(({ hole_depth }) => hole_depth === 1000)).toBe(true);

  edge.seq++;
  send([double(1, 1001)]);
  await seen.untilLatest(timed({ hole_depth: 1001, wob: null }));
  await seen.untilFault(/a message from the node was lost/);
  birth();
  await spy.publishAsync('spBv1.0/rigs/NDATA/rig-7', '{"wob": 5}');
  await expect.poll(() => seen.source.health().rejected).toBe(4);
  expect([...topics].sort()).toEqual(['NBIRTH', 'NDATA', 'NDEATH']);
});

test("a device's death takes only its own values", async (context) => {
  const { url } = await startMosquitto(context);
  const seen = await watch({
    url,
    channels: { ...CHANNELS, wob: { ...CHANNELS.wob, device: 'dw' }, rpm: { metric: 'RMP', unit: 'rpm' } },
  });
  const { edge } = await startEdge(url, atRest);
  edge.publishDeviceBirth('dw', { timestamp: Date.now(), metrics: [double(3, 30, { name: 'Drawworks/WOB' })] });
  await seen.untilLatest(timed({ hole_depth: 1000, wob: 300, rpm: null }));
  await seen.untilFault(/rpm \(RMP\) is unavailable: it is not in the birth/);
  edge.publishDeviceDeath('dw', { timestamp: Date.now() });
  await seen.untilLatest(timed({ hole_depth: 1000, wob: null, rpm: null }));
  await seen.untilFault(/the device dw has gone offline/);
});

test('browse asks for births only when told to, and prints a config that check --live can use', async (context) => {
  const { url } = await startMosquitto(context);
  const { commands } = await startEdge(url, atRest, { device: 'plc' });
  const browse = ['browse', url, '--seconds', '1', '--group', 'rigs', '--node', 'rig-7'];
  expect((await rigcast(browse)).stdout).toContain('Pass --rebirth');
  expect(commands).toEqual([]);
  const { stdout } = await rigcast([...browse, '--rebirth']);
  expect(stdout).toMatch(/^# rigs +rig-7 +plc +Depth +1000 +m +hole_depth$/m);
  const config = { path: join(scratchFolder(), 'rig.yaml') };
  writeFileSync(config.path, stdout.replace('unit: UNIT', 'unit: kdaN'));
  expect(await checkLive(config)).toEqual({ hole_depth: 1000, wob: 200 });
});
