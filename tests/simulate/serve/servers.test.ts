import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { NUMERIC_CHANNELS, type Sample } from '../../../src/drilling/channels.js';
import { serveModbus } from '../../../src/simulate/serve/modbus.js';
import { serveMqtt } from '../../../src/simulate/serve/mqtt.js';
import { paced } from '../../../src/simulate/serve/pace.js';
import type { Served } from '../../../src/simulate/serve/served.js';
import { serveWits0 } from '../../../src/simulate/serve/wits0.js';
import { stopAtEnd, watchSource } from '../../support/fieldbus.js';
import { needProgram } from '../../support/machine.js';
import { freePort, startMosquitto } from '../../support/mosquitto.js';

const START = Date.UTC(2026, 0, 1);
const MAX = { speed: Number.POSITIVE_INFINITY };
const PATIENT = { timeout_ms: 30_000 };

const sampleAt = (i: number): Sample => ({
  time: START + 250 * i,
  ...Object.fromEntries(NUMERIC_CHANNELS.map((channel, c) => [channel, i + c + Math.PI])),
});
/** Gamma drops out of every third sample. */
const SAMPLES = Array.from({ length: 300 }, (_, i) => sampleAt(i)).map(({ gamma, ...rest }, i) =>
  i % 3 === 2 ? rest : { gamma, ...rest },
);
const UPDATES = SAMPLES.map((sample) => ({ gamma: null, ...sample }));

function* endless(made = { count: 0 }) {
  for (;;) yield sampleAt(made.count++);
}

async function closedAtEnd<S>(starting: Promise<Served<S>>) {
  const served = await starting;
  onTestFinished(() => served.close());
  return { ...served, port: Number(served.address.split(':').at(-1)) };
}

test.each([
  ['one request a poll', {}],
  ['many requests a poll', { max_registers: 24 }],
])('Modbus at full speed waits for its reader, then gives every sample exactly (%s)', async (_, more) => {
  const served = await closedAtEnd(serveModbus(SAMPLES, MAX));
  expect(served.address).toMatch(/^127\.0\.0\.1:/);
  const watch = await watchSource({ ...served.source, ...PATIENT, ...more });
  expect(await served.finished).toBe(SAMPLES.length);
  expect(watch.updates).toEqual(UPDATES);
  expect(watch.faults).toEqual([]);
});

test('Modbus at a set speed does not wait for a slow poller, yet each poll is of one sample', async () => {
  const served = await closedAtEnd(serveModbus(endless(), { speed: 250 }));
  const watch = await watchSource({ ...served.source, ...PATIENT, max_registers: 24, pause_ms: 5 });
  await watch.untilCount(8);
  const indices = watch.updates.map(({ time }) => (Number(time) - START) / 250);
  expect(watch.updates).toEqual(indices.map(sampleAt));
  expect(indices[0]).toBe(0);
  expect(indices[7]).toBeGreaterThan(7);
});

test('mbpoll reads the holding registers, and can write nothing', async (context) => {
  const served = await closedAtEnd(serveModbus([{ time: START, hole_depth: 304.8, rop: 30.48, wob: 88.96443 }], MAX));
  const mbpoll = (flags: string, ...values: string[]) =>
    promisify(execFile)(needProgram(context, 'mbpoll'), [
      ...`-1 -0 -B -o 10 -p ${served.port} ${flags}`.split(' '),
      '127.0.0.1',
      ...values,
    ]);
  expect((await mbpoll('-t 4:float -r 2 -c 4')).stdout).toMatch(
    /\[2\]:\s+1000\s+\[4\]:\s+nan\s+\[6\]:\s+100\s+\[8\]:\s+20\s/,
  );
  expect((await mbpoll('-t 4:int -r 0')).stdout).toContain(String(START / 1000));
  await expect(mbpoll('-t 4 -r 8', '5')).rejects.toThrow(/Illegal function/);
  await expect(mbpoll('-t 3 -r 500')).rejects.toThrow(/Illegal data address/);
});

test('a client that does not speak Modbus is dropped, and takes no sample', async () => {
  const served = await closedAtEnd(serveModbus(SAMPLES, MAX));
  const socket = connect(served.port, '127.0.0.1').resume();
  socket.write('GET / HTTP/1.1\r\n\r\n');
  await once(socket, 'close');
  const watch = await watchSource({ ...served.source, ...PATIENT });
  await watch.untilCount(1);
  expect(watch.updates[0]).toEqual(UPDATES[0]);
});

test('WITS0 gives every channel of every sample', async () => {
  const served = await closedAtEnd(serveWits0(SAMPLES, MAX));
  const watch = await watchSource(served.source);
  expect(await served.finished).toBe(SAMPLES.length);
  const near = (update: object) =>
    Object.entries(update).map(([key, value]) => [key, value && expect.closeTo(value, 9)]);
  expect(watch.updates).toEqual(UPDATES.map((update) => Object.fromEntries(near(update))));
});

test('WITS0 makes no more samples while its reader is behind', async () => {
  const made = { count: 0 };
  const served = await closedAtEnd(serveWits0(endless(made), MAX));
  const socket = connect(served.port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  const counts: number[] = [];
  await expect.poll(() => counts.push(made.count) > 4 && made.count > 1 && counts.at(-4) === made.count).toBe(true);
  socket.resume();
  await expect.poll(() => made.count).toBeGreaterThan(counts[counts.length - 1]);
});

test('MQTT gives mosquitto_sub every sample at full precision, and null for a channel that drops out', async (context) => {
  const broker = await startMosquitto(context);
  const flags = `-h 127.0.0.1 -p ${broker.port} -t sensors/a -q 1 -c -i reader`.split(' ');
  const program = needProgram(context, 'mosquitto_sub');
  await promisify(execFile)(program, [...flags, '-E']);
  const served = await closedAtEnd(
    serveMqtt(SAMPLES, { ...MAX, url: broker.url.replace('//', '//me:secret@'), topic: 'sensors/a' }),
  );
  expect(served.source).toEqual({ type: 'mqtt', url: broker.url, topic: 'sensors/a' });
  expect(await served.finished).toBe(SAMPLES.length);
  const reader = spawn(program, [...flags, '-C', String(SAMPLES.length)]);
  stopAtEnd(reader);
  const lines = (await reader.stdout.toArray()).join('').trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual(UPDATES);
});

test('MQTT makes no more samples while the broker is away, and then carries on', async (context) => {
  const broker = await startMosquitto(context);
  const made = { count: 0 };
  await closedAtEnd(serveMqtt(endless(made), { ...MAX, url: broker.url, topic: 'sensors/a' }));
  await broker.stop();
  const atStop = made.count;
  const counts: number[] = [];
  await expect.poll(() => counts.push(made.count) > 4 && counts.at(-4) === made.count).toBe(true);
  expect(made.count - atStop).toBeLessThanOrEqual(200);
  await broker.start();
  await expect.poll(() => made.count).toBeGreaterThan(atStop + 300);
});

test('MQTT says so when there is no broker', async () => {
  const url = `mqtt://127.0.0.1:${await freePort()}`;
  await expect(serveMqtt(SAMPLES, { url, topic: 'a' })).rejects.toThrow(/cannot connect to the broker.*ECONNREFUSED/);
});

test('pacing takes at least the rig time over the speed', async () => {
  const began = performance.now();
  for await (const _ of paced(SAMPLES.slice(0, 41), 100, new AbortController().signal));
  expect(performance.now() - began).toBeGreaterThan(95);
});
