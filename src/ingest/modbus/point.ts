import type { WiredChannel } from '../sources/link-config.js';
import { ageOf, converterFor } from '../sources/link-values.js';
import type { ChannelReading } from '../sources/source.js';
import type { ModbusSourceConfig, RegisterConfig } from './config.js';
import { BYTE_ORDERS, decodeRegisters, REGISTER_TYPES, type Span, type Table } from './registers.js';

/** Scaling by 0.01 is not exact in binary. */
const SENTINEL_TOLERANCE = 1e-9;

/** One channel's registers, and what they last held. */
export class Point implements Span {
  readonly unitId: number;
  readonly table: Table;
  readonly address: number;
  readonly count: number;
  /** In the canonical unit. Null when the last poll gave none. */
  value: number | null = null;
  private bytes: Buffer | undefined;
  private readAt: number | null = null;
  private readonly origin: string;
  private readonly sentinels: readonly number[];
  private readonly convert: (value: number) => number | null;

  constructor(
    readonly channel: WiredChannel,
    private readonly register: RegisterConfig,
    source: ModbusSourceConfig,
  ) {
    this.unitId = register.unit_id ?? source.unit_id;
    this.table = register.table;
    this.address = register.address;
    this.count = REGISTER_TYPES[register.type].size;
    this.origin = `${this.unitId === source.unit_id ? '' : `unit ${this.unitId} `}${this.table} ${this.address}`;
    const sentinels = register.sentinels ?? source.sentinels;
    this.sentinels = register.type === 'float32' ? [...sentinels, ...sentinels.map(Math.fround)] : sentinels;
    this.convert = converterFor(channel, register.unit);
  }

  take(bytes: Buffer, now: number): void {
    const { type, order, scale, offset } = this.register;
    const raw = decodeRegisters(bytes, type, order);
    const scaled = raw * scale + offset;
    const missing = this.sentinels.some(
      (sentinel) => sentinel === raw || Math.abs(sentinel - scaled) < SENTINEL_TOLERANCE,
    );
    this.value = missing ? null : this.convert(scaled);
    this.bytes = bytes;
    this.readAt = now;
  }

  reading(): ChannelReading {
    const { channel, origin, value, bytes, register } = this;
    const reading = { channel, origin, raw: null, rawUnit: register.unit, value, ageMs: ageOf(this.readAt) };
    if (!bytes) return reading;
    const byOrder = Object.fromEntries(
      BYTE_ORDERS.map((order) => [order, decodeRegisters(bytes, register.type, order)]),
    );
    return { ...reading, raw: byOrder[register.order], byOrder };
  }
}
