import type { BinnedTable } from './bins.js';
import { type Bundle, findBundles } from './bundles.js';

/** Sums packed derivatives by column and bin. A histogram is one array, with the columns one after another. */
export class Histograms {
  /** Where each column's bins start. */
  readonly starts: Int32Array;
  readonly size: number;
  private readonly bundles: Bundle[];
  private readonly bundled: Uint8Array;
  private readonly values: Float64Array;
  private readonly unused: Float64Array[] = [];

  constructor(
    private readonly table: BinnedTable,
    bundling: boolean,
  ) {
    this.bundles = bundling ? findBundles(table) : [];
    this.bundled = new Uint8Array(table.codes.length);
    for (const { members } of this.bundles) for (const { column } of members) this.bundled[column] = 1;
    const sizes = [...table.edges.map((edges) => edges.length + 1), ...this.bundles.map(({ size }) => size)];
    this.starts = new Int32Array(sizes.length + 1);
    for (const [i, size] of sizes.entries()) this.starts[i + 1] = this.starts[i] + size;
    this.size = this.starts[sizes.length];
    this.values = new Float64Array(table.rows);
  }

  /** The histogram of these rows, whose packed sum is `total`. Only the given columns are filled. */
  build(rows: Int32Array, packed: Float64Array, total: number, columns: Int32Array): Float64Array {
    const { starts, values, table } = this;
    const histogram = this.unused.pop()?.fill(0) ?? new Float64Array(this.size);
    for (let i = 0; i < rows.length; i++) values[i] = packed[rows[i]];
    const plain = this.bundles.length > 0 ? columns.filter((column) => !this.bundled[column]) : columns;
    let done = 0;
    for (; done + 4 <= plain.length; done += 4) this.addFour(histogram, rows, plain, done);
    for (; done < plain.length; done++) this.addOne(histogram, rows, table.codes[plain[done]], starts[plain[done]]);
    for (const [i, bundle] of this.bundles.entries()) {
      const start = starts[table.codes.length + i];
      this.addOne(histogram, rows, bundle.codes, start);
      this.unbundle(histogram, bundle, start, total);
    }
    return histogram;
  }

  /** Turns a parent's histogram into that of the child's sibling. */
  subtract(parent: Float64Array, child: Float64Array): Float64Array {
    for (let i = 0; i < parent.length; i++) parent[i] -= child[i];
    return parent;
  }

  release(histogram: Float64Array | undefined): void {
    if (histogram) this.unused.push(histogram);
  }

  /** Four columns share each read of a row, and their bins stay in the first-level cache. */
  private addFour(histogram: Float64Array, rows: Int32Array, columns: Int32Array, first: number): void {
    const { starts, values } = this;
    const { codes } = this.table;
    const codesA = codes[columns[first]];
    const codesB = codes[columns[first + 1]];
    const codesC = codes[columns[first + 2]];
    const codesD = codes[columns[first + 3]];
    const startA = starts[columns[first]];
    const startB = starts[columns[first + 1]];
    const startC = starts[columns[first + 2]];
    const startD = starts[columns[first + 3]];
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const value = values[i];
      histogram[(startA + codesA[row]) | 0] += value;
      histogram[(startB + codesB[row]) | 0] += value;
      histogram[(startC + codesC[row]) | 0] += value;
      histogram[(startD + codesD[row]) | 0] += value;
    }
  }

  private addOne(histogram: Float64Array, rows: Int32Array, codes: Uint8Array, start: number): void {
    const { values } = this;
    for (let i = 0; i < rows.length; i++) histogram[start + codes[rows[i]]] += values[i];
  }

  private unbundle(histogram: Float64Array, bundle: Bundle, bundleStart: number, total: number): void {
    for (const { column, usualBin, offset } of bundle.members) {
      const start = this.starts[column];
      let usual = total;
      for (let bin = 0; start + bin < this.starts[column + 1]; bin++) {
        histogram[start + bin] = histogram[bundleStart + offset + bin];
        usual -= histogram[start + bin];
      }
      histogram[start + usualBin] = usual;
    }
  }
}
