import * as tf from '@tensorflow/tfjs-core';
import { FUSED_RECURRENT } from '../../export/trace/kernels.js';
import { throughSigmoid } from './gradients.js';
import { glorot, joined, type Matrix, type Scope, type Sequence, uniform } from './scope.js';

export type Cell = 'LSTM' | 'GRU';

/** Gates are stacked in ONNX's order: input, output, forget, candidate; and update, reset, candidate. */
interface CellWeights {
  input: Matrix;
  hidden: Matrix;
  bias: Matrix;
}

const FORGET_GATE = 2;

/** The state after each row, for a layer that starts from zero. */
export function recurrent(scope: Scope, cell: Cell, steps: Sequence, units: number): Sequence {
  const gates = units * (cell === 'LSTM' ? 4 : 3);
  const weights = {
    input: scope.weight(glorot(gates, steps[0].shape[0])),
    hidden: scope.weight(uniform([gates, units], 1 / Math.sqrt(units))),
    // An LSTM starts by remembering.
    bias: scope.weight({
      shape: [gates, 1],
      start: (_, index) => Number(cell === 'LSTM' && Math.floor(index / units) === FORGET_GATE),
    }),
  };
  if (scope.fused) return fused(cell, steps, weights);
  return cell === 'LSTM' ? lstm(steps, weights) : gru(steps, weights);
}

/** Both directions' states, each in the order of the window's rows. */
export function bothWays(scope: Scope, steps: Sequence, units: number): [Sequence, Sequence] {
  return [recurrent(scope, 'LSTM', steps, units), recurrent(scope, 'LSTM', steps.toReversed(), units).toReversed()];
}

function fused(operator: Cell, steps: Sequence, weights: CellWeights): Sequence {
  const x = tf.transpose(tf.reshape(joined(steps), [steps[0].shape[0], steps.length, -1]), [1, 2, 0]);
  const states = tf.engine().runKernel<tf.Tensor>(FUSED_RECURRENT, { x, ...weights }, { operator });
  return tf.split(tf.transpose(tf.reshape(states, [-1, states.shape[2] as number])), steps.length, 1);
}

function gru(steps: Sequence, { input, hidden, bias }: CellWeights): Sequence {
  let state: Matrix = tf.zeros([hidden.shape[1] as number, steps[0].shape[1] as number]);
  return steps.map((step) => {
    const [update, reset, candidate] = tf.split(tf.add(tf.matMul(input, step), bias), 3);
    const [pastUpdate, pastReset, pastCandidate] = tf.split(tf.matMul(hidden, state), 3);
    const fresh = tf.tanh(tf.add(candidate, tf.mul(tf.sigmoid(tf.add(reset, pastReset)), pastCandidate)));
    state = tf.add(fresh, tf.mul(tf.sigmoid(tf.add(update, pastUpdate)), tf.sub(state, fresh)));
    return state;
  });
}

/** What the way back needs of one row. `seen` is the row, the state before it and a one for the bias, stacked. */
const KEPT = ['seen', 'input', 'output', 'forget', 'candidate', 'earlierCell', 'squashed', 'state'] as const;
type LstmRow = Record<(typeof KEPT)[number], Matrix>;

/** Has a gradient of its own, which needs half the nodes of the tape's and one product for all the weights. */
function lstm(steps: Sequence, weights: CellWeights): Sequence {
  const layer = tf.customGrad((...given) => {
    const save = given.pop() as tf.GradSaveFunc;
    const [input, hidden, bias, ...rows] = given as Matrix[];
    const kept = lstmForward(rows, { input, hidden, bias });
    save([input, hidden, ...kept.flatMap((row) => KEPT.map((name) => row[name]))]);
    return {
      value: joined(kept.map((row) => row.state)),
      gradFunc: (dy: tf.Tensor, [input, hidden, ...saved]: tf.Tensor[]) => {
        const restored = rows.map(
          (_, row) => Object.fromEntries(KEPT.map((name, at) => [name, saved[row * KEPT.length + at]])) as LstmRow,
        );
        return lstmBackward(tf.split(dy, rows.length, 1), restored, input, hidden);
      },
    };
  });
  return tf.split(layer(weights.input, weights.hidden, weights.bias, ...steps), steps.length, 1);
}

function lstmForward(steps: Sequence, weights: CellWeights): LstmRow[] {
  const units = weights.hidden.shape[1] as number;
  const batch = steps[0].shape[1] as number;
  const all = tf.concat([weights.input, weights.hidden, weights.bias], 1);
  const [gateWeights, candidateWeights] = tf.split(all, [3 * units, units]);
  const ones = tf.ones([1, batch]);
  let state: Matrix = tf.zeros([units, batch]);
  let cell = state;
  return steps.map((step) => {
    const seen = tf.concat([step, state, ones]);
    const gates = tf.sigmoid(tf.matMul(gateWeights, seen));
    const [input, output, forget] = tf.split(gates, 3);
    const candidate = tf.tanh(tf.matMul(candidateWeights, seen));
    const earlierCell = cell;
    cell = tf.add(tf.mul(forget, cell), tf.mul(input, candidate));
    const squashed = tf.tanh(cell);
    state = tf.mul(output, squashed);
    return { seen, input, output, forget, candidate, earlierCell, squashed, state };
  });
}

/** The gradients of the input weights, the hidden weights, the bias and then each row, from those of the states. */
function lstmBackward(dStates: Sequence, rows: LstmRow[], inputWeights: Matrix, hiddenWeights: Matrix): Matrix[] {
  const dGates: Sequence = [];
  let carried: Matrix | undefined;
  for (let at = rows.length - 1; at >= 0; at--) {
    const { input, output, forget, candidate, earlierCell, squashed, state } = rows[at];
    const dState = carried ? tf.add(dStates[at], tf.matMul(hiddenWeights, dGates[at + 1], true)) : dStates[at];
    const byOutput = tf.mul(dState, state);
    const throughState = tf.sub(tf.mul(dState, output), tf.mul(byOutput, squashed));
    const dCell: Matrix = carried ? tf.add(carried, throughState) : throughState;
    const dCandidate = tf.mul(dCell, input);
    const byInput = tf.mul(dCandidate, candidate);
    carried = tf.mul(dCell, forget);
    dGates[at] = tf.concat([
      throughSigmoid(byInput, input),
      throughSigmoid(byOutput, output),
      throughSigmoid(tf.mul(carried, earlierCell), forget),
      tf.sub(dCandidate, tf.mul(byInput, candidate)),
    ]);
  }
  const dWeights = tf.matMul(joined(dGates), joined(rows.map((row) => row.seen)), false, true);
  const widths = [inputWeights.shape[1] as number, hiddenWeights.shape[1] as number, 1];
  return [...tf.split(dWeights, widths, 1), ...dGates.map((gates) => tf.matMul(inputWeights, gates, true))];
}
