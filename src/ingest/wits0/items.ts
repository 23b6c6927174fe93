import type { NumericChannel } from '../../drilling/channels.js';

/** A packet names no units: sender and receiver agree on one of these sets. */
export const UNIT_SETS = ['metric', 'imperial', 'uk-imperial'] as const;
export type UnitSet = (typeof UNIT_SETS)[number];

export const PRESETS = ['pason'] as const;
export type Preset = (typeof PRESETS)[number];

type Units = Record<UnitSet, string>;

function units(metric: string, imperial = metric, uk = imperial): Units {
  return { metric, imperial, 'uk-imperial': uk };
}

const LENGTH = units('m', 'ft');
const FORCE = units('kdaN', 'klbf');
const TORQUE = units('kN.m', 'kft.lbf');
const PRESSURE = units('kPa', 'psi');
const FLOW = units('L/min', 'gal/min', 'galUK/min');
const DENSITY = units('kg/m3', 'lb/gal', 'lb/galUK');
const TEMPERATURE = units('degC', 'degF');

interface ChannelItems {
  units: Units;
  /** Read by default, best first: record 01 is sent by time, and record 02 only as depth advances. */
  codes: readonly string[];
  /** The same quantity in the same units, read only when an override or preset asks for it. */
  related?: readonly string[];
}

export const STANDARD_ITEMS: { readonly [C in NumericChannel]?: ChannelItems } = {
  hole_depth: { units: LENGTH, codes: ['0110', '0208'] },
  bit_depth: { units: LENGTH, codes: ['0108'] },
  block_position: { units: LENGTH, codes: ['0112'] },
  tvd: { units: LENGTH, codes: ['0111', '0209'], related: ['0109', '0709'] },
  bit_footage: { units: LENGTH, codes: ['0226'] },
  rop: { units: units('m/h', 'ft/h'), codes: ['0113', '0210'] },
  wob: { units: FORCE, codes: ['0116', '0211'], related: ['0117'] },
  hookload: { units: FORCE, codes: ['0114', '0212'], related: ['0115'] },
  rpm: { units: units('rpm'), codes: ['0120', '0215'] },
  torque: { units: TORQUE, codes: ['0118', '0214'], related: ['0119'] },
  flow_in: { units: FLOW, codes: ['0130', '0219'], related: ['0129', '0220'] },
  gamma: { units: units('gAPI'), codes: ['0824', '0823'] },
  spp: { units: PRESSURE, codes: ['0121', '0213'], related: ['0122'] },
  mud_density: { units: DENSITY, codes: ['0132', '0217'], related: ['0131'] },
  ecd: { units: DENSITY, codes: ['0430', '0431', '0218'], related: ['0432'] },
  temp_in: { units: TEMPERATURE, codes: ['0134'] },
  temp_out: { units: TEMPERATURE, codes: ['0133'] },
};

/** The date (YYMMDD) and time of day (HHMMSS) items of each record that has channels of ours. */
export const CLOCK_ITEMS = [
  { date: '0105', time: '0106' },
  { date: '0205', time: '0206' },
] as const;

/** A Pason EDR puts this line in every packet. */
export const PASON_MARK = { code: '1984', value: 'PASON/EDR' } as const;

/** In send-and-receive mode a Pason EDR is silent until it gets a packet. This one carries no value. */
export const PASON_REQUEST = [['0111', '-9999']] as const;

/** Codes that a preset reads when the standard record 01 item is absent. Pason fills the "maximum" slots. */
const PRESET_CODES: Record<Preset, { [C in NumericChannel]?: string }> = {
  pason: { hookload: '0115', wob: '0117', torque: '0119' },
};

/** Where one channel is read from. */
export interface ItemBinding {
  channel: NumericChannel | 'time';
  code: string;
  unit: string;
}

/** One channel moved to another item, or switched off with `false`. */
export type ItemOverride = { item: string | number; unit?: string } | false;

export interface ItemChoice {
  units: UnitSet;
  preset?: Preset;
  channels?: { [C in NumericChannel | 'time']?: ItemOverride };
}

function codeOf(item: string | number): string {
  return String(item).padStart(4, '0');
}

/** The unit that the specification gives an item; undefined for a spare, a vendor's item or one we have no use for. */
export function standardUnit(item: string | number, set: UnitSet): string | undefined {
  const code = codeOf(item);
  const items = Object.values(STANDARD_ITEMS).find(({ codes, related }) =>
    [...codes, ...(related ?? [])].includes(code),
  );
  return items?.units[set];
}

/** Every item to read, each channel's best first. An overridden channel has one item, which serves no other by default. */
export function bindItems({ units: set, preset, channels = {} }: ItemChoice): ItemBinding[] {
  const bindings: ItemBinding[] = [];
  for (const [channel, override] of Object.entries(channels) as [ItemBinding['channel'], ItemOverride][]) {
    if (override)
      bindings.push({
        channel,
        code: codeOf(override.item),
        unit: override.unit ?? standardUnit(override.item, set) ?? '',
      });
  }
  const taken = new Set(bindings.map(({ code }) => code));
  for (const [channel, items] of Object.entries(STANDARD_ITEMS) as [NumericChannel, ChannelItems][]) {
    if (channels[channel] !== undefined) continue;
    const extra = preset && PRESET_CODES[preset][channel];
    const codes = extra ? items.codes.toSpliced(1, 0, extra) : items.codes;
    for (const code of codes) if (!taken.has(code)) bindings.push({ channel, code, unit: items.units[set] });
  }
  return bindings;
}
