import * as tf from '@tensorflow/tfjs-core';
import { type Attended, attentionPool, convolveAndPool, dense, patternAttention, selfAttention } from './layers.js';
import { bothWays, type Cell, recurrent } from './recurrent.js';
import type { Matrix, Scope, Sequence } from './scope.js';
import type { NetworkName, NetworkSettings } from './settings.js';

export interface Encoded {
  context: Matrix;
  /** [batch, rows] */
  attention?: tf.Tensor;
  /** Whether the paper puts a dense layer between the context and the output. */
  denseHead?: boolean;
}

/** Sums up a window as a context. */
type Encoder = (scope: Scope, window: Sequence, settings: NetworkSettings) => Encoded;

/** A recurrent layer's state at each row, and the state it ends with. */
type Reader = (scope: Scope, steps: Sequence, units: number) => { states: Sequence; last: Matrix };

const CONVOLUTIONS = 3;

function oneWay(cell: Cell): Reader {
  return (scope, steps, units) => {
    const states = recurrent(scope, cell, steps, units);
    return { states, last: states[states.length - 1] };
  };
}

const twoWay: Reader = (scope, steps, units) => {
  const [down, up] = bothWays(scope, steps, units);
  return {
    states: down.map((state, row) => tf.concat([state, up[row]])),
    last: tf.concat([down[down.length - 1], up[0]]),
  };
};

function plain(read: Reader): Encoder {
  return (scope, window, { units }) => ({ context: read(scope, window, units).last });
}

function attending(read: Reader): Encoder {
  return (scope, window, { units }) => attentionPool(scope, read(scope, window, units).states);
}

/** CBT-LSTM and its ablations: 2D convolutions, then two recurrent layers with attention between them. */
function convolutional(read: Reader, attend?: (scope: Scope, states: Sequence) => Attended): Encoder {
  return (scope, window, settings) => {
    const features = window[0].shape[0];
    const kernel = { rows: settings.kernelRows, columns: settings.kernelColumns, count: settings.kernels };
    let maps = window.map((row) => tf.reshape(row, [1, -1]));
    for (let layer = 0; layer < CONVOLUTIONS; layer++) maps = convolveAndPool(scope, maps, features, kernel);
    const flat = maps.map((map) => tf.reshape(map, [kernel.count * features, -1]));
    const states = scope.dropout(read(scope, flat, settings.units).states, settings.dropout1);
    const attended = attend?.(scope, states);
    const context = read(scope, attended?.steps ?? states, settings.units).last;
    return { context, attention: attended?.attention, denseHead: true };
  };
}

export const ENCODERS: Record<NetworkName, Encoder> = {
  ann: (scope, window, { units }) => ({ context: tf.relu(dense(scope, tf.concat(window), units)), denseHead: true }),
  lstm: plain(oneWay('LSTM')),
  gru: plain(oneWay('GRU')),
  bilstm: plain(twoWay),
  'att-lstm': attending(oneWay('LSTM')),
  'att-gru': attending(oneWay('GRU')),
  'cnn1d-lstm': (scope, window, { kernelRows, kernels, units }) => {
    const maps = convolveAndPool(scope, window, 1, { rows: kernelRows, columns: 1, count: kernels });
    return { context: oneWay('LSTM')(scope, maps, units).last };
  },
  'cbt-lstm': convolutional(twoWay, patternAttention),
  'cnn-lstm-tpa': convolutional(oneWay('LSTM'), patternAttention),
  'cnn-bilstm-selfattention': convolutional(twoWay, selfAttention),
  'cnn-bilstm': convolutional(twoWay),
};
