import * as tf from '@tensorflow/tfjs-core';
import type { Random } from '../../learn/random.js';

/** A layer's values for a batch: [width, batch]. With the batch last, no weight matrix is repacked for a product. */
export type Matrix = tf.Tensor;
/** One matrix for each row of the window, oldest first. */
export type Sequence = Matrix[];

export interface WeightSpec {
  shape: [number, number];
  /** The value that an element starts from. Zero without it. */
  start?: (random: Random, index: number) => number;
  /** Whether weight decay acts on it. */
  decays?: boolean;
}

export interface DropoutSpec {
  width: number;
  rate: number;
}

/** Hands a network its weights and dropout masks, in the order in which it asks for them. */
export interface Scope {
  weight(spec: WeightSpec): tf.Tensor;
  /** Drops the same units from every matrix given. */
  dropout(steps: Sequence, rate: number): Sequence;
  /** Whether recurrent layers become ONNX's own operators, which serve quickly but have no gradient. */
  fused: boolean;
}

/** What a network asks of its scope. All weights are kept in one flat array, in this order. */
export class Layout implements Scope {
  readonly weights: WeightSpec[] = [];
  readonly dropouts: DropoutSpec[] = [];
  readonly fused = false;

  weight(spec: WeightSpec): tf.Tensor {
    this.weights.push(spec);
    return tf.zeros(spec.shape);
  }

  dropout(steps: Sequence, rate: number): Sequence {
    if (rate > 0) this.dropouts.push({ width: steps[0].shape[0], rate });
    return steps;
  }

  private get sizes(): number[] {
    return this.weights.map(({ shape }) => shape[0] * shape[1]);
  }

  get size(): number {
    return this.sizes.reduce((total, size) => total + size);
  }

  /** A flat array with a value for every element of every weight. */
  fill(value: (spec: WeightSpec, index: number) => number): Float32Array {
    const { sizes } = this;
    const flat = new Float32Array(this.size);
    let at = 0;
    this.weights.forEach((spec, weight) => {
      for (let index = 0; index < sizes[weight]; index++) flat[at++] = value(spec, index);
    });
    return flat;
  }

  /** Cuts the flat weights into their matrices. From an array they are constants. */
  unpack(flat: tf.Tensor | Float32Array): tf.Tensor[] {
    if (flat instanceof Float32Array) {
      let end = 0;
      return this.weights.map(({ shape }) => {
        const start = end;
        end += shape[0] * shape[1];
        return tf.tensor(flat.slice(start, end), shape);
      });
    }
    return tf.split(flat, this.sizes).map((part, at) => tf.reshape(part, this.weights[at].shape));
  }
}

/** A scope over given weights. Without masks, nothing is dropped. */
export function scopeOf(
  weights: tf.Tensor[],
  { masks, fused = false }: { masks?: Matrix[]; fused?: boolean } = {},
): Scope {
  let nextWeight = 0;
  let nextMask = 0;
  return {
    fused,
    weight: () => weights[nextWeight++],
    dropout(steps: Sequence, rate: number): Sequence {
      if (!masks || rate === 0) return steps;
      const mask = masks[nextMask++];
      return steps.map((step) => tf.mul(step, mask));
    },
  };
}

/** A weight matrix that starts uniform within `spread` of zero. */
export function uniform(shape: [number, number], spread: number): WeightSpec {
  return { shape, decays: true, start: (random) => random.between(-spread, spread) };
}

/** Glorot's start, which keeps the size of a signal through tanh and sigmoid layers. */
export function glorot(outputs: number, inputs: number): WeightSpec {
  return uniform([outputs, inputs], Math.sqrt(6 / (inputs + outputs)));
}

/** The rows of a sequence side by side: [width, rows * batch]. */
export function joined(steps: Sequence): Matrix {
  return tf.concat(steps, 1);
}
