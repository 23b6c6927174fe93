import { spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test } from 'vitest';
import { CHANNEL_UNITS, NUMERIC_CHANNELS } from '../../../src/drilling/channels.js';
import { BYTE_ORDERS } from '../../../src/ingest/modbus/registers.js';
import { startPty, stopAtEnd, watchSource } from '../../support/fieldbus.js';
import { lacking, scratchFolder } from '../../support/machine.js';
import { freePort } from '../../support/mosquitto.js';

/** Debian's own, which is the one that sees python3-pymodbus. */
const PYTHON = '/usr/bin/python3';
const SERVER = fileURLToPath(new URL('pymodbus-server.py', import.meta.url));
const NUMBERS = {
  int16: -1234,
  uint16: 54_321,
  int32: -123_456_789,
  uint32: 3_123_456_789,
  int64: -1_234_567_890_123_456,
  uint64: 8_234_567_890_123_456,
  float16: -12.375,
  float32: Math.fround(1234.567),
  float64: -Math.PI,
};
const VALUES = Object.entries(NUMBERS).flatMap(([type, number]) =>
  BYTE_ORDERS.map((order) => [type, number, order] as const),
);
const CHANNELS_AT_ONCE = 18;

test.for(['tcp', 'rtu+tcp', 'serial'])(
  'reads every type in every byte order from pymodbus over %s',
  async (scheme, context) => {
    if (spawnSync(PYTHON, ['-c', 'import pymodbus']).status !== 0) lacking(context, 'python3-pymodbus');
    const place = scheme === 'serial' ? join(scratchFolder(), 'device') : String(await freePort());
    const ours =
      scheme === 'serial' ? (await startPty(context, `pty,raw,echo=0,link=${place}`)).path : `127.0.0.1:${place}`;
    stopAtEnd(spawn(PYTHON, [SERVER, scheme, place, JSON.stringify(VALUES)], { stdio: 'ignore' }));

    for (let first = 0; first < VALUES.length; first += CHANNELS_AT_ONCE) {
      const channels: Record<string, object> = {
        nozzle_area: { address: 4 * VALUES.length, type: 'int16', unit: 'mm2' },
      };
      const expected: Record<string, number | null> = { nozzle_area: null };
      for (const [i, [type, number, order]] of VALUES.slice(first, first + CHANNELS_AT_ONCE).entries()) {
        const channel = NUMERIC_CHANNELS[i];
        const device = i % 3 === 0 ? { unit_id: 2, table: 'input' } : {};
        channels[channel] = { address: 4 * (first + i), type, order, unit: CHANNEL_UNITS[channel], ...device };
        expected[channel] = number;
      }
      const watch = await watchSource({
        type: 'modbus',
        url: `${scheme}://${ours}`,
        poll_ms: 50,
        timeout_ms: 400,
        channels,
      });
      await watch.untilLatest(expected);
      await watch.untilFault(/address 144 is not served; nozzle_area is unavailable/);
      await watch.source.stop();
    }
  },
);
