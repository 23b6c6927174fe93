/** Each type's size in 16-bit registers, and how it is read from its bytes, most significant first. */
export const REGISTER_TYPES = {
  int16: { size: 1, read: (bytes: Buffer): number => bytes.readInt16BE() },
  uint16: { size: 1, read: (bytes: Buffer): number => bytes.readUInt16BE() },
  int32: { size: 2, read: (bytes: Buffer): number => bytes.readInt32BE() },
  uint32: { size: 2, read: (bytes: Buffer): number => bytes.readUInt32BE() },
  int64: { size: 4, read: (bytes: Buffer): number => Number(bytes.readBigInt64BE()) },
  uint64: { size: 4, read: (bytes: Buffer): number => Number(bytes.readBigUInt64BE()) },
  float16: { size: 1, read: (bytes: Buffer): number => halfFloat(bytes.readUInt16BE()) },
  float32: { size: 2, read: (bytes: Buffer): number => bytes.readFloatBE() },
  float64: { size: 4, read: (bytes: Buffer): number => bytes.readDoubleBE() },
} as const;

export type RegisterType = keyof typeof REGISTER_TYPES;

/** The order of a value's bytes on the wire, with A the most significant. */
export const BYTE_ORDERS = ['ABCD', 'CDAB', 'BADC', 'DCBA'] as const;
export type ByteOrder = (typeof BYTE_ORDERS)[number];

export type Table = 'holding' | 'input';

/** The table that a function code reads; undefined for every other function. */
export function tableOf(functionCode: number): Table | undefined {
  if (functionCode === 3) return 'holding';
  return functionCode === 4 ? 'input' : undefined;
}

/** Set in the function code of a reply that is an exception. */
export const EXCEPTION_FLAG = 0x80;
/** From the Modbus application protocol, section 7. */
export const EXCEPTIONS = {
  illegalFunction: 1,
  illegalAddress: 2,
  illegalValue: 3,
  deviceFailure: 4,
  busy: 6,
  gatewayPath: 10,
  gatewayTarget: 11,
} as const;

/** The most that one reply can hold. */
export const MAX_REGISTERS = 125;
export const LAST_ADDRESS = 65_535;

/** A run of registers in one device. */
export interface Span {
  unitId: number;
  table: Table;
  address: number;
  count: number;
}

/** IEEE 754 half precision, which Node 20 cannot read. */
function halfFloat(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction === 0 ? sign * Number.POSITIVE_INFINITY : Number.NaN;
  return exponent === 0 ? sign * fraction * 2 ** -14 : sign * (1 + fraction) * 2 ** (exponent - 15);
}

/** The number in one value's registers. For 64 bits, CDAB reverses all four words. */
export function decodeRegisters(wire: Buffer, type: RegisterType, order: ByteOrder): number {
  if (order === 'ABCD') return REGISTER_TYPES[type].read(wire);
  const bytes = Buffer.from(wire);
  if (order !== 'BADC') bytes.reverse();
  if (order !== 'DCBA') bytes.swap16();
  return REGISTER_TYPES[type].read(bytes);
}
