import * as tf from '@tensorflow/tfjs-core';
import { type Attributes, BATCH, type Dims, OnnxGraph } from '../onnx-graph.js';

/** Stands for a free batch size while tracing. It is prime, so any size that it divides holds the batch. */
export const ANY_BATCH = 65_521;

export interface Origin {
  operator: string;
  inputs: readonly string[];
  attributes: Attributes;
  /** The tensors that a Concat joined. */
  parts?: readonly tf.TensorInfo[];
  /** The names of all that a Split made. */
  outputs?: readonly string[];
}

/** What a traced tensor has in place of numbers: a constant, or a value in the graph. */
export type Traced = { constant: Float32Array } | { name: string; shape: readonly number[]; origin?: Origin };

export function tracedOf(tensor: tf.TensorInfo): Traced {
  return tensor.dataId as Traced;
}

/** The node that made a tensor, unless the tensor has been reshaped since. */
export function originOf(tensor: tf.TensorInfo): Origin | undefined {
  const traced = tracedOf(tensor);
  return 'name' in traced && tf.util.arraysEqual([...traced.shape], tensor.shape) ? traced.origin : undefined;
}

/** A tfjs backend that computes nothing: its kernels add nodes to an ONNX graph. */
export class Tracer extends tf.KernelBackend {
  graph = new OnnxGraph();
  /** Each node's and constant's outputs by what it is made of, so that nothing is in the graph twice. */
  private known = new Map<string, string[]>();

  restart(): void {
    this.graph = new OnnxGraph();
    this.known = new Map();
  }

  input(name: string, shape: readonly number[]): tf.Tensor {
    this.graph.input(name, dimsOf(shape));
    return tf.engine().makeTensorFromTensorInfo({ dataId: { name, shape }, shape: [...shape], dtype: 'float32' });
  }

  output(name: string, tensor: tf.Tensor): void {
    this.graph.output(name, this.nameOf(tensor), dimsOf(tensor.shape));
  }

  /** A tensor's name in the graph. Reshapes cost nothing until here, where a node needs a shape. */
  nameOf(tensor: tf.TensorInfo, shape: readonly number[] = tensor.shape): string {
    const traced = tracedOf(tensor);
    if ('constant' in traced) {
      const { constant } = traced;
      const bytes = Buffer.from(constant.buffer, constant.byteOffset, constant.byteLength);
      return this.once(`${shape}:${bytes.toString('latin1')}`, () => [this.graph.floats(constant, shape)])[0];
    }
    if (tf.util.arraysEqual([...traced.shape], [...shape])) return traced.name;
    return this.node('Reshape', [traced.name, this.ints(shape.map((size) => (size % ANY_BATCH ? size : -1)))]);
  }

  ints(values: readonly number[]): string {
    return this.once(`ints ${values}`, () => [this.graph.ints(values)])[0];
  }

  node(operator: string, inputs: readonly string[], attributes: Attributes = {}): string {
    return this.nodeWithOutputs(1, operator, inputs, attributes)[0];
  }

  nodeWithOutputs(count: number, operator: string, inputs: readonly string[], attributes: Attributes): string[] {
    return this.once(JSON.stringify([count, operator, inputs, attributes]), () =>
      this.graph.nodeWithOutputs(count, operator, inputs, attributes),
    );
  }

  /** Adds a node, and gives its output as a tensor. */
  emit(origin: Origin, shape: number[], dtype: tf.DataType = 'float32'): tf.TensorInfo {
    const name = this.node(origin.operator, origin.inputs, origin.attributes);
    return { dataId: { name, shape, origin } satisfies Traced, shape, dtype };
  }

  private once(key: string, make: () => string[]): string[] {
    const names = this.known.get(key) ?? make();
    this.known.set(key, names);
    return names;
  }

  override write(values: tf.backend_util.BackendValues): Traced {
    return { constant: values as Float32Array };
  }

  override incRef(): void {}

  override disposeData(): boolean {
    return false;
  }

  override numDataIds(): number {
    return 0;
  }
}

function dimsOf(shape: readonly number[]): Dims {
  return shape.map((size) => (size === ANY_BATCH ? BATCH : size));
}
