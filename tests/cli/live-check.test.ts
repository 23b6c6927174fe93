import { ServerTCP } from 'modbus-serial';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkLive } from '../../src/cli/live-check.js';
import { sourceSchema } from '../../src/ingest/sources/types.js';
import { openClient } from '../ingest/mqtt/support.js';
import { freePort, isListening, startMosquitto } from '../support/mosquitto.js';

/** The listening time ends when the test says so, however slow the machine is. */
const listening = vi.hoisted(() => ({ until: Promise.resolve() as Promise<unknown> }));
const SECONDS = 1234;
vi.mock('node:timers/promises', async (original) => {
  const timers = await original<typeof import('node:timers/promises')>();
  const setTimeout = (ms: number, ...rest: never[]) =>
    ms === 1_234_000 ? listening.until : timers.setTimeout(ms, ...rest);
  return { ...timers, setTimeout };
});

async function check(sources: object[], json: boolean) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => void vi.restoreAllMocks());
  const context = { rig: 'rig-7', configDir: '.' };
  const error = await checkLive(sourceSchema.array().parse(sources), context, { seconds: SECONDS, json }).catch(String);
  return { error, printed: log.mock.calls[0][0] as string };
}

test('a Modbus value is shown raw, converted, and in every byte order', async () => {
  const port = await freePort();
  const { promise, resolve } = deferred();
  listening.until = promise;
  let polls = 0;
  // 20.0 as a float32, with its words swapped.
  const getMultipleHoldingRegisters = () => {
    if (++polls === 2) resolve();
    return [0x0000, 0x41a0];
  };
  const server = new ServerTCP({ getMultipleHoldingRegisters }, { host: '127.0.0.1', port });
  onTestFinished(() => void server.close(() => {}));
  await expect.poll(() => isListening(port)).toBe(true);
  const wob = { address: 8, type: 'float32', order: 'CDAB', unit: 'klbf' };
  const source = { type: 'modbus', url: `tcp://127.0.0.1:${port}`, poll_ms: 10, timeout_ms: 30_000, channels: { wob } };
  const { error, printed } = await check([source], false);
  expect(error).toBeUndefined();
  expect(printed).toMatch(/wob +holding 8 +20 klbf +88\.96443 kN +[\d.]+ s +ABCD 2\.35\d+e-41 .*CDAB 20\b/);
});

test('a source that gives nothing fails the check, after all have been reported', async (context) => {
  const { url } = await startMosquitto(context);
  const { client, send } = await openClient({ url, protocol: 5 });
  // Until its subscription stands, the broker answers that nobody listens.
  let delivered = 0;
  client.on('packetreceive', (packet) => {
    if (packet.cmd === 'puback' && packet.reasonCode === 0) delivered++;
  });
  listening.until = (async () => {
    while (delivered < 20) await send('edr', { depth: 1000 });
  })();
  const edr = { type: 'mqtt', url, topic: 'edr', channels: { hole_depth: { field: 'depth', unit: 'ft' } } };
  const { error, printed } = await check([edr, { type: 'mqtt', url, topic: 'quiet', name: 'mud log' }], true);
  expect(error).toContain('no value came from "mud log" in');
  expect(JSON.parse(printed)).toMatchObject({
    ok: false,
    sources: [
      { ok: true, channels: [{ channel: 'hole_depth', raw: 1000, rawUnit: 'ft', value: 304.8, unit: 'm' }] },
      { ok: false, name: 'mud log', updates: 0 },
    ],
  });
});

function deferred() {
  let resolve = () => {};
  const promise = new Promise<void>((done) => {
    resolve = done;
  });
  return { promise, resolve };
}
