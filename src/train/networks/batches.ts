import type { Shapes } from '../../export/trace/trace.js';
import type { Random } from '../../learn/random.js';
import type { ExampleShape, Examples } from '../examples.js';
import { type Objective, TERM_COUNT } from './loss.js';
import type { Arrays } from './program.js';
import type { DropoutSpec } from './scope.js';

/** A mask is a stretch of a longer random list, which costs nothing to draw. It can start at this many places. */
const MASK_STARTS = 1 << 16;

export function inputShapes(shape: ExampleShape, batch: number): Shapes {
  return {
    window: [batch, shape.windowRows, shape.windowWidth],
    ...(shape.summaryWidth > 0 && { summary: [batch, shape.summaryWidth] }),
    ...(shape.appliedWidth > 0 && { applied: [batch, shape.appliedWidth] }),
  };
}

/** The inputs, and what the loss needs beside them. */
export function batchShapes({ network: { shape }, constraints }: Objective, batch: number): Shapes {
  return {
    ...inputShapes(shape, batch),
    targets: [batch, shape.horizons + 1],
    weights: [batch, shape.horizons + 1],
    ...(constraints && { drivers: [batch, TERM_COUNT], belowFounder: [batch, 1] }),
  };
}

/**
 * Gives a function that gathers the batch starting at `order[from]`, into the same arrays each time.
 * A graph has one batch size, so the last batch is filled up from the start of the order.
 */
export function gatherer(examples: Examples, shapes: Shapes, order: Uint32Array): (from: number) => Arrays {
  const sources = { ...examples, ...examples.mechanism } as unknown as Arrays;
  const parts = Object.entries(shapes).map(([name, [batch, ...rest]]) => {
    const width = rest.reduce((product, size) => product * size);
    return { name, batch, width, source: sources[name], gathered: new Float32Array(batch * width) };
  });
  const arrays = Object.fromEntries(parts.map(({ name, gathered }) => [name, gathered]));
  return (from) => {
    for (const { batch, width, source, gathered } of parts) {
      for (let slot = 0; slot < batch; slot++) {
        const start = order[(from + slot) % order.length] * width;
        gathered.set(source.subarray(start, start + width), slot * width);
      }
    }
    return arrays;
  };
}

export function inOrder(count: number): Uint32Array {
  return Uint32Array.from({ length: count }, (_, index) => index);
}

export function maskShapes(dropouts: DropoutSpec[], batch: number): Shapes {
  return Object.fromEntries(dropouts.map(({ width }, at) => [`mask${at}`, [width, batch]]));
}

/** Gives a function that draws a batch's dropout masks, scaled to keep each unit's mean. */
export function maskDrawer(dropouts: DropoutSpec[], batch: number, random: Random): () => Arrays {
  const names = Object.keys(maskShapes(dropouts, batch));
  const lists = dropouts.map(({ width, rate }) =>
    Float32Array.from({ length: width * batch + MASK_STARTS }, () => (random.next() < rate ? 0 : 1 / (1 - rate))),
  );
  return () =>
    Object.fromEntries(
      lists.map((list, at) => {
        const start = random.below(MASK_STARTS);
        return [names[at], list.subarray(start, start + list.length - MASK_STARTS)];
      }),
    );
}
