import * as tf from '@tensorflow/tfjs-core';
import type { Attributes } from '../onnx-graph.js';
import { ANY_BATCH, originOf, type Traced, type Tracer, tracedOf } from './tracer.js';

type Info = tf.TensorInfo;
/** tfjs types a kernel's inputs and attributes only by convention, so each kernel names its own. */
type Kernel = (tracer: Tracer, inputs: never, attributes: never) => Info | Info[];

/** The kernel that stands for a whole recurrent layer. Only the tracer has it. */
export const FUSED_RECURRENT = 'FusedRecurrent';

/** So steep that a hard sigmoid is a step. A comparison and a cast would be two passes. */
const STEP_SLOPE = 1e30;

function unary(operator: string, attributes: Attributes = {}, dtype?: tf.DataType): Kernel {
  return (tracer, { x }: { x: Info }) =>
    tracer.emit({ operator, inputs: [tracer.nameOf(x)], attributes }, x.shape, dtype);
}

function elementwise(tracer: Tracer, operator: string, operands: Info[]): Info {
  const shape = operands
    .map((operand) => operand.shape)
    .reduce((a, b) => tf.broadcast_util.assertAndGetBroadcastShape(a, b));
  return tracer.emit({ operator, inputs: operands.map((operand) => tracer.nameOf(operand)), attributes: {} }, shape);
}

function binary(operator: string): Kernel {
  return (tracer, { a, b }: { a: Info; b: Info }) => elementwise(tracer, operator, [a, b]);
}

/** A sum with a matrix product becomes one Gemm. */
function add(tracer: Tracer, { a, b }: { a: Info; b: Info }): Info {
  const shape = tf.broadcast_util.assertAndGetBroadcastShape(a.shape, b.shape);
  for (const [product, other] of [
    [b, a],
    [a, b],
  ]) {
    const origin = originOf(product);
    const whole = tf.util.arraysEqual(product.shape, shape);
    if (whole && origin?.operator === 'Gemm' && origin.inputs.length === 2) {
      return tracer.emit({ ...origin, inputs: [...origin.inputs, tracer.nameOf(other)] }, shape);
    }
  }
  return elementwise(tracer, 'Add', [a, b]);
}

function matMul(tracer: Tracer, { a, b }: { a: Info; b: Info }, attrs: tf.BatchMatMulAttrs): Info {
  const turned = (x: Info): Info => transpose(tracer, { x }, { perm: x.shape.length > 2 ? [0, 2, 1] : [1, 0] });
  // Gemm turns its right side while packing it, but its left side slowly, and anew for each row of the window.
  const left = attrs.transposeA ? turned(a) : a;
  const right = attrs.transposeB ? turned(b) : b;
  const shape = [...left.shape.slice(0, -1), ...right.shape.slice(-1)];
  if (shape.length > 2) {
    return tracer.emit(
      { operator: 'MatMul', inputs: [tracer.nameOf(left), tracer.nameOf(right)], attributes: {} },
      shape,
    );
  }
  const attributes = { transB: Number(attrs.transposeB) };
  return tracer.emit({ operator: 'Gemm', inputs: [tracer.nameOf(left), tracer.nameOf(b)], attributes }, shape);
}

function transpose(tracer: Tracer, { x }: { x: Info }, { perm }: tf.TransposeAttrs): Info {
  const shape = perm.map((axis) => x.shape[axis]);
  return tracer.emit({ operator: 'Transpose', inputs: [tracer.nameOf(x)], attributes: { perm } }, shape);
}

function concat(tracer: Tracer, parts: Info[], attrs: tf.ConcatAttrs): Info {
  const [axis] = tf.util.parseAxisParam(attrs.axis, parts[0].shape);
  const shape = tf.backend_util.computeOutShape(
    parts.map((part) => part.shape),
    axis,
  );
  const inputs = parts.map((part) => tracer.nameOf(part));
  const split = originOf(parts[0]);
  if (split?.operator === 'Split' && split.attributes.axis === axis && `${split.outputs}` === `${inputs}`) {
    return { dataId: { name: split.inputs[0], shape } satisfies Traced, shape, dtype: 'float32' };
  }
  return tracer.emit({ operator: 'Concat', inputs, attributes: { axis }, parts }, shape);
}

