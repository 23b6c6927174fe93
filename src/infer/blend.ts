import { type Bounds, type Conformal, conformalBounds, learnConformal, seededConformal } from '../learn/conformal.js';
import { type ExpertRecords, expertWeights, recordError, type WeightingSettings } from '../learn/expert-weights.js';
import {
  emptyOnlineLinear,
  learnLinear,
  type OnlineLinear,
  type OnlineLinearSettings,
  predictLinear,
} from '../learn/online-linear.js';

/** What has been learnt on this rig about one target. Plain data. */
export interface Blend {
  lengthM: number;
  /** Learns the log ratio from this well alone. */
  own: OnlineLinear;
  /** Learns what the trained model gets wrong on this well. */
  correction: OnlineLinear;
  records: ExpertRecords;
  conformal: Conformal;
}

/** One question put to a blend. */
export interface Question {
  level: number;
  x: Float32Array;
  /** The size of recent swings in log ROP, which scales the interval. */
  roughness: number;
  /** Each trained member's ROP in m/h, by a name that is unique to the model. Empty when none took part. */
  members: { name: string; rop: number }[];
}

/** A blend's answer, with all that it needs to learn from the outcome. */
export interface Answer {
  question: Question;
  experts: { name: string; prior: number; logRatio: number }[];
  /** The members' mean, as a log ratio to the level. */
  trained: number | null;
  bounds: Bounds;
  rop: number;
  low: number;
  high: number;
}

/** A linear learner that has been surprised cannot move a forecast by more than this, as a log. */
const MAX_LINEAR = 1.5;
const CONFORMAL_RATE = 0.005;
const WEIGHTING: WeightingSettings = { memory: 0.993, sharpness: 8, trustCases: 30 };
const LINEAR: OnlineLinearSettings = { ridge: 100, memory: 0.998, leastResidual: 0.05 };

export function emptyBlend(lengthM: number, width: number): Blend {
  return {
    lengthM,
    own: emptyOnlineLinear(width),
    correction: emptyOnlineLinear(width),
    records: {},
    conformal: seededConformal(1),
  };
}

/** Drops what was learnt about a model that has been replaced. */
export function forgetModel(blend: Blend): void {
  blend.correction = emptyOnlineLinear(blend.own.coefficients.length);
  blend.records = Object.fromEntries(Object.entries(blend.records).filter(([name]) => name === 'own'));
}

function linear(model: OnlineLinear, x: Float32Array): number {
  return Math.max(-MAX_LINEAR, Math.min(MAX_LINEAR, predictLinear(model, x)));
}

/** Without `adapt`, the answer is the members' mean, or the level where there are none. */
export function ask(blend: Blend, question: Question, adapt: boolean): Answer {
  const { level, x, members, roughness } = question;
  const experts = members.map(({ name, rop }) => ({
    name,
    prior: 2 / members.length,
    logRatio: Math.log(rop / level),
  }));
  const trained = members.length > 0 ? experts.reduce((sum, { logRatio }) => sum + logRatio, 0) / members.length : null;
  let logRatio = trained ?? 0;
  if (adapt) {
    experts.push({ name: 'level', prior: 0.5, logRatio: 0 }, { name: 'own', prior: 1, logRatio: linear(blend.own, x) });
    if (trained !== null)
      experts.push({ name: 'corrected', prior: 2, logRatio: trained + linear(blend.correction, x) });
    const weights = expertWeights(blend.records, experts, WEIGHTING);
    logRatio = experts.reduce((sum, expert, i) => sum + weights[i] * expert.logRatio, 0);
  }
  const rop = level * Math.exp(logRatio);
  const bounds = conformalBounds(blend.conformal);
  const [low, high] = bounds.map((bound) => rop * Math.exp(bound * roughness));
  return { question, experts, trained, bounds, rop, low, high };
}

/** Learns from the ROP that followed an answer. `sameModel` is false when the model has changed since. */
export function learn(blend: Blend, answer: Answer, actual: number, sameModel: boolean): void {
  const { level, x, roughness } = answer.question;
  const logRatio = Math.log(actual / level);
  learnConformal(blend.conformal, Math.log(actual / answer.rop) / roughness, answer.bounds, CONFORMAL_RATE);
  learnLinear(blend.own, x, logRatio, LINEAR);
  if (sameModel && answer.trained !== null) learnLinear(blend.correction, x, logRatio - answer.trained, LINEAR);
  for (const expert of answer.experts) {
    if (!sameModel && expert.name !== 'own') continue;
    const error = Math.abs(level * Math.exp(expert.logRatio) - actual);
    recordError(blend.records, expert.name, error, Math.abs(level - actual), WEIGHTING);
  }
}
