import { CHANNEL_UNITS, NUMERIC_CHANNELS, type NumericChannel, type Sample } from '../../drilling/channels.js';
import { fromCanonical, unitInSet } from '../../drilling/units.js';
import type { ModbusSourceInput } from '../../ingest/modbus/config.js';
import type { Table } from '../../ingest/modbus/registers.js';

const LEADING: readonly NumericChannel[] = ['hole_depth', 'bit_depth', 'rop', 'wob'];
/** The channels in the order of their registers, which follow those of `time`. */
const ORDER = [...LEADING, ...NUMERIC_CHANNELS.filter((channel) => !LEADING.includes(channel))];
const OILFIELD_UNITS = ORDER.map((channel) => unitInSet(channel, 'oilfield'));
const FLOAT64_REGISTERS = 4;

export const TABLE_REGISTERS: Record<Table, number> = {
  holding: 2 * (1 + ORDER.length),
  input: FLOAT64_REGISTERS * (1 + ORDER.length),
};

/**
 * A sample as registers, with NaN for a missing value. The input table is exact: float64 in canonical units. The
 * holding table is as a PLC would have it, and as any Modbus tool can read it: float32 in oilfield units.
 */
export function registersOf(sample: Sample, table: Table): Buffer {
  const size = table === 'input' ? 8 : 4;
  const bytes = Buffer.alloc(2 * TABLE_REGISTERS[table]);
  if (table === 'input') bytes.writeDoubleBE(sample.time);
  else bytes.writeUInt32BE((sample.time / 1000) >>> 0);
  for (const [index, channel] of ORDER.entries()) {
    const value = sample[channel] ?? Number.NaN;
    if (table === 'input') bytes.writeDoubleBE(value, size * (1 + index));
    else bytes.writeFloatBE(fromCanonical(value, OILFIELD_UNITS[index]), size * (1 + index));
  }
  return bytes;
}

/** The keys of a Modbus source that reads the input table in one request. */
export function inputTableConfig(channels: readonly NumericChannel[]): Pick<ModbusSourceInput, 'max_gap' | 'channels'> {
  const register = { table: 'input', type: 'float64' } as const;
  const mapped: ModbusSourceInput['channels'] = { time: { address: 0, ...register, unit: 'ms' } };
  for (const [index, channel] of ORDER.entries()) {
    if (!channels.includes(channel)) continue;
    mapped[channel] = { address: FLOAT64_REGISTERS * (1 + index), ...register, unit: CHANNEL_UNITS[channel] };
  }
  return { max_gap: FLOAT64_REGISTERS * ORDER.length, channels: mapped };
}