function split(tracer: Tracer, { x }: { x: Info }, attrs: tf.SplitVAttrs): Info[] {
  const [axis] = tf.util.parseAxisParam(attrs.axis, x.shape);
  const sizes = tf.backend_util.prepareSplitSize(x, attrs.numOrSizeSplits, axis);
  const shapes = sizes.map((size) => x.shape.with(axis, size));
  const joined = originOf(x)?.parts;
  if (joined && JSON.stringify(joined.map((part) => part.shape)) === JSON.stringify(shapes)) {
    return joined.map(({ dataId, shape, dtype }) => ({ dataId, shape, dtype }));
  }
  // With no sizes given, Split makes equal parts, whatever the batch size turns out to be.
  const inputs = [tracer.nameOf(x), ...(x.shape[axis] % ANY_BATCH ? [tracer.ints(sizes)] : [])];
  const outputs = tracer.nodeWithOutputs(sizes.length, 'Split', inputs, { axis });
  const origin = { operator: 'Split', inputs, attributes: { axis }, outputs };
  return shapes.map((shape, at) => ({
    dataId: { name: outputs[at], shape, origin } satisfies Traced,
    shape,
    dtype: 'float32',
  }));
}

function sum(tracer: Tracer, { x }: { x: Info }, { axis, keepDims }: tf.SumAttrs): Info {
  const axes = tf.util.parseAxisParam(axis, x.shape);
  const shape = x.shape.flatMap((size, at) => (axes.includes(at) ? (keepDims ? [1] : []) : [size]));
  const inputs = [tracer.nameOf(x), tracer.ints(axes)];
  return tracer.emit({ operator: 'ReduceSum', inputs, attributes: { keepdims: Number(keepDims) } }, shape);
}

/** `x` is [rows, batch, width], and the weights are constants in ONNX's layout. Gives [rows, batch, units]. */
function fusedRecurrent(
  tracer: Tracer,
  { x, input, hidden, bias }: Record<'x' | 'input' | 'hidden' | 'bias', Info>,
  { operator }: { operator: 'LSTM' | 'GRU' },
): Info {
  const [gates, units] = hidden.shape;
  // ONNX has a second bias, on the recurrent side, which stays zero.
  const biases = new Float32Array(2 * gates);
  biases.set((tracedOf(bias) as { constant: Float32Array }).constant);
  const inputs = [
    tracer.nameOf(x),
    tracer.nameOf(input, [1, ...input.shape]),
    tracer.nameOf(hidden, [1, ...hidden.shape]),
    tracer.graph.floats(biases, [1, 2 * gates]),
  ];
  const attributes = { hidden_size: units, ...(operator === 'GRU' && { linear_before_reset: 1 }) };
  const [rows, batch] = x.shape;
  return { ...tracer.emit({ operator, inputs, attributes }, [rows, 1, batch, units]), shape: [rows, batch, units] };
}

/** The tfjs kernels that the networks, their gradients and the optimiser come down to. */
export const KERNELS: Record<string, Kernel> = {
  Abs: unary('Abs'),
  Exp: unary('Exp'),
  IsNan: unary('IsNaN', {}, 'bool'),
  Neg: unary('Neg'),
  Relu: unary('Relu'),
  Sigmoid: unary('Sigmoid'),
  Sign: unary('Sign'),
  Sqrt: unary('Sqrt'),
  Step: unary('HardSigmoid', { alpha: { float: STEP_SLOPE }, beta: { float: 0 } }),
  Tanh: unary('Tanh'),
  Add: add,
  Multiply: binary('Mul'),
  RealDiv: binary('Div'),
  Sub: binary('Sub'),
  BatchMatMul: matMul,
  Concat: concat,
  SplitV: split,
  Sum: sum,
  Transpose: transpose,
  [FUSED_RECURRENT]: fusedRecurrent,
  Identity: (_, { x }: { x: Info }) => ({ dataId: x.dataId, shape: x.shape, dtype: x.dtype }),
  Reshape: (_, { x }: { x: Info }, { shape }: tf.ReshapeAttrs) => ({
    dataId: x.dataId,
    shape: tf.util.inferFromImplicitShape(shape, tf.util.sizeFromShape(x.shape)),
    dtype: x.dtype,
  }),
  Select: (tracer, { condition, t, e }: Record<'condition' | 't' | 'e', Info>) =>
    elementwise(tracer, 'Where', [condition, t, e]),
  Softmax: (tracer, { logits }: { logits: Info }) =>
    tracer.emit({ operator: 'Softmax', inputs: [tracer.nameOf(logits)], attributes: {} }, logits.shape),
  Tile: (tracer, { x }: { x: Info }, { reps }: tf.TileAttrs) =>
    tracer.emit(
      { operator: 'Tile', inputs: [tracer.nameOf(x), tracer.ints(reps)], attributes: {} },
      x.shape.map((size, axis) => size * reps[axis]),
    ),
  ZerosLike: (tracer, { x }: { x: Info }) => {
    const free = x.shape.some((size) => size % ANY_BATCH === 0);
    const shape = free ? tracer.node('Shape', [tracer.nameOf(x)]) : tracer.ints(x.shape);
    return tracer.emit({ operator: 'ConstantOfShape', inputs: [shape], attributes: {} }, x.shape);
  },
};
