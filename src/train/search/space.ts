export type Value = number | string | boolean;

/** A list of values, in an order where neighbours are alike; or a range, which a grid cuts into `GRID_STEPS`. */
export type Dimension = readonly Value[] | { low: number; high: number; log?: boolean; whole?: boolean };

export type Space = Readonly<Record<string, Dimension>>;
export type Point = Record<string, Value>;

/** The CBT-LSTM paper's table 5. */
export const PAPER_SPACE: Space = {
  batch: [16, 32, 64, 128, 256],
  learningRate: [0.1, 0.01, 0.005, 0.001, 0.0005],
  dropout1: [0.1, 0.2, 0.3, 0.4, 0.5],
  dropout2: [0.1, 0.2, 0.3, 0.4, 0.5],
};

const GRID_STEPS = 5;
/** No setting is worth tuning more finely, and near-identical trials then count as one. */
const DIGITS = 3;

/** `place` runs from 0 to 1. */
function valueAt(dimension: Dimension, place: number): Value {
  if (!('low' in dimension)) return dimension[Math.min(dimension.length - 1, Math.floor(place * dimension.length))];
  const { low, high, log, whole } = dimension;
  const value = log ? low * (high / low) ** place : low + (high - low) * place;
  return Math.max(low, Math.min(high, whole ? Math.round(value) : Number(value.toPrecision(DIGITS))));
}

/** The point at a position in the unit cube, which has an axis for each dimension. */
export function pointAt(space: Space, position: readonly number[]): Point {
  return Object.fromEntries(Object.entries(space).map(([name, each], axis) => [name, valueAt(each, position[axis])]));
}

function gridValues(dimension: Dimension): Value[] {
  if (!('low' in dimension)) return [...new Set(dimension)];
  return [...new Set(Array.from({ length: GRID_STEPS }, (_, step) => valueAt(dimension, step / (GRID_STEPS - 1))))];
}

export function gridSize(space: Space): number {
  return Object.values(space).reduce((size, dimension) => size * gridValues(dimension).length, 1);
}

export function gridOf(space: Space): Point[] {
  return Object.entries(space).reduce<Point[]>(
    (points, [name, each]) => points.flatMap((point) => gridValues(each).map((value) => ({ ...point, [name]: value }))),
    [{}],
  );
}
