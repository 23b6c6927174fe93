import { InputError, messageOf } from '../../errors.js';
import { Random } from '../../learn/random.js';
import type { Examples } from '../examples.js';
import { type Engine, openEngine } from './engines.js';
import type { Objective } from './loss.js';
import type { Layout } from './scope.js';
import { ENGINE_NAMES, type EngineName, NETWORK_DEFAULTS } from './settings.js';
import { layoutOf, openTrainer, windowsPerSecond } from './trainer.js';

/** The first steps plan the memory and, on a GPU, choose the kernels. */
const WARM_UP_STEPS = 3;
const TIMED_STEPS = 10;
/** CUDA must win clearly, so that the choice, and with it a seed's result, does not turn on a noisy timing. */
const CUDA_ADVANTAGE = 1.2;

export type EngineProbe = { engine: EngineName } & ({ windows_per_s: number } | { error: string });

async function speedOf(engine: Engine, objective: Objective, layout: Layout, examples: Examples): Promise<number> {
  const trainer = await openTrainer(engine, objective, layout, examples, 1);
  try {
    await trainer.train(WARM_UP_STEPS);
    return windowsPerSecond([await trainer.train(TIMED_STEPS)]);
  } finally {
    await trainer.close();
  }
}

/** CUDA where it is present and trains this network faster, or else the CPU. */
export async function fastestEngine(objective: Objective, layout: Layout, examples: Examples): Promise<Engine> {
  const cpu = await openEngine('cpu');
  try {
    const cuda = await openEngine('cuda');
    const onCuda = await speedOf(cuda, objective, layout, examples);
    return onCuda > CUDA_ADVANTAGE * (await speedOf(cpu, objective, layout, examples)) ? cuda : cpu;
  } catch (thrown) {
    if (thrown instanceof InputError) return cpu;
    throw thrown;
  }
}

/** Times a few training steps of `att-lstm` on each engine, or says why it is absent and how to install it. */
export async function probeEngines(): Promise<EngineProbe[]> {
  const examples = randomExamples(NETWORK_DEFAULTS.batch, 10);
  const objective: Objective = {
    network: { name: 'att-lstm', shape: examples.shape, settings: NETWORK_DEFAULTS },
    loss: 'l2',
    count: examples.count,
  };
  const layout = layoutOf(objective);
  const probes: EngineProbe[] = [];
  for (const engine of ENGINE_NAMES) {
    if (engine === 'auto') continue;
    try {
      probes.push({
        engine,
        windows_per_s: await speedOf(await openEngine(engine), objective, layout, examples),
      });
    } catch (thrown) {
      probes.push({ engine, error: messageOf(thrown) });
    }
  }
  return probes;
}

/** Windows of 20 rows with one target, as in the papers. They are noise, good only for timing. */
export function randomExamples(count: number, features: number): Examples {
  const shape = { windowRows: 20, windowWidth: features, summaryWidth: 0, appliedWidth: 0, horizons: 0 };
  const random = new Random(1);
  const noise = (length: number): Float32Array => Float32Array.from({ length }, () => random.next());
  const window = noise(count * shape.windowRows * features);
  return {
    shape,
    count,
    window,
    summary: noise(0),
    applied: noise(0),
    targets: noise(count),
    weights: new Float32Array(count).fill(1),
  };
}
