import * as tf from '@tensorflow/tfjs-core';

type Rule = Omit<tf.GradConfig, 'kernelName'>;
type Tensor = tf.Tensor;

/** The rule of a one-input op whose slope follows from its output. */
function fromOutput(slope: (dy: Tensor, y: Tensor) => Tensor, input = 'x'): Rule {
  return { outputsToSave: [true], gradFunc: (dy, [y]) => ({ [input]: () => slope(dy as Tensor, y) }) };
}

/** The rule of a broadcasting op, given each side's gradient before it is summed back to that side's shape. */
function broadcasting(ofA: (dy: Tensor, b: Tensor) => Tensor, ofB: (dy: Tensor, a: Tensor) => Tensor): Rule {
  const shrink = (gradient: Tensor, { shape }: Tensor): Tensor => {
    const axes = tf.backend_util.getReductionAxes(shape, gradient.shape);
    return tf.reshape(axes.length ? tf.sum(gradient, axes) : gradient, shape);
  };
  return {
    inputsToSave: ['a', 'b'],
    gradFunc: (dy, [a, b]) => ({ a: () => shrink(ofA(dy as Tensor, b), a), b: () => shrink(ofB(dy as Tensor, a), b) }),
  };
}

/** The rule of an op that only moves or adds up the values of `x`. */
function linear<Attrs>(back: (dy: Tensor, x: Tensor, attrs: Attrs) => Tensor): Rule {
  return { inputsToSave: ['x'], gradFunc: (dy, [x], attrs) => ({ x: () => back(dy as Tensor, x, attrs as Attrs) }) };
}

const same = (dy: Tensor): Tensor => dy;

const RULES: Record<string, Rule> = {
  Add: broadcasting(same, same),
  Sub: broadcasting(same, tf.neg),
  Multiply: broadcasting(tf.mul, tf.mul),
  Abs: { inputsToSave: ['x'], gradFunc: (dy, [x]) => ({ x: () => tf.mul(dy as Tensor, tf.sign(x)) }) },
  Exp: fromOutput(tf.mul),
  Relu: fromOutput((dy, y) => tf.mul(dy, tf.step(y))),
  Sigmoid: fromOutput((dy, y) => throughSigmoid(tf.mul(dy, y), y)),
  Tanh: fromOutput((dy, y) => tf.sub(dy, tf.mul(tf.mul(dy, y), y))),
  Softmax: fromOutput((dy, y) => tf.mul(tf.sub(dy, tf.sum(tf.mul(dy, y), -1, true)), y), 'logits'),
  ZerosLike: linear(tf.zerosLike),
  Reshape: linear((dy, x) => tf.reshape(dy, x.shape)),
  Transpose: linear<tf.TransposeAttrs>((dy, _, { perm }) =>
    tf.transpose(dy, tf.backend_util.getUndoAxesPermutation(perm)),
  ),
  Sum: linear<tf.SumAttrs>((dy, { shape }, { axis }) => {
    const axes = tf.util.parseAxisParam(axis, shape);
    const kept = shape.map((size, at) => (axes.includes(at) ? 1 : size));
    return tf.broadcastTo(tf.reshape(dy, kept), shape);
  }),
  SplitV: { gradFunc: (dy, _, { axis }) => ({ x: () => tf.concat([dy].flat(), axis as number) }) },
  Concat: {
    saveAllInputs: true,
    gradFunc: (dy, parts, { axis }) => {
      const sizes = parts.map(({ shape }) => shape[axis as number]);
      return Object.fromEntries(tf.split(dy as Tensor, sizes, axis as number).map((part, at) => [at, () => part]));
    },
  },
  // The networks multiply matrices only as they stand, with neither side transposed.
  BatchMatMul: {
    inputsToSave: ['a', 'b'],
    gradFunc: (dy, [a, b]) => ({
      a: () => tf.matMul(dy as Tensor, b, false, true),
      b: () => tf.matMul(a, dy as Tensor, true, false),
    }),
  },
  Identity: linear(same),
};

/** The gradient before a sigmoid, from its output `y` and the product of `y` with the gradient after it. */
export function throughSigmoid(product: Tensor, y: Tensor): Tensor {
  return tf.sub(product, tf.mul(product, y));
}

/**
 * The gradient of `loss` for each of `weights`, by tfjs's tape.
 *
 * The Node build of tfjs-core has the tape but none of the ops' rules, so those in use are given here. They are
 * set on each call because loading tfjs-node-gpu replaces them with its own, which need kernels the tracer lacks.
 */
export function gradientsOf(loss: (weights: Tensor[]) => Tensor, weights: Tensor[]): Tensor[] {
  for (const [kernelName, rule] of Object.entries(RULES)) tf.registerGradient({ kernelName, ...rule });
  return tf.grads((...given) => loss(given))(weights);
}
