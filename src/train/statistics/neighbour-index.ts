import type { Gap } from '../../features/impute.js';
import type { Series } from './series.js';

/** Below this, testing a box costs more than it saves. */
const LEAF_ROWS = 64;
/** For each row of a leaf. V8 compiles a loop over a module's constant arrays into much faster code. */
const SQUARES = new Float64Array(LEAF_ROWS);
const UNSHARED = new Float64Array(LEAF_ROWS);
/** The half-width of a column that bounds nothing. Infinity would turn the arithmetic into NaN. */
const UNBOUNDED = 1e150;

/** A range of the index's rows. */
interface Box {
  start: number;
  end: number;
  /** Three numbers for each column: the middle of its values, their half-width, and 1 if any row has it or else 0. */
  bounds: Float64Array;
  children: [Box, Box] | undefined;
  /** A leaf's values, one column after another. */
  points: Float64Array;
}

interface Query {
  point: Float64Array;
  known: Int32Array;
  gaps: Gap[];
}

/** A k-d tree over rows with gaps, for the mean squared difference over the columns that two rows share. It is exact. */
export class NeighbourIndex {
  /** The table's rows in the tree's order. */
  readonly rows: Int32Array;
  private readonly scaled: Float64Array[];
  private readonly root: Box;

  constructor(
    private readonly columns: readonly Series[],
    scale: number[],
  ) {
    this.scaled = columns.map((column, i) =>
      new Float64Array(column).map((value) => (Number.isFinite(value) ? value / scale[i] : Number.NaN)),
    );
    this.rows = new Int32Array(columns[0]?.length ?? 0).map((_, row) => row);
    this.root = buildBox(this.scaled, this.rows, 0, this.rows.length);
  }

  /** Offers each of a row's gaps every other row that could be among its nearest donors. */
  search(row: number, gaps: Gap[]): void {
    if (gaps.length === 0) return;
    const point = new Float64Array(this.scaled.map((column) => column[row]));
    const known = new Int32Array([...point.keys()].filter((column) => !Number.isNaN(point[column])));
    this.visit(this.root, leastDistance(this.root, point, known), { point, known, gaps });
  }

  private visit(box: Box, distance: number, query: Query): void {
    const reach = reachInto(box, query.gaps);
    if (distance >= reach) return;
    if (!box.children) {
      this.offerAll(box, reach, query);
      return;
    }
    const first = leastDistance(box.children[0], query.point, query.known);
    const second = leastDistance(box.children[1], query.point, query.known);
    const nearer = second < first ? 1 : 0;
    this.visit(box.children[nearer], nearer ? second : first, query);
    this.visit(box.children[1 - nearer], nearer ? first : second, query);
  }

  private offerAll({ start, end, bounds, points }: Box, reach: number, { point, known, gaps }: Query): void {
    const count = end - start;
    let mostShared = 0;
    for (let i = 0; i < known.length; i++) {
      const column = known[i];
      if (bounds[3 * column + 2] === 0) continue;
      if (bounds[3 * column + 1] === UNBOUNDED) addPatchy(points, column * count, count, point[column]);
      else addComplete(points, column * count, count, point[column]);
      mostShared++;
    }
    for (let i = 0; i < count; i++) {
      const sum = SQUARES[i];
      const shared = mostShared - UNSHARED[i];
      SQUARES[i] = 0;
      UNSHARED[i] = 0;
      if (!(sum < reach * shared)) continue;
      for (const { column, donors } of gaps) donors.offer(sum / shared, this.columns[column][this.rows[start + i]]);
    }
  }
}

function addComplete(points: Float64Array, first: number, count: number, value: number): void {
  for (let i = 0; i < count; i++) {
    const difference = points[first + i] - value;
    SQUARES[i] += difference * difference;
  }
}

function addPatchy(points: Float64Array, first: number, count: number, value: number): void {
  for (let i = 0; i < count; i++) {
    const difference = points[first + i] - value;
    if (Number.isNaN(difference)) UNSHARED[i]++;
    else SQUARES[i] += difference * difference;
  }
}

/** How near a row of this box must be to help any of the gaps. */
function reachInto({ bounds }: Box, gaps: Gap[]): number {
  let reach = 0;
  for (let i = 0; i < gaps.length; i++) {
    if (bounds[3 * gaps[i].column + 2] > 0 && gaps[i].donors.reach > reach) reach = gaps[i].donors.reach;
  }
  return reach;
}

/** No row in the box is nearer than this. A column that only some of its rows have adds to the count alone. */
function leastDistance({ bounds }: Box, point: Float64Array, known: Int32Array): number {
  let sum = 0;
  let shared = 0;
  for (let i = 0; i < known.length; i++) {
    const at = 3 * known[i];
    const excess = Math.abs(point[known[i]] - bounds[at]) - bounds[at + 1];
    const outside = (excess + Math.abs(excess)) * 0.5;
    sum += outside * outside;
    shared += bounds[at + 2];
  }
  return shared > 0 ? sum / shared : Infinity;
}

/** Parts rows that lack a column from those that have it, so that the column can bound distances, then halves them. */
function buildBox(columns: Float64Array[], rows: Int32Array, start: number, end: number): Box {
  const bounds = new Float64Array(3 * columns.length);
  let widest = { column: 0, spread: 0, mean: 0 };
  let patchiest = { column: -1, lacking: 0 };
  for (const [column, values] of columns.entries()) {
    const { low, high, mean, lacking } = survey(values, rows, start, end);
    const present = lacking < end - start;
    bounds.set(lacking > 0 ? [0, UNBOUNDED, present ? 1 : 0] : [(low + high) / 2, (high - low) / 2, 1], 3 * column);
    if (present && high - low > widest.spread) widest = { column, spread: high - low, mean };
    if (present && lacking > patchiest.lacking) patchiest = { column, lacking };
  }
  if (end - start <= LEAF_ROWS) {
    const points = new Float64Array(
      columns.flatMap((values) => Array.from(rows.subarray(start, end), (row) => values[row])),
    );
    return { start, end, bounds, children: undefined, points };
  }
  const isPatchy = patchiest.column >= 0;
  const values = columns[isPatchy ? patchiest.column : widest.column];
  const limit = isPatchy ? Infinity : widest.mean;
  let middle = start;
  for (let at = start; at < end; at++) {
    const row = rows[at];
    if (!(values[row] < limit)) continue;
    rows[at] = rows[middle];
    rows[middle++] = row;
  }
  // Rows that are all alike are simply halved.
  if (middle === start || middle === end) middle = (start + end) >> 1;
  const children: Box['children'] = [buildBox(columns, rows, start, middle), buildBox(columns, rows, middle, end)];
  return { start, end, bounds, children, points: new Float64Array() };
}

function survey(
  values: Float64Array,
  rows: Int32Array,
  start: number,
  end: number,
): { low: number; high: number; mean: number; lacking: number } {
  let low = Infinity;
  let high = -Infinity;
  let sum = 0;
  let lacking = 0;
  for (let at = start; at < end; at++) {
    const value = values[rows[at]];
    if (Number.isNaN(value)) lacking++;
    else sum += value;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return { low, high, mean: sum / (end - start - lacking), lacking };
}
