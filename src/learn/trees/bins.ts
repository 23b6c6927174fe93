/** A bin is one byte, and bin 0 is kept for missing values. */
export const MAX_BINS = 255;
/** A sample of this many rows for each bin places the cuts well enough, and sorting is most of the cost of binning. */
const SAMPLED_PER_BIN = 64;

/** A table with each value replaced by its bin. Any number of targets can be learnt from one. */
export interface BinnedTable {
  rows: number;
  /** For each column, the highest value of bins 1, 2 and so on. The last is Infinity. */
  edges: Float32Array[];
  /** For each column, each row's bin. */
  codes: Uint8Array[];
  /** The same bytes, one column after another. */
  allCodes: Uint8Array;
}

/** Cuts each column of a row-major table at its quantiles. NaN is a missing value. */
export function binTable(table: Float32Array, width: number, maxBins = 63): BinnedTable {
  if (!(maxBins >= 2 && maxBins <= MAX_BINS)) throw new RangeError(`bins must be 2 to ${MAX_BINS}, not ${maxBins}`);
  const rows = width > 0 ? table.length / width : 0;
  const binned: BinnedTable = { rows, edges: [], codes: [], allCodes: new Uint8Array(table.length) };
  const values = new Float32Array(rows);
  for (let column = 0; column < width; column++) {
    for (let row = 0; row < rows; row++) values[row] = table[row * width + column];
    const edges = quantileEdges(sortedSample(values, SAMPLED_PER_BIN * maxBins), maxBins);
    binned.edges.push(edges);
    binned.codes.push(encode(values, edges, binned.allCodes.subarray(column * rows, (column + 1) * rows)));
  }
  return binned;
}

function sortedSample(values: Float32Array, limit: number): Float32Array {
  const sample = new Float32Array(values.length);
  let present = 0;
  for (let row = 0; row < values.length; row++) if (!Number.isNaN(values[row])) sample[present++] = values[row];
  const size = Math.min(present, limit);
  for (let i = 0; i < size; i++) sample[i] = sample[Math.floor((i * present) / size)];
  return sample.subarray(0, size).sort();
}

function quantileEdges(sorted: Float32Array, maxBins: number): Float32Array {
  let stepsLeft = 0;
  for (let i = 1; i < sorted.length; i++) if (sorted[i] !== sorted[i - 1]) stepsLeft++;
  const edges: number[] = [];
  let binStart = 0;
  for (let i = 1; i < sorted.length && edges.length < maxBins - 1; i++) {
    if (sorted[i] === sorted[i - 1]) continue;
    // Sharing out what is left keeps a value that fills much of the column from using up the others' bins.
    const binsLeft = maxBins - edges.length;
    const share = (sorted.length - binStart) / binsLeft;
    const nextFillsABin = i + share < sorted.length && sorted[i + Math.floor(share)] === sorted[i];
    if (i - binStart >= share || stepsLeft < binsLeft || nextFillsABin) {
      const middle = Math.fround((sorted[i - 1] + sorted[i]) / 2);
      edges.push(middle < sorted[i] ? middle : sorted[i - 1]);
      binStart = i;
    }
    stepsLeft--;
  }
  return Float32Array.of(...edges, Infinity);
}

function encode(values: Float32Array, edges: Float32Array, codes: Uint8Array): Uint8Array {
  const span = 2 ** Math.ceil(Math.log2(edges.length));
  const padded = new Float32Array(span).fill(Infinity);
  padded.set(edges);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) continue;
    // A binary search without branches, which would be mispredicted half the time.
    let below = 0;
    for (let step = span >> 1; step > 0; step >>= 1) below += step & -+(padded[below + step - 1] < value);
    codes[row] = below + 1;
  }
  return codes;
}
