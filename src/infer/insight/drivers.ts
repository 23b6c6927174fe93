import type { History } from '../../features/history.js';
import { HORIZONS_M } from '../../features/horizons.js';
import { trailingLevels } from '../../features/outlook.js';
import { type OnlineLinear, predictLinear } from '../../learn/online-linear.js';
import type { Answer, Blend } from '../blend.js';
import type { Driver } from '../forecast.js';
import { learnerColumnNames } from '../learner-inputs.js';
import type { MemberForecast } from '../members.js';
import { percentChange } from './figures.js';

/** The target that is explained. */
export const EXPLAINED = HORIZONS_M.indexOf(10);
const MOST_DRIVERS = 4;

/** What each of the learners' inputs speaks for. */
const SOURCES = [
  ...learnerColumnNames(EXPLAINED).map((name) => (name.startsWith('stand.') ? 'connection' : name.split('.')[0])),
  'well_bias',
];

/** Splits the log of a forecast over the last ROP reading into parts that sum to it exactly. */
export function logEffects(answer: Answer, blend: Blend, history: History): Map<string, number> {
  const { question, experts, weights, trained } = answer;
  const effects = new Map<string, number>();
  const add = (input: string, effect: number): void => void effects.set(input, (effects.get(input) ?? 0) + effect);
  // A learner's output may have been capped, which scales all of its terms alike.
  const addTerms = (learner: OnlineLinear, effect: number): void => {
    const scale = effect / predictLinear(learner, question.x) || 0;
    for (let i = 0; i < SOURCES.length; i++) add(SOURCES[i], scale * learner.coefficients[i] * question.x[i]);
  };

  const trailing = trailingLevels(history)[EXPLAINED];
  add('rop', Math.log(trailing / history.row.lastRop));
  add('connection', Math.log(question.outlook.level / trailing));
  for (const [i, { name, logRatio }] of experts.entries()) {
    if (name === 'own') addTerms(blend.own, weights[i] * logRatio);
    else if (name === 'corrected') {
      add('model', weights[i] * (trained ?? 0));
      addTerms(blend.correction, weights[i] * (logRatio - (trained ?? 0)));
    } else add(name.startsWith('member') ? 'model' : 'rop', weights[i] * logRatio);
  }
  return effects;
}

export function leadingDrivers(effects: Map<string, number>): Driver[] {
  return [...effects]
    .sort(([, a], [, b]) => Math.abs(b) - Math.abs(a))
    .slice(0, MOST_DRIVERS)
    .map(([input, effect]) => ({ input, effect_pct: percentChange(effect, 1) }))
    .filter(({ effect_pct }) => effect_pct !== 0);
}

/** The mean attention of the members that have it, by their shares. Windows are lined up at the newest row. */
export function attentionOf(members: readonly MemberForecast[]): number[] | null {
  const rows = Math.max(0, ...members.map(({ attention }) => attention?.length ?? 0));
  const sums = new Array<number>(rows).fill(0);
  for (const { attention, share } of members) {
    if (!attention) continue;
    for (let i = 0; i < attention.length; i++) sums[rows - attention.length + i] += share * attention[i];
  }
  const total = sums.reduce((sum, each) => sum + each, 0);
  return total > 0 ? sums.map((sum) => Math.round((100 * sum) / total)) : null;
}
