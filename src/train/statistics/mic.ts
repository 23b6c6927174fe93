import { completePairs, type Ranking, rank, type Series } from './series.js';

export interface MicOptions {
  /** A grid has at most n^alpha cells, and no more than `maxCells`. */
  alpha?: number;
  maxCells?: number;
  /** The search for k columns chooses among at most this many times k places to cut. */
  clumpFactor?: number;
}

/** Time grows with the square of the cells or faster. This is n^0.6 for 50,000 rows, so up to there nothing is capped. */
const MAX_CELLS = 660;

/**
 * The maximal information coefficient, by the ApproxMaxMI of Reshef and others (2011) and with their settings. It is 0
 * where either series is constant, and NaN for under four rows.
 */
export function mic(first: Series, second: Series, options: MicOptions = {}): number {
  const { alpha = 0.6, maxCells = MAX_CELLS, clumpFactor = 15 } = options;
  const [x, y] = completePairs(first, second).map(rank);
  const count = x.order.length;
  if (count < 4) return Number.NaN;
  const cells = Math.max(4, Math.min(maxCells, count ** alpha));
  const nLogN = new Float64Array(count + 1).map((_, n) => (n > 0 ? n * Math.log(n) : 0));
  let best = 0;
  for (const [across, up] of [
    [x, y],
    [y, x],
  ]) {
    const levelsAcross = across.order.map((row) => up.level[row]);
    for (let wantedRows = 2; 2 * wantedRows <= cells; wantedRows++) {
      const rowEnds = equalParts(up.starts, wantedRows);
      const rows = rowEnds.length - 1;
      if (rows < 2) continue;
      const rowOfLevel = new Int32Array(up.starts.length);
      for (let row = 0; row < rows; row++) rowOfLevel.fill(row, rowEnds[row], rowEnds[row + 1]);
      const rowAt = new Int32Array(count);
      for (let i = 0; i < count; i++) rowAt[i] = rowOfLevel[levelsAcross[i]];
      const maxColumns = Math.floor(cells / wantedRows);
      const clumps = clumpStarts(across, rowAt);
      const limit = clumpFactor * maxColumns;
      const cuts = clumps.length - 1 > limit ? equalParts(clumps, limit).map((clump) => clumps[clump]) : clumps;
      for (const [extra, information] of mostInformation(rowAt, rows, cuts, maxColumns, nLogN).entries()) {
        best = Math.max(best, information / Math.log(Math.min(extra + 2, rows)));
      }
    }
  }
  return Math.min(1, best);
}

/** Joins groups, given by where each starts, into parts of nearly one size. Gives each part's first group, and the end. */
function equalParts(starts: Int32Array, parts: number): Int32Array {
  const groups = starts.length - 1;
  const count = starts[groups];
  const firsts = [0];
  let partStart = 0;
  let wanted = count / parts;
  for (let group = 1; group < groups; group++) {
    if (Math.abs(starts[group + 1] - partStart - wanted) < Math.abs(starts[group] - partStart - wanted)) continue;
    partStart = starts[group];
    wanted = (count - partStart) / (parts - firsts.length);
    firsts.push(group);
  }
  return Int32Array.from([...firsts, groups]);
}

/** No best cut lies inside a run of points in one row, and none can part equal values. Gives the places that are left. */
function clumpStarts({ starts }: Ranking, rowAt: Int32Array): Int32Array {
  const mixed = -1;
  const clumps = new Int32Array(starts.length);
  let count = 0;
  let previous = mixed;
  for (let level = 0; level + 1 < starts.length; level++) {
    let row = rowAt[starts[level]];
    for (let i = starts[level] + 1; i < starts[level + 1]; i++) if (rowAt[i] !== row) row = mixed;
    if (row === mixed || row !== previous) clumps[count++] = starts[level];
    previous = row;
  }
  clumps[count] = rowAt.length;
  return clumps.subarray(0, count + 1);
}

/**
 * The most mutual information that 2, 3 and so on up to `maxColumns` columns can give, cutting only at `cuts`. A column
 * costs its points times the entropy of their rows. Costs add, so dynamic programming finds the cheapest columns.
 */
function mostInformation(
  rowAt: Int32Array,
  rows: number,
  cuts: Int32Array,
  maxColumns: number,
  nLogN: Float64Array,
): number[] {
  const last = cuts.length - 1;
  const columns = Math.min(maxColumns, last);
  const before = new Int32Array((last + 1) * rows);
  for (let cut = 1; cut <= last; cut++) {
    before.copyWithin(cut * rows, (cut - 1) * rows, cut * rows);
    for (let i = cuts[cut - 1]; i < cuts[cut]; i++) before[cut * rows + rowAt[i]]++;
  }
  const layers = Array.from({ length: columns }, () => new Layer(last));
  const costs = new Float64Array(last);
  for (let end = 1; end <= last; end++) {
    for (let start = 0; start < end; start++) {
      let cost = nLogN[cuts[end] - cuts[start]];
      for (let row = 0; row < rows; row++) cost -= nLogN[before[end * rows + row] - before[start * rows + row]];
      costs[start] = cost;
    }
    layers[0].cheapest[end] = costs[0];
    for (let k = 1; k < columns; k++) layers[k].extend(layers[k - 1].cheapest, costs, end);
  }
  return layers.slice(1).map(({ cheapest }) => (layers[0].cheapest[last] - cheapest[last]) / rowAt.length);
}

/** The search for one number of columns. */
class Layer {
  /** For each cut, the least cost of the points before it in no more columns than that. */
  readonly cheapest: Float64Array;
  /** Where the last column might still start. */
  private readonly starts: Int32Array;
  private count = 0;

  constructor(cuts: number) {
    this.cheapest = new Float64Array(cuts + 1);
    this.starts = new Int32Array(cuts);
  }

  /** `fewer` is the layer with one column less, and `costs` holds that of a column from each cut to `end`. */
  extend(fewer: Float64Array, costs: Float64Array, end: number): void {
    const { starts } = this;
    const bar = fewer[end];
    const count = this.count + 1;
    starts[count - 1] = end - 1;
    let least = bar;
    let kept = 0;
    for (let i = 0; i < count; i++) {
      const start = starts[i];
      const cost = fewer[start] + costs[start];
      if (cost < least) least = cost;
      // Cutting a column never raises its cost, so a start that does no better than `end` itself never will.
      starts[kept] = start;
      kept += +(cost < bar);
    }
    this.count = kept;
    this.cheapest[end] = least;
  }
}
