import type { NumericChannel } from '../drilling/channels.js';
import type { DepthRow } from '../drilling/depth-row.js';
import type { Column } from './columns.js';
import { logParameter } from './history.js';

/** The papers' numeric inputs beside depth and ROP: the mechanism paper's table 1, and the CBT-LSTM paper's table 2. */
const MEASURED = [
  'torque',
  'wob',
  'rpm',
  'spp',
  'ecd',
  'mud_density',
  'flow_in',
  'temp_in',
  'temp_out',
  'bit_size',
  'nozzle_area',
  'hookload',
  'tvd',
  'gamma',
] as const;

interface RowValue {
  name: string;
  channel: NumericChannel;
  of(row: DepthRow): number | undefined;
}

const VALUES: readonly RowValue[] = [
  { name: 'hole_depth.value', channel: 'hole_depth', of: (row) => row.depth },
  // Where a log has no footage, it is counted from depth.
  { name: 'bit_footage.value', channel: 'hole_depth', of: (row) => row.readings.bit_footage },
  ...MEASURED.map((channel) => ({ name: `${channel}.value`, channel, of: (row: DepthRow) => row.readings[channel] })),
];

/** The factors of Bingham's equation, which is linear in their logs. */
const LOGS: readonly RowValue[] = [
  { name: 'wob.log', channel: 'wob', of: (row) => logParameter(row, 'wob') },
  { name: 'rpm.log', channel: 'rpm', of: (row) => logParameter(row, 'rpm') },
  { name: 'bit_size.log', channel: 'bit_size', of: ({ readings }) => Math.log(readings.bit_size || Number.NaN) },
];

function ofLastRow({ name, channel, of }: RowValue): Column {
  return { name, channel, read: ({ history }) => of(history.row) ?? Number.NaN };
}

function ofNextRow({ name, channel, of }: RowValue): Column {
  return { name, channel, read: (_, next) => of(next) ?? Number.NaN };
}

/** Inputs in their own units, as both papers have them. They serve as summary columns and as window columns. */
export const ABSOLUTE_COLUMNS: readonly Column[] = [
  ofLastRow({ name: 'rop.value', channel: 'rop', of: (row) => row.rop }),
  ofLastRow({ name: 'rop.last_value', channel: 'rop', of: (row) => row.lastRop }),
  { name: 'rop.sg_value', channel: 'rop', read: ({ history, smoother }) => Math.exp(smoother.value(history.logRop)) },
  ...VALUES.map(ofLastRow),
  ...(['wob', 'rpm', 'flow_in', 'torque', 'spp'] as const).map(
    (channel): Column => ({
      name: `${channel}.sg_value`,
      channel,
      read: ({ history, smoother }) =>
        history.row.readings[channel] === undefined
          ? Number.NaN
          : Math.exp(smoother.value(history.parameters[channel])),
    }),
  ),
];

/** The next row's own values. Nothing here may come from that row's ROP or duration. */
export const ABSOLUTE_APPLIED_COLUMNS: readonly Column[] = VALUES.map(ofNextRow);

export const LOG_COLUMNS: readonly Column[] = LOGS.map(ofLastRow);
export const LOG_APPLIED_COLUMNS: readonly Column[] = LOGS.map(ofNextRow);
