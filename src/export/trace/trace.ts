import * as tf from '@tensorflow/tfjs-core';
import { KERNELS } from './kernels.js';
import { Tracer } from './tracer.js';

export type Shapes = Record<string, readonly number[]>;
export type NamedTensors = Record<string, tf.Tensor>;
/** A pure function of tensors, written in tfjs ops. */
export type TensorFunction = (inputs: NamedTensors) => NamedTensors;

const BACKEND = 'onnx-trace';
const tracer = new Tracer();

tf.registerBackend(BACKEND, () => tracer, 0);
for (const [kernelName, kernel] of Object.entries(KERNELS)) {
  tf.registerKernel({
    kernelName,
    backendName: BACKEND,
    kernelFunc: ({ inputs, attrs }) => kernel(tracer, inputs as never, attrs as never),
  });
}

/** Runs `compute` once on shapes alone, and gives the ONNX file that does the same on numbers. */
export function trace(compute: TensorFunction, shapes: Shapes): Uint8Array {
  // A backend that needs no start-up is active as soon as this returns.
  void tf.setBackend(BACKEND);
  try {
    tf.tidy(() => {
      const inputs = Object.entries(shapes).map(([name, shape]) => [name, tracer.input(name, shape)]);
      for (const [name, tensor] of Object.entries(compute(Object.fromEntries(inputs)))) tracer.output(name, tensor);
    });
    return tracer.graph.toBytes();
  } finally {
    tracer.restart();
  }
}
