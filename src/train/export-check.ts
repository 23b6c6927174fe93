import { openRunner } from '../infer/onnx-runtime.js';
import type { Examples, Fitted } from './examples.js';

const CHECKED_EXAMPLES = 128;
const TOLERANCE = 1e-4;

export class ExportMismatch extends Error {}

/** Throws unless the ONNX file gives what the trainer's own arithmetic does, so that no faulty export is shipped. */
export async function checkExport(name: string, fitted: Fitted, examples: Examples): Promise<void> {
  const { windowRows, windowWidth, summaryWidth, appliedWidth, horizons } = examples.shape;
  const count = Math.min(examples.count, CHECKED_EXAMPLES);
  const tensor = (all: Float32Array, ...dims: number[]): { dims: number[]; data: Float32Array } => ({
    dims: [count, ...dims],
    data: all.slice(0, (count * all.length) / examples.count),
  });
  const inputs = {
    window: tensor(examples.window, windowRows, windowWidth),
    summary: tensor(examples.summary, summaryWidth),
    applied: tensor(examples.applied, appliedWidth),
  };
  const trained = await fitted.predict({ ...examples, count });
  const runner = await openRunner([fitted.onnx]);
  const { ahead, expected } = await runner.run(0, inputs).finally(() => runner.close());
  for (const [i, wanted] of trained.entries()) {
    const [example, target] = [Math.floor(i / (horizons + 1)), i % (horizons + 1)];
    const given = target === horizons ? expected.data[example] : ahead.data[example * horizons + target];
    if (!(Math.abs(given - wanted) <= TOLERANCE)) {
      throw new ExportMismatch(`the exported ${name} gives ${given} where the trained one gives ${wanted}`);
    }
  }
}
