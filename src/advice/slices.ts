import type { ChannelValues } from '../drilling/channels.js';
import type { DepthRow } from '../drilling/depth-row.js';
import { type Gauges, slotOf } from '../drilling/gauges.js';
import type { Stretch } from '../drilling/stretch.js';
import type { Control } from '../messages/advice.js';
import { roundTo } from './rounding.js';

/** A slice ends at the first sample past this length, so nothing in it is interpolated. */
const SLICE_M = 0.24;
/** Slices that are further apart than this have hole between them that was not seen. */
const JOIN_M = 0.02;
/** A row with more than this share of both sliding and rotating stands for neither. */
const MIXED_SHARE = 0.02;

const CHANNELS = [
  'wob',
  'rpm',
  'torque',
  'diff_pressure',
  'flow_in',
  'rop_setpoint',
  'wob_setpoint',
  'torque_setpoint',
  'diff_pressure_setpoint',
] as const;
export const SETPOINT_OF = {
  rop: 'rop_setpoint',
  wob: 'wob_setpoint',
  diff_pressure: 'diff_pressure_setpoint',
  torque: 'torque_setpoint',
} as const;
const SLOTS = CHANNELS.map(slotOf);

/** About a quarter of a metre of timed drilling, with its mean readings. A log by depth gives one for each row. */
export interface Slice extends Pick<ChannelValues, (typeof CHANNELS)[number]> {
  /** Its bottom. */
  depth: number;
  lengthM: number;
  rop: number;
  /** How far out a rounded depth may have put its ends. */
  errorM: number;
  mode: 'rotary' | 'slide' | 'mixed';
  /** Counts the times that the bit left bottom or was lost sight of. Slices with the same count are one spell. */
  spell: number;
}

/** The slice being drilled. */
export interface OpenSlice {
  reached: number;
  spell: number;
  lengthM: number;
  seconds: number;
  slidM: number;
  errorM: number;
  /** For each channel, its sum over time and that time. */
  sums: number[];
}

export function newOpenSlice(): OpenSlice {
  return { reached: 0, spell: 0, lengthM: 0, seconds: 0, slidM: 0, errorM: 0, sums: CHANNELS.flatMap(() => [0, 0]) };
}

function empty(open: OpenSlice): void {
  open.lengthM = open.seconds = open.slidM = open.errorM = 0;
  open.sums.fill(0);
}

function modeOf(slideShare: number): Slice['mode'] {
  return slideShare <= MIXED_SHARE ? 'rotary' : slideShare >= 1 - MIXED_SHARE ? 'slide' : 'mixed';
}

export function addReadings({ sums }: OpenSlice, gauges: Gauges, seconds: number): void {
  for (let i = 0; i < SLOTS.length; i++) {
    const value = gauges[SLOTS[i]];
    if (Number.isNaN(value)) continue;
    sums[2 * i] += value * seconds;
    sums[2 * i + 1] += seconds;
  }
}

/** Adds new hole, and returns the slice that it completes. Hole whose time is not known ends the spell. */
export function addStretch(open: OpenSlice, { from, to, paceSPerM, errorM, slide }: Stretch): Slice | null {
  if (paceSPerM === null || Math.abs(from - open.reached) > JOIN_M) {
    open.spell++;
    empty(open);
  }
  open.reached = to;
  if (paceSPerM === null) return null;
  open.lengthM += to - from;
  open.seconds += (to - from) * paceSPerM;
  open.errorM = Math.max(open.errorM, errorM);
  if (slide) open.slidM += to - from;
  if (open.lengthM < SLICE_M || !(open.seconds > 0)) return null;

  const { lengthM, seconds, spell, sums } = open;
  // Short figures keep the checkpoint small.
  const slice: Slice = {
    depth: roundTo(to, 3),
    lengthM: roundTo(lengthM, 3),
    rop: Number(((3600 * lengthM) / seconds).toPrecision(4)),
    errorM: roundTo(open.errorM, 3),
    mode: modeOf(open.slidM / lengthM),
    spell,
  };
  for (const [i, channel] of CHANNELS.entries())
    if (sums[2 * i + 1] > 0) slice[channel] = roundTo(sums[2 * i] / sums[2 * i + 1], 2);
  empty(open);
  return slice;
}

export function sliceOfRow(open: OpenSlice, row: DepthRow): Slice {
  const { depth, rop, ropError = 0, slideShare, connectionS, readings } = row;
  if (connectionS || depth - 1 > open.reached + JOIN_M) open.spell++;
  open.reached = depth;
  const slice: Slice = { depth, lengthM: 1, rop, errorM: ropError, mode: modeOf(slideShare ?? 0), spell: open.spell };
  for (const channel of CHANNELS) if (readings[channel] !== undefined) slice[channel] = readings[channel];
  return slice;
}

/** The index at which the fewest slices before `end` that are `lengthM` long begin, or -1 if there are too few. */
export function startOf(slices: readonly Slice[], end: number, lengthM: number): number {
  let start = end;
  for (let left = lengthM; left > 0 && start >= 0; ) left -= slices[--start]?.lengthM ?? 0;
  return start;
}

/** The newest slices that are `lengthM` long together, or all of them. */
export function lastOf(slices: readonly Slice[], lengthM: number): Slice[] {
  return slices.slice(Math.max(0, startOf(slices, slices.length, lengthM)));
}

/** Where the driller has put a control: its setpoint if that is logged, or else its reading. */
export function settingOf(slice: Slice, control: Control): number | undefined {
  return (control !== 'rpm' && slice[SETPOINT_OF[control]]) || slice[control];
}

/** The mean by length. It is NaN if there are no slices, or one has no value. */
export function meanOf(slices: readonly Slice[], read: (slice: Slice) => number | undefined): number {
  let [sum, lengthM] = [0, 0];
  for (const slice of slices) {
    sum += (read(slice) ?? Number.NaN) * slice.lengthM;
    lengthM += slice.lengthM;
  }
  return sum / lengthM;
}

/** The share by which a rounded depth may have put the ROP of these slices out. */
export function errorOf(slices: readonly Slice[]): number {
  return Math.max(...slices.map(({ errorM }) => errorM)) / slices.reduce((sum, { lengthM }) => sum + lengthM, 0);
}
