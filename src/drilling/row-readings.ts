import {
  CATEGORY_CHANNELS,
  type ChannelValues,
  type LogRecord,
  NUMERIC_CHANNELS,
  NUMERIC_FACTS,
  type NumericChannel,
  type TextChannel,
} from './channels.js';
import { type Gauges, slotOf } from './gauges.js';

const KEPT = NUMERIC_CHANNELS.flatMap((channel) => {
  const { inRow } = NUMERIC_FACTS[channel];
  return inRow === 'mean' || inRow === 'last' ? [{ channel, slot: slotOf(channel), isMean: inRow === 'mean' }] : [];
});

interface Mean {
  value: number;
  weight: number;
}

/** The other channels of the row being drilled. They go by name, so that a checkpoint outlives the channel table. */
export interface RowReadings {
  /** While the depth stands still, `beforeWait` is the mean as it was at the last gain. */
  numbers: { [C in NumericChannel]?: Mean & { beforeWait?: Mean } };
  texts: { [C in TextChannel]?: string };
  /** Set once a row has closed: what is held belongs to that row, and gives way to the next reading. */
  closed: boolean;
}

export function newRowReadings(): RowReadings {
  return { numbers: {}, texts: {}, closed: false };
}

/** `waiting` says that the sample showed no new hole, so that the bit may yet turn out to have stopped. */
export function addReadings(
  row: RowReadings,
  record: LogRecord,
  gauges: Gauges,
  weight: number,
  waiting = false,
): void {
  if (row.closed) Object.assign(row, newRowReadings());
  const { numbers, texts } = row;
  for (const { channel, slot, isMean } of KEPT) {
    const value = gauges[slot];
    if (Number.isNaN(value)) continue;
    const held = numbers[channel];
    if (!held) numbers[channel] = { value, weight };
    else {
      if (waiting && isMean) held.beforeWait ??= { value: held.value, weight: held.weight };
      else held.beforeWait &&= undefined;
      held.weight += weight;
      held.value = isMean ? held.value + (value - held.value) * (weight / held.weight) : value;
    }
  }
  for (const channel of CATEGORY_CHANNELS) if (record[channel]) texts[channel] = record[channel];
}

/** Takes out what was read since the last gain, once that time is known not to have been drilling. */
export function dropWait({ numbers }: RowReadings): void {
  for (const held of Object.values(numbers)) Object.assign(held, held.beforeWait, { beforeWait: undefined });
}

/** The finished row's readings. A metre drilled wholly between two samples has only the positions and names of the one before. */
export function closeReadings(row: RowReadings, runFootage: number): ChannelValues {
  const readings: ChannelValues = { bit_footage: runFootage };
  for (const { channel, isMean } of KEPT) {
    const held = row.numbers[channel];
    if (held && !(isMean && row.closed)) readings[channel] = held.value;
  }
  row.closed = true;
  return Object.assign(readings, row.texts);
}
