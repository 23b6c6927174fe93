import type { ModelRunner, Tensors } from './runner.js';

interface Request {
  inputs: Tensors;
  resolve(outputs: Tensors): void;
  reject(error: unknown): void;
}

const batchSize = (tensors: Tensors): number => Object.values(tensors)[0].dims[0];

function joined(requests: Request[], size: number): Tensors {
  return Object.fromEntries(
    Object.entries(requests[0].inputs).map(([name, { dims, data }]) => {
      const all = new Float32Array((size * data.length) / dims[0]);
      let at = 0;
      for (const { inputs } of requests) {
        all.set(inputs[name].data, at);
        at += inputs[name].data.length;
      }
      return [name, { dims: [size, ...dims.slice(1)], data: all }];
    }),
  );
}

function slice(tensors: Tensors, start: number, size: number): Tensors {
  const part: Tensors = {};
  for (const [name, { dims, data }] of Object.entries(tensors)) {
    const width = data.length / dims[0];
    part[name] = { dims: [size, ...dims.slice(1)], data: data.subarray(start * width, (start + size) * width) };
  }
  return part;
}

/** Joins the runs that are asked of a member in one tick into one run. For small models, most of a run is overhead. */
export function batched(runner: ModelRunner): ModelRunner {
  const waiting = new Map<number, Request[]>();

  async function flush(member: number, requests: Request[]): Promise<void> {
    waiting.delete(member);
    try {
      const size = requests.reduce((sum, { inputs }) => sum + batchSize(inputs), 0);
      const outputs = await runner.run(member, joined(requests, size));
      let start = 0;
      for (const { inputs, resolve } of requests) {
        resolve(slice(outputs, start, batchSize(inputs)));
        start += batchSize(inputs);
      }
    } catch (error) {
      for (const { reject } of requests) reject(error);
    }
  }

  return {
    run: (member, inputs) =>
      new Promise((resolve, reject) => {
        const requests = waiting.get(member) ?? [];
        if (requests.push({ inputs, resolve, reject }) > 1) return;
        waiting.set(member, requests);
        queueMicrotask(() => flush(member, requests));
      }),
    close: () => runner.close(),
  };
}
