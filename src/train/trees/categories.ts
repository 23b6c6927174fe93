import type { CategoryEncoding } from '../../export/trees.js';
import type { Random } from '../../learn/random.js';
import type { TreeSettings } from './settings.js';
import { columnOf, type Outcomes, sideBySide, type Table } from './table.js';

/** Rarer categories than these count as unseen, which bounds the width of the table. */
const MAX_ONE_HOT = 64;
/** A category's statistic starts as this many rows at the overall mean. */
const PRIOR_WEIGHT = 5;

export interface EncodedTable {
  /** The inputs with their codes blanked, since a code's size means nothing, followed by the encodings' columns. */
  table: Table;
  encodings: CategoryEncoding[];
  /** For each column of the table, the input that it came from. */
  sources: number[];
}

/** Fits an encoding to each categorical column, and builds the table to train on. */
export function encodeForTraining(
  inputs: Table,
  categorical: number[],
  outcomes: Outcomes,
  method: TreeSettings['categories'],
  random: Random,
): EncodedTable {
  const rows = outcomes.targets.length;
  const encodings: CategoryEncoding[] = [];
  const tables = [inputs];
  const sources = Array.from({ length: inputs.width }, (_, column) => column);
  for (const column of categorical) {
    const values = columnOf(inputs, column);
    const codes = commonestFirst(values);
    if (codes.length === 0) continue;
    let encoded: Table;
    if (method === 'statistics') {
      const { ordered, statistics } = targetStatistics(values, codes, outcomes, random);
      encodings.push({ column, codes, statistics });
      encoded = { values: ordered, width: 1 };
    } else {
      const encoding = { column, codes: codes.slice(0, MAX_ONE_HOT) };
      encodings.push(encoding);
      encoded = encodedColumns(inputs, encoding);
    }
    tables.push(encoded);
    sources.push(...new Array(encoded.width).fill(column));
  }
  const table = sideBySide(tables, rows);
  for (const column of categorical) for (let row = 0; row < rows; row++) table.values[row * table.width + column] = NaN;
  return { table, encodings, sources };
}

/** The table that trained trees read. The ONNX file builds the same one. */
export function encode(inputs: Table, encodings: CategoryEncoding[]): Table {
  if (encodings.length === 0) return inputs;
  const rows = inputs.values.length / inputs.width;
  return sideBySide([inputs, ...encodings.map((encoding) => encodedColumns(inputs, encoding))], rows);
}

function encodedColumns(inputs: Table, { column, codes, statistics }: CategoryEncoding): Table {
  const given = columnOf(inputs, column);
  const width = statistics ? 1 : codes.length;
  const values = new Float32Array(given.length * width);
  for (const [row, code] of given.entries()) {
    const category = codes.indexOf(code);
    if (category < 0) continue;
    if (statistics) values[row] = statistics[category];
    else values[row * width + category] = 1;
  }
  return { values, width };
}

function commonestFirst(values: Float32Array): number[] {
  const counts = new Map<number, number>();
  for (const code of values) if (!Number.isNaN(code)) counts.set(code, (counts.get(code) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([code]) => code);
}

/**
 * A category's statistic is how far its targets lie above the overall mean. A training row gets that of the rows before
 * it in a random order, so that its own target cannot leak into its input. Later rows get that of them all.
 */
function targetStatistics(
  values: Float32Array,
  codes: number[],
  { targets, weights }: Outcomes,
  random: Random,
): { ordered: Float32Array; statistics: Float32Array } {
  const mean =
    targets.reduce((sum, target, row) => sum + weights[row] * target, 0) / weights.reduce((sum, one) => sum + one, 0);
  const categoryOf = new Map(codes.map((code, category) => [code, category]));
  const excess = new Float64Array(codes.length);
  const seen = new Float64Array(codes.length).fill(PRIOR_WEIGHT);
  const ordered = new Float32Array(values.length);
  for (const row of random.shuffle(Int32Array.from(values.keys()))) {
    const category = categoryOf.get(values[row]);
    if (category === undefined) continue;
    ordered[row] = excess[category] / seen[category];
    excess[category] += weights[row] * (targets[row] - mean);
    seen[category] += weights[row];
  }
  return { ordered, statistics: Float32Array.from(excess, (sum, category) => sum / seen[category]) };
}
