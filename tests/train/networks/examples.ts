import { Random } from '../../../src/learn/random.js';
import type { ExampleShape, Examples } from '../../../src/train/examples.js';

export const SMALL = { units: 4, kernels: 3, batch: 8, ridge: 1, engine: 'cpu' } as const;
export const FULL_SHAPE = { windowRows: 4, windowWidth: 3, summaryWidth: 2, appliedWidth: 3, horizons: 2 };
export const PAPER_SHAPE = { windowRows: 4, windowWidth: 3, summaryWidth: 0, appliedWidth: 0, horizons: 0 };

/**
 * Made-up examples. Every target follows the window's first feature in all its rows, and `expected` also follows
 * the first applied parameter, by `wobEffect`. The hydraulic driver is absent, and some inputs are missing.
 */
export function madeUp(shape: ExampleShape, count: number, seed = 1, { wobEffect = 0.3, noise = 0.05 } = {}): Examples {
  const random = new Random(seed);
  const normals = (width: number) =>
    Float32Array.from({ length: count * width }, () => (random.next() < 0.02 ? Number.NaN : random.normal()));
  const cells = shape.windowRows * shape.windowWidth;
  const [window, summary, applied] = [cells, shape.summaryWidth, shape.appliedWidth].map(normals);
  const outputs = shape.horizons + 1;
  const wob = (example: number) => applied[example * shape.appliedWidth] || 0;
  const targets = Float32Array.from({ length: count * outputs }, (_, at) => {
    const example = Math.floor(at / outputs);
    const rows = window.subarray(example * cells, (example + 1) * cells);
    const level =
      rows.reduce((sum, value, cell) => sum + (cell % shape.windowWidth ? 0 : value || 0), 0) / shape.windowRows;
    return level + (at % outputs === shape.horizons ? wobEffect * wob(example) : 0) + noise * random.normal();
  });
  const drivers = Float32Array.from({ length: count * 3 }, (_, at) =>
    [0.5 * Math.exp(0.3 * wob(Math.floor(at / 3))), Number.NaN, 1].at(at % 3),
  );
  const rising = shape.appliedWidth ? [{ column: 0, step: 0.5 }] : [];
  const mechanism = { scale: 'log', drivers, rising, belowFounder: new Float32Array(count).fill(1) } as const;
  return {
    shape,
    count,
    window,
    summary,
    applied,
    targets,
    weights: new Float32Array(count * outputs).fill(1),
    mechanism,
  };
}

export function largestGap(a: ArrayLike<number>, b: ArrayLike<number>) {
  if (a.length !== b.length) throw new Error(`${a.length} values against ${b.length}`);
  return Array.from(a).reduce((largest, value, at) => Math.max(largest, Math.abs(value - b[at])), 0);
}
