import { NUMERIC_CHANNELS, type Sample, TEXT_CHANNELS } from '../../drilling/channels.js';

/** Samples in a row that share their text channels. A chunk names its own columns, so it outlives the channel list. */
export interface SampleChunk {
  /** The names of the columns of `numbers`, joined by commas. */
  channels: string;
  /** The text channels as JSON, or null if there are none. */
  labels: string | null;
  /** Little-endian doubles, sample after sample. NaN is a missing value. Doubles keep a replay exact. */
  numbers: Uint8Array;
}

const NUMBER_BYTES = Float64Array.BYTES_PER_ELEMENT;
const COLUMNS = ['time', ...NUMERIC_CHANNELS] as const;

export function sameLabels(a: Sample, b: Sample): boolean {
  return TEXT_CHANNELS.every((channel) => a[channel] === b[channel]);
}

/** Packs samples that have the same labels. */
export function packSamples(samples: readonly Sample[]): SampleChunk {
  const columns = COLUMNS.filter((channel) => samples.some((sample) => sample[channel] !== undefined));
  const numbers = Buffer.allocUnsafe(samples.length * columns.length * NUMBER_BYTES);
  let offset = 0;
  for (const sample of samples) {
    for (const channel of columns) offset = numbers.writeDoubleLE(sample[channel] ?? Number.NaN, offset);
  }
  const labels = JSON.stringify(samples[0], [...TEXT_CHANNELS]);
  return { channels: columns.join(), labels: labels === '{}' ? null : labels, numbers };
}

export function unpackSamples({ channels, labels, numbers }: SampleChunk): Sample[] {
  const columns = channels.split(',');
  const shared = labels === null ? {} : JSON.parse(labels);
  const view = new DataView(numbers.buffer, numbers.byteOffset, numbers.byteLength);
  const samples: Sample[] = [];
  for (let offset = 0; offset < view.byteLength; ) {
    const sample = { ...shared };
    for (const channel of columns) {
      const value = view.getFloat64(offset, true);
      if (!Number.isNaN(value)) sample[channel] = value;
      offset += NUMBER_BYTES;
    }
    samples.push(sample);
  }
  return samples;
}
