import { createRequire } from 'node:module';
import type { InferenceSession } from 'onnxruntime-node';
import type { ModelRunner, Tensors } from './runner.js';

export type OnnxRuntime = typeof import('onnxruntime-node');

export const PROVIDERS = ['tensorrt', 'cuda', 'cpu'] as const;
export type Provider = (typeof PROVIDERS)[number];

export interface RuntimeOptions {
  provider?: Provider;
  threads?: number;
  /** The folder of a custom onnxruntime-node build. */
  runtime?: string;
}

/** The only place that loads ONNX Runtime, whose telemetry must be switched off first. */
export function loadOnnxRuntime(runtime = 'onnxruntime-node'): OnnxRuntime {
  process.env.ORT_DISABLE_TELEMETRY = '1';
  const loaded: OnnxRuntime = createRequire(import.meta.url)(runtime);
  // Its errors reach us as exceptions. Logged as well, a probe for an absent GPU would look like a fault.
  if (loaded.env) loaded.env.logLevel = 'fatal';
  return loaded;
}

export function openSession(onnx: Uint8Array, options: RuntimeOptions = {}): Promise<InferenceSession> {
  return loadOnnxRuntime(options.runtime).InferenceSession.create(onnx, {
    executionProviders: [options.provider ?? 'cpu'],
    intraOpNumThreads: options.threads ?? 1,
    interOpNumThreads: 1,
    logSeverityLevel: 3,
  });
}

/** Runs ONNX files in this process. Each run blocks the thread. */
export async function openRunner(members: readonly Uint8Array[], options: RuntimeOptions = {}): Promise<ModelRunner> {
  const { Tensor } = loadOnnxRuntime(options.runtime);
  const sessions = await Promise.all(members.map((onnx) => openSession(onnx, options)));
  return {
    async run(member: number, inputs: Tensors): Promise<Tensors> {
      const session = sessions[member];
      const feeds = session.inputNames.map((name) => [name, new Tensor(inputs[name].data, inputs[name].dims)]);
      const outputs = Object.entries(await session.run(Object.fromEntries(feeds)));
      return Object.fromEntries(outputs.map(([name, { dims, data }]) => [name, { dims, data: data as Float32Array }]));
    },
    async close(): Promise<void> {
      await Promise.all(sessions.map((session) => session.release()));
    },
  };
}
