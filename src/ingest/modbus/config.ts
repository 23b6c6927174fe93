import { z } from 'zod';
import {
  byChannel,
  linkUrlSchema,
  nameSchema,
  sentinelsSchema,
  serialShape,
  WIRED_CHANNELS,
  wholeNumber,
} from '../sources/link-config.js';
import { unitFault } from '../sources/link-values.js';
import { BYTE_ORDERS, LAST_ADDRESS, MAX_REGISTERS, REGISTER_TYPES, type RegisterType } from './registers.js';

export const MODBUS_PORT = 502;

const TYPES = Object.keys(REGISTER_TYPES) as RegisterType[];
/** The others cannot hold the time since 1970 to the second. */
const TIME_TYPES: readonly RegisterType[] = ['uint32', 'int32', 'uint64', 'int64', 'float64'];
const HOUR_MS = 3_600_000;

const unitId = wholeNumber(0, 255);

const registerSchema = z.strictObject({
  address: wholeNumber(0, LAST_ADDRESS, ", counted from 0: a manual's 40009 or 400009 is holding address 8").describe(
    "The first register, counted from 0. A manual's 40009 is holding address 8, and its 30001 is input address 0.",
  ),
  table: z
    .enum(['holding', 'input'])
    .default('holding')
    .describe('Holding registers (function 3) or input registers (4).'),
  type: z.enum(TYPES, `must be one of ${TYPES.join(', ')}`).describe('How the value is stored.'),
  order: z
    .enum(BYTE_ORDERS)
    .default('ABCD')
    .describe('The order of its bytes. `rigcast check --live` shows what each would give.'),
  unit: z
    .string({
      error: (issue) =>
        issue.input === undefined ? "must be given, as in the device's manual: a register does not say" : undefined,
    })
    .describe('The unit of raw × scale + offset; `s` or `ms` since 1970 for `time`.'),
  scale: z
    .number()
    .refine((scale) => scale !== 0, 'cannot be 0')
    .default(1)
    .describe('What the raw number is multiplied by.'),
  offset: z.number().default(0).describe('What is then added.'),
  unit_id: unitId.optional().describe("The device on the bus that holds this channel, if not the source's own."),
  sentinels: z.array(z.number()).optional().describe('Values that mean "no value" here, in place of the source\'s.'),
});

const channelsSchema = byChannel(registerSchema).superRefine((channels, context) => {
  const refuse = (path: string[], message: string): void => context.addIssue({ code: 'custom', path, message });
  if (Object.keys(channels).every((channel) => channel === 'time')) {
    refuse([], 'must map a channel, such as wob: { address: 8, type: float32, unit: klbf }');
  }
  for (const channel of WIRED_CHANNELS) {
    const register = channels[channel];
    if (!register) continue;
    const fault = unitFault(channel, register.unit);
    if (fault) refuse([channel, 'unit'], fault);
    if (register.address + REGISTER_TYPES[register.type].size - 1 > LAST_ADDRESS) {
      refuse([channel, 'address'], `puts a ${register.type} past the last register, ${LAST_ADDRESS}`);
    }
    if (channel === 'time' && !TIME_TYPES.includes(register.type)) {
      refuse([channel, 'type'], `is too coarse for a time; use ${TIME_TYPES.join(', ')}, or leave time out`);
    }
  }
});

export const modbusSourceSchema = z.strictObject({
  type: z.literal('modbus').describe('Modbus TCP or RTU, from a PLC or an instrument.'),
  name: nameSchema,
  url: linkUrlSchema(
    ['tcp', 'rtu+tcp', 'serial'],
    'tcp://host:502, rtu+tcp://host:4001 or serial:///dev/ttyUSB0',
    MODBUS_PORT,
  ).describe(
    '`tcp://host:502` for Modbus TCP, `rtu+tcp://host:port` for RTU through a serial device server, or ' +
      '`serial:///dev/ttyUSB0` for RTU.',
  ),
  unit_id: unitId.default(1).describe("The device's unit id (slave address)."),
  poll_ms: wholeNumber(0, HOUR_MS)
    .default(1000)
    .describe('The time from one poll to the next. 0 polls without rest, for replays.'),
  timeout_ms: wholeNumber(10, 30_000).default(1000).describe('How long to wait for each reply.'),
  pause_ms: wholeNumber(0, 10_000)
    .optional()
    .describe('The silence before each request. By default none over TCP, and 3.5 characters at `baud` for RTU.'),
  max_gap: wholeNumber(0, MAX_REGISTERS)
    .default(8)
    .describe('Channels with at most this many unused registers between them are read in one request.'),
  max_registers: wholeNumber(4, MAX_REGISTERS).default(MAX_REGISTERS).describe('The most registers in one request.'),
  channels: channelsSchema.describe('Where each channel is, by its name.'),
  sentinels: sentinelsSchema,
  ...serialShape,
});

export type ModbusSourceConfig = z.output<typeof modbusSourceSchema>;
export type RegisterConfig = z.output<typeof registerSchema>;
export type ModbusSourceInput = z.input<typeof modbusSourceSchema>;
