import { trace } from '../../export/trace/trace.js';
import { Random } from '../../learn/random.js';
import type { Examples } from '../examples.js';
import { carriedOver, stepSize } from './adam.js';
import { batchShapes, gatherer, inOrder, maskDrawer } from './batches.js';
import type { Engine } from './engines.js';
import { batchLoss, type Objective } from './loss.js';
import type { Arrays } from './program.js';
import { Layout } from './scope.js';
import { compileStep } from './step.js';

/** With fewer examples than this, a thread spends most of a step on the overhead of its nodes. */
const LEAST_SHARE = 16;

export interface Trainer {
  /**
   * Takes this many steps through the examples, which are shuffled anew for each epoch.
   * Gives the windows it trained on and the seconds it took.
   */
  train(steps: number): Promise<Effort>;
  readonly stepsPerEpoch: number;
  /** The model so far: the moving average of the weights. */
  weights(): Float32Array;
  close(): Promise<unknown>;
}

export interface Effort {
  windows: number;
  seconds: number;
}

export function windowsPerSecond(efforts: Effort[]): number {
  const total = (part: keyof Effort): number => efforts.reduce((sum, effort) => sum + effort[part], 0);
  return Math.round(total('windows') / total('seconds'));
}

/** Finds the weights and masks that an objective asks for, by tracing it with no outputs. */
export function layoutOf(objective: Objective): Layout {
  const layout = new Layout();
  trace(
    (batch) => {
      batchLoss(layout, objective, batch);
      return {};
    },
    batchShapes(objective, 1),
  );
  return layout;
}

/** The most threads, up to `allowed`, that get equal and worthwhile shares of a batch. */
function threadsFor(batch: number, allowed: number): number {
  let threads = Math.max(1, Math.min(allowed, Math.floor(batch / LEAST_SHARE)));
  while (batch % threads) threads--;
  return threads;
}

export async function openTrainer(
  engine: Engine,
  objective: Objective,
  layout: Layout,
  examples: Examples,
  seed: number,
): Promise<Trainer> {
  const { settings } = objective.network;
  const batch = Math.min(settings.batch, examples.count);
  const threads = engine.compileCopies ? threadsFor(batch, settings.threads) : 1;
  const share = batch / threads;
  const stepsPerEpoch = Math.ceil(examples.count / batch);
  const step = await compileStep(engine, objective, layout, { threads, share });

  const random = new Random(seed);
  const start = layout.fill((spec, index) => spec.start?.(random, index) ?? 0);
  const shrink = layout.fill((spec) => (spec.decays ? Math.exp(-settings.learningRate * settings.weightDecay) : 1));
  const zeros = new Float32Array(start.length);
  let state: Arrays = { parameters: start, mean: zeros, variance: zeros, average: start };
  let taken = 0;

  const order = inOrder(examples.count);
  const gatherers = Array.from({ length: threads }, () => gatherer(examples, batchShapes(objective, share), order));
  const drawMasks = maskDrawer(layout.dropouts, share, random);

  async function takeStep(): Promise<void> {
    const place = taken++ % stepsPerEpoch;
    if (place === 0) random.shuffle(order);
    const shares = gatherers.map((gather, thread) => ({ ...gather(place * batch + thread * share), ...drawMasks() }));
    const averaged = Math.max(1, Math.min(taken, settings.averageEpochs * stepsPerEpoch));
    const rates = {
      stepSize: Float32Array.of(stepSize(settings.learningRate, taken)),
      averageRate: Float32Array.of(1 / averaged),
    };
    state = carriedOver(await step.run({ ...state, ...rates, shrink }, shares));
  }

  return {
    stepsPerEpoch,
    async train(steps: number): Promise<Effort> {
      const began = performance.now();
      for (let left = steps; left > 0; left--) await takeStep();
      return { windows: steps * batch, seconds: (performance.now() - began) / 1000 };
    },
    weights: () => state.average,
    close: step.close,
  };
}
