/** Each measured channel, with the one unit it has inside the program, in canonical CSV and in messages. */
export const CHANNEL_UNITS = {
  hole_depth: 'm',
  bit_depth: 'm',
  block_position: 'm',
  tvd: 'm',
  bit_footage: 'm',
  rop: 'm/h',
  wob: 'kN',
  hookload: 'kN',
  rpm: 'rpm',
  torque: 'kN.m',
  flow_in: 'L/min',
  gamma: 'gAPI',
  spp: 'kPa',
  diff_pressure: 'kPa',
  mud_density: 'g/cm3',
  ecd: 'g/cm3',
  temp_in: 'degC',
  temp_out: 'degC',
  bit_size: 'mm',
  nozzle_area: 'mm2',
} as const;

export type NumericChannel = keyof typeof CHANNEL_UNITS;
export const NUMERIC_CHANNELS = Object.keys(CHANNEL_UNITS) as NumericChannel[];

export const TEXT_CHANNELS = ['formation', 'bit_type'] as const;
export type TextChannel = (typeof TEXT_CHANNELS)[number];

export type Channel = 'time' | NumericChannel | TextChannel;
export const CHANNELS: readonly Channel[] = ['time', ...NUMERIC_CHANNELS, ...TEXT_CHANNELS];

export function isNumericChannel(name: string): name is NumericChannel {
  return Object.hasOwn(CHANNEL_UNITS, name);
}

/** Values in canonical units. A channel with no value is left out; numbers are always finite. */
export type Readings = { [C in NumericChannel]?: number } & { [C in TextChannel]?: string };

/** The rig at one instant: the merge of all sources, or one line of a time log. `time` is in epoch ms. */
export type Sample = Readings & { time: number };

/** One line of any log. A depth log may have no times. */
export type LogRecord = Readings & { time?: number };

/** What recorders write for "no value". Compare before converting units. */
export const SENTINELS: readonly number[] = [-999.25, -999, -9999, -8888];

/** The widest values that a working sensor can give, in canonical units. Load cells read a little below zero. */
export const PHYSICAL_RANGE: Record<NumericChannel, readonly [min: number, max: number]> = {
  hole_depth: [0, 16_000],
  bit_depth: [-100, 16_000],
  block_position: [-20, 100],
  tvd: [-100, 16_000],
  bit_footage: [0, 16_000],
  rop: [0, 1500],
  wob: [-1000, 1500],
  hookload: [-100, 15_000],
  rpm: [-400, 600],
  torque: [-150, 200],
  flow_in: [-100, 12_000],
  gamma: [0, 2000],
  spp: [-2000, 105_000],
  diff_pressure: [-70_000, 70_000],
  mud_density: [0.5, 3],
  ecd: [0.5, 3.5],
  temp_in: [-40, 200],
  temp_out: [-40, 250],
  bit_size: [50, 1100],
  nozzle_area: [10, 5000],
};
