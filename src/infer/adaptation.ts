import type { DepthRow } from '../drilling/depth-row.js';
import { SUMMARY_COLUMNS } from '../features/columns.js';
import { FeatureStream, type FeatureStreamState, type Features } from '../features/feature-stream.js';
import { EXPECTED, HORIZONS_M, type RowRate, ropAhead } from '../features/horizons.js';
import type { Recipe } from '../features/recipe.js';
import { PAPER_SMOOTHING } from '../features/savitzky-golay.js';
import { type Answer, ask, type Blend, emptyBlend, forgetModel, learn } from './blend.js';
import { BUILT_IN_MODEL } from './forecast.js';
import type { MemberForecast } from './members.js';

const unscaled = (name: string): Recipe['summary'][number] => ({ name, centre: 0, scale: 1 });

/** The inputs of the learners that adapt on the rig. All are log ratios or shares, so none needs fitting. */
const RECIPE: Recipe = {
  version: 1,
  smoothing: PAPER_SMOOTHING,
  window_rows: 1,
  window: [],
  summary: SUMMARY_COLUMNS.map(({ name }) => name)
    .filter((name) => !/since_dip|gamma|rough$|\.step/.test(name))
    .map(unscaled),
  applied: ['wob', 'rpm', 'flow_in', 'torque', 'spp'].map((channel) => unscaled(`${channel}.change`)),
};

/** A row whose horizons are not all drilled yet. */
interface Pending extends RowRate {
  model: string;
  answers: Answer[];
  settled: number;
}

export interface AdaptationState {
  features: FeatureStreamState;
  model: string;
  blends: Blend[];
  pending: Pending[];
  roughness: number;
}

export interface Answers {
  ahead: Answer[];
  expected: Answer | null;
}

function initialState(): AdaptationState {
  const width = RECIPE.summary.length + 1;
  return {
    features: { history: null, steps: [] },
    model: BUILT_IN_MODEL,
    blends: [...HORIZONS_M.map((length) => emptyBlend(length, width)), emptyBlend(1, width + RECIPE.applied.length)],
    pending: [],
    roughness: 0,
  };
}

function withBias(features: Features, applied: ArrayLike<number> = []): Float32Array {
  const x = new Float32Array(features.summary.length + applied.length + 1).fill(1);
  x.set(features.summary);
  x.set(applied, features.summary.length);
  return x;
}

/** Blends a model's forecasts with learners of the well being drilled. An outcome is used only once it is drilled. */
export class Adaptation {
  readonly state: AdaptationState;
  private readonly stream: FeatureStream;
  private readonly adapt: boolean;

  constructor(adapt: boolean, state: AdaptationState = initialState()) {
    this.adapt = adapt;
    this.state = state;
    this.stream = new FeatureStream(RECIPE, state.features);
  }

  /** `members` is null when the model took no part in this row. */
  push(row: DepthRow, model: string, members: MemberForecast[] | null): Answers {
    const { state } = this;
    if (members && model !== state.model) {
      state.blends.forEach(forgetModel);
      state.model = model;
    }
    const { now, before } = this.stream.push(row);
    const put = (target: number, features: Features, x: Float32Array): Answer => {
      const trained = (members ?? []).map(({ rop }, i) => ({ name: `member-${i}`, rop: rop[target] }));
      const question = { level: features.levels[target], x, roughness: state.roughness, members: trained };
      return ask(state.blends[target], question, this.adapt);
    };

    const expected = before && put(EXPECTED, before.features, withBias(before.features, before.applied));
    if (expected) learn(state.blends[EXPECTED], expected, row.rop, true);

    const { fast, slow } = state.features.history?.roughness ?? { fast: 0, slow: 0 };
    state.roughness = (fast + slow) / 2 + 0.05;
    const entry: Pending = {
      run: row.run,
      depth: row.depth,
      rop: row.rop,
      model: state.model,
      answers: [],
      settled: 0,
    };
    this.settle(entry);
    const x = withBias(now);
    entry.answers = HORIZONS_M.map((_, target) => put(target, now, x));
    return { ahead: entry.answers, expected };
  }

  private settle(newest: Pending): void {
    const { state } = this;
    const pending = state.pending.filter(({ run, settled }) => run === newest.run && settled < HORIZONS_M.length);
    pending.push(newest);
    state.pending = pending;
    for (const [i, entry] of pending.entries()) {
      for (; entry.depth + HORIZONS_M[entry.settled] <= newest.depth; entry.settled++) {
        const actual = ropAhead(pending, i, HORIZONS_M[entry.settled]);
        if (Number.isNaN(actual)) continue;
        learn(state.blends[entry.settled], entry.answers[entry.settled], actual, entry.model === state.model);
      }
    }
  }
}
