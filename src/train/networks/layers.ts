import * as tf from '@tensorflow/tfjs-core';
import { glorot, joined, type Matrix, type Scope, type Sequence, uniform } from './scope.js';

/** A fully connected layer, before its activation. */
export function dense(scope: Scope, x: Matrix, units: number): Matrix {
  const weights = scope.weight(glorot(units, x.shape[0]));
  return tf.add(tf.matMul(weights, x), scope.weight({ shape: [units, 1] }));
}

export interface Kernel {
  rows: number;
  columns: number;
  count: number;
}

/**
 * A convolution with zero padding and ReLU, then the mean of each row and the one before it.
 * Each step is [channels, columns * batch]. Working a row at a time keeps the values in the processor's cache.
 */
export function convolveAndPool(scope: Scope, steps: Sequence, columns: number, kernel: Kernel): Sequence {
  const taps = steps[0].shape[0] * kernel.rows * kernel.columns;
  // ReLU lets a factor through, so the mean's half is taken once from the weights rather than from every row.
  const weights = tf.mul(scope.weight(uniform([kernel.count, taps], Math.sqrt(6 / taps))), 0.5);
  // With no bias to start from, every ReLU would be linear or dead over inputs that run from 0 to 1.
  const bias = tf.mul(scope.weight(uniform([kernel.count, 1], 1 / Math.sqrt(taps))), 0.5);
  const widened = steps.map((step) => offsets(kernel.columns).map((by) => shiftColumns(step, columns, by)));
  const padding = widened[0].map(() => tf.zerosLike(steps[0]));
  const halves = steps.map((_, row) => {
    const patch = tf.concat(offsets(kernel.rows).flatMap((by) => widened[row + by] ?? padding));
    return tf.relu(tf.add(tf.matMul(weights, patch), bias));
  });
  return halves.map((half, row) => (row ? tf.add(half, halves[row - 1]) : half));
}

/** Where a kernel's taps lie. An even kernel reaches further back than forward. */
function offsets(extent: number): number[] {
  return Array.from({ length: extent }, (_, tap) => tap - Math.floor(extent / 2));
}

/** Each column takes the value `by` columns on, or zero past the edge. */
function shiftColumns(step: Matrix, columns: number, by: number): Matrix {
  if (by === 0) return step;
  const lost = Math.abs(by);
  if (lost >= columns) return tf.zerosLike(step);
  const grid = tf.reshape(step, [step.shape[0], columns, -1]);
  const [first, second] = tf.split(grid, by > 0 ? [lost, columns - lost] : [columns - lost, lost], 1);
  const parts = by > 0 ? [second, tf.zerosLike(first)] : [tf.zerosLike(second), first];
  return tf.reshape(tf.concat(parts, 1), step.shape);
}

export interface Attended {
  steps: Sequence;
  /** [batch, rows], each example's summing to 1. */
  attention: tf.Tensor;
}

/** Turns each row's score, [1, rows * batch], into its share of the attention, in both layouts. */
function shareOut(scores: Matrix, rows: number): { attention: tf.Tensor; shares: Matrix } {
  const attention = tf.softmax(tf.transpose(tf.reshape(scores, [rows, -1])));
  return { attention, shares: tf.reshape(tf.transpose(attention), [1, -1]) };
}

/** Additive attention: the mean of the states, weighted by a learnt score of each. */
export function attentionPool(scope: Scope, states: Sequence): { context: Matrix; attention: tf.Tensor } {
  const all = joined(states);
  const width = all.shape[0];
  const hidden = tf.tanh(dense(scope, all, width));
  const { attention, shares } = shareOut(tf.matMul(scope.weight(glorot(1, width)), hidden), states.length);
  return { context: tf.sum(tf.reshape(tf.mul(all, shares), [width, states.length, -1]), 1), attention };
}

/** Temporal pattern attention. Even attention leaves the states as they are, so the next layer starts well scaled. */
export function patternAttention(scope: Scope, states: Sequence): Attended {
  const all = joined(states);
  const { attention, shares } = shareOut(tf.tanh(dense(scope, all, 1)), states.length);
  return { steps: tf.split(tf.mul(all, tf.mul(shares, states.length)), states.length, 1), attention };
}

/** Scaled dot-product attention with one head. A row's attention is the mean of what all rows pay it. */
export function selfAttention(scope: Scope, states: Sequence): Attended {
  const all = joined(states);
  const [width, rows] = [all.shape[0], states.length];
  const project = (order: number[]): tf.Tensor =>
    tf.transpose(tf.reshape(tf.matMul(scope.weight(glorot(width, width)), all), [width, rows, -1]), order);
  const [queries, keys, values] = [project([2, 1, 0]), project([2, 0, 1]), project([2, 1, 0])];
  const shares = tf.softmax(tf.mul(tf.matMul(queries, keys), 1 / Math.sqrt(width)));
  const mixed = tf.reshape(tf.transpose(tf.matMul(shares, values), [2, 1, 0]), [width, -1]);
  return { steps: tf.split(mixed, rows, 1), attention: tf.mul(tf.sum(shares, 1), 1 / rows) };
}
