import type { DepthRow } from '../drilling/depth-row.js';
import { FeatureStream, type FeatureStreamState, type RowFeatures } from '../features/feature-stream.js';
import { EXPECTED } from '../features/horizons.js';
import type { Recipe } from '../features/recipe.js';
import { decodeRop } from '../features/target.js';
import type { Member } from './manifest.js';
import type { ModelRunner, Tensor, Tensors } from './runner.js';

export type MemberOutline = Pick<Member, 'recipe' | 'weight'>;

/** What one member of a bundle says at a row, on its own. */
export interface MemberForecast {
  /** ROP in m/h for each target. */
  rop: number[];
  /** Its share of the model; the members' shares sum to 1. */
  share: number;
  /** Over the window, oldest row first; null for a model with no attention. */
  attention: Float32Array | null;
}

function pair(first: Float32Array, second: Float32Array, ...dims: number[]): Tensor {
  const data = new Float32Array(2 * first.length);
  data.set(first);
  data.set(second, first.length);
  return { dims: [2, ...dims], data };
}

type ReadyFeatures = RowFeatures & { before: NonNullable<RowFeatures['before']> };

function isReady(features: RowFeatures): features is ReadyFeatures {
  return features.before?.features.ready === true;
}

/** One batch asks two things: what lies ahead of this row, and what the row should have made from the one before. */
function inputsFor({ now, before }: ReadyFeatures, recipe: Recipe): Tensors {
  return {
    window: pair(now.window, before.features.window, recipe.window_rows, recipe.window.length),
    summary: pair(now.summary, before.features.summary, recipe.summary.length),
    applied: pair(before.applied, before.applied, recipe.applied.length),
  };
}

function decode(
  { ahead, expected, attention }: Tensors,
  { now, before }: ReadyFeatures,
  recipe: Recipe,
  share: number,
): MemberForecast {
  const rop = now.outlooks.map(({ level }, target) =>
    target === EXPECTED
      ? decodeRop(recipe, expected.data[1], before.features.outlooks[EXPECTED].level)
      : decodeRop(recipe, ahead.data[target], level),
  );
  return { rop, share, attention: attention ? attention.data.slice(0, attention.data.length / 2) : null };
}

/** The model's own ROP for a target: its members' geometric mean. */
export function combinedRop(members: readonly MemberForecast[], target: number): number {
  return Math.exp(members.reduce((sum, { rop, share }) => sum + share * Math.log(rop[target]), 0));
}

/** Feeds depth rows to a bundle's members, and gives their own forecasts, with no blending or adaptation. */
export class Members {
  private readonly recipes: Recipe[] = [];
  private readonly streams: FeatureStream[];
  /** Members with the same recipe share a stream. */
  private readonly streamOf: number[];
  private readonly shares: number[];
  private readonly runner: ModelRunner;

  constructor(members: readonly MemberOutline[], runner: ModelRunner, state: FeatureStreamState[] = []) {
    const keys: string[] = [];
    this.streamOf = members.map(({ recipe }) => {
      const key = JSON.stringify(recipe);
      if (!keys.includes(key)) this.recipes[keys.push(key) - 1] = recipe;
      return keys.indexOf(key);
    });
    this.streams = this.recipes.map((recipe, i) => new FeatureStream(recipe, state[i]));
    const total = members.reduce((sum, { weight }) => sum + weight, 0);
    this.shares = members.map(({ weight }) => weight / total);
    this.runner = runner;
  }

  get state(): FeatureStreamState[] {
    return this.streams.map((stream) => stream.state);
  }

  /** Takes in a past row without running anything. */
  warm(row: DepthRow): void {
    for (const stream of this.streams) stream.push(row);
  }

  /** Null until the window has filled. Rejects when the runner fails or gives NaN; later rows are not affected. */
  async push(row: DepthRow): Promise<MemberForecast[] | null> {
    const features = this.streams.map((stream) => stream.push(row));
    if (!features.every(isReady)) return null;
    const inputs = features.map((each, i) => inputsFor(each, this.recipes[i]));
    return Promise.all(
      this.streamOf.map(async (stream, member) =>
        decode(
          await this.runner.run(member, inputs[stream]),
          features[stream],
          this.recipes[stream],
          this.shares[member],
        ),
      ),
    );
  }
}
