import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { modbusSourceSchema } from '../../../src/ingest/modbus/config.js';
import { planBlocks } from '../../../src/ingest/modbus/plan.js';

const faultsOf = (yaml: string) =>
  modbusSourceSchema
    .safeParse({
      type: 'modbus',
      url: 'tcp://plc',
      channels: { rpm: { address: 0, type: 'int16', unit: 'rpm' } },
      ...parse(yaml),
    })
    .error?.issues.map(({ path, message }) => `${path.join('.')} ${message}`)
    .join('\n');

test.each([
  'url: tcp://127.0.0.1:5020',
  'url: "TCP://[::1]/"',
  'url: rtu+tcp://moxa-1.rig:4001',
  '{ url: "serial:///dev/serial/by-id/usb-FTDI", baud: 19200, parity: even }',
  'channels: { wob: { address: 8, table: holding, type: float32, order: ABCD, unit: klbf } }',
])('accepts %s', (yaml) => {
  expect(faultsOf(yaml)).toBeUndefined();
});

test.each([
  ['url: 192.168.0.5', /^url must be like tcp:\/\/host:502/],
  ['url: tcp://plc:70000', /^url must be like/],
  ['url: listen://:502', /^url must be like/],
  ['channels: {}', /^channels must map a channel/],
  ['channels: { wob: { address: 8, type: float32 } }', /^channels.wob.unit must be given/],
  [
    'channels: { wob: { address: 8, type: float32, unit: psi } }',
    /^channels.wob.unit "psi" is not a unit of wob; use kN, klbf/,
  ],
  ['channels: { wob: { address: 8, type: float32, unit: t } }', /"t" is not a unit of wob/],
  ['channels: { wob: { address: 8, type: float, unit: kN } }', /^channels.wob.type must be one of int16/],
  ['channels: { wob: { address: 400009, type: int16, unit: kN } }', /counted from 0/],
  ['channels: { wob: { address: 65535, type: float32, unit: kN } }', /past the last register/],
  ['channels: { wob: { address: 1, type: int16, unit: kN, scale: 0 } }', /scale cannot be 0/],
  ['channels: { weight: { address: 8, type: int16, unit: kN } }', /^channels.weight is not a channel/],
  ['channels: { time: { address: 0, type: float32, unit: s } }', /time.type is too coarse/],
  ['polling: 5', /polling/],
])('refuses %s', (yaml, message) => {
  expect(faultsOf(yaml)).toMatch(message);
});

test('a plan reads every value once, inside one request of allowed size', () => {
  const span = fc.record({
    unitId: fc.nat(1),
    table: fc.constantFrom('holding' as const, 'input' as const),
    address: fc.nat(300),
    count: fc.constantFrom(1, 2, 4),
  });
  fc.assert(
    fc.property(
      fc.array(span, { maxLength: 21, size: 'max' }),
      fc.nat(125),
      fc.integer({ min: 4, max: 125 }),
      (spans, gap, most) => {
        const blocks = planBlocks(spans, gap, most);
        expect(new Set(blocks.flatMap(({ members }) => members)).size).toBe(spans.length);
        for (const { members, unitId, table, address, count } of blocks) {
          expect(count).toBeLessThanOrEqual(most);
          for (const member of members) {
            expect(member).toMatchObject({ unitId, table });
            expect(member.address >= address && member.address + member.count <= address + count).toBe(true);
          }
        }
      },
    ),
  );
});
