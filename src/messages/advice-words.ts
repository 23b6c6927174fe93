import type { NumericChannel } from '../drilling/channels.js';
import { signedPercent } from '../drilling/figures.js';
import { capitalised } from '../drilling/words.js';
import type { Advice, Control, PlainReason, Room, TestResult } from './advice.js';

/** How much hole an offered test is held for. */
export const TEST_M = 2;

/** Writes a canonical value with the reader's unit. */
export interface Units {
  text(channel: NumericChannel, canonical: number, digits?: number): string;
}

/** No sentence holds a comma, since the message is also a cell of a table. */
export interface AdviceWords {
  headline: string;
  explanation: string;
}

export const CONTROL_NAMES: Record<Control, string> = {
  rop: 'ROP',
  wob: 'WOB',
  diff_pressure: 'diff pressure',
  torque: 'torque',
  rpm: 'RPM',
};

type Figures = Omit<Advice, 'message'>;

export function limiterWords({ limiter, held_at }: Figures, units: Units): string | null {
  if (limiter === 'none') return 'Nothing is held at a setpoint';
  if (!limiter || held_at === null) return null;
  const value = units.text(limiter, held_at);
  return limiter === 'rop' ? `ROP is capped at ${value}` : `${capitalised(CONTROL_NAMES[limiter])} is held at ${value}`;
}

export function roomWords({ control, now, limit }: Room, units: Units): string {
  const name = capitalised(CONTROL_NAMES[control]);
  return now > limit
    ? `${name} is over its limit of ${units.text(control, limit)}`
    : `${name} has ${units.text(control, limit - now)} of room`;
}

function rangeWords({ pct, low_pct, high_pct }: NonNullable<Advice['gain']>): string {
  return `${signedPercent(pct)} (${signedPercent(low_pct)} to ${signedPercent(high_pct)})`;
}

export function testWords(test: Omit<TestResult, 'depth_m'>, units: Units): string {
  const { control, from, to, verdict } = test;
  const meaning = { gain: 'a gain', no_gain: 'no useful gain', unclear: 'not yet clear' }[verdict];
  const settings = `${units.text(control, to)} against ${units.text(control, from)}`;
  return `${capitalised(CONTROL_NAMES[control])} of ${settings} changed ROP by ${rangeWords(test)}: ${meaning}`;
}

function changeWords(advice: Figures, { control, from, to }: NonNullable<Advice['change']>, units: Units): AdviceWords {
  const { reason, gain, founder_wob_kn } = advice;
  const name = control === 'rop' ? 'the ROP cap' : CONTROL_NAMES[control];
  const [before, after, length] = [
    units.text(control, from),
    units.text(control, to),
    units.text('hole_depth', TEST_M, 0),
  ];
  // The driller may have moved on since this metre, so the words never say which way to go.
  const move = `Set ${name} to ${after}`;
  const say = (headline: string, explanation: string): AdviceWords => ({ headline, explanation });
  if (reason === 'test_running') return say(`Keep ${name} at ${after}`, `Go back to ${before} after ${length} in all.`);
  if (reason === 'test_ending') return say(`Put ${name} back to ${after}`, `The result follows within ${length}.`);
  if (reason === 'softer_rock')
    return say(move, `The rock is softer than where ${before} was tested and may founder sooner.`);
  if (reason === 'past_founder' && founder_wob_kn !== null)
    return say(move, `In tests ROP stopped rising at a WOB of about ${units.text('wob', founder_wob_kn)}.`);
  if (gain) return say(move, `The test points to ROP ${rangeWords(gain)} against ${before}.`);
  return say(`Test ${name} at ${after}`, `Hold it for ${length} and then go back to ${before}. No gain is promised.`);
}

function explain(advice: Figures, units: Units): string {
  const { limiter, founder_wob_kn } = advice;
  const reasons: Partial<Record<PlainReason, string>> = {
    no_parameters: 'It needs WOB and RPM.',
    not_rotating: 'Tests need rotary drilling with weight on the bit.',
    too_early: 'It is not yet clear what limits ROP.',
    nothing_held: 'Hold WOB steady for a while to be offered a test.',
    no_limits: `Set max_${limiter} or max_rpm to be offered a test.`,
    outside_limits: 'The rig is outside the configured limits.',
    rop_capped: 'Only a higher cap will drill faster. Set max_rop to be offered a test.',
    at_limit: 'The limits leave no room for a step up.',
    at_founder: `In tests ROP stopped rising at a WOB of about ${units.text('wob', founder_wob_kn ?? 0)}.`,
    tested: 'The latest tests give no reason to change it.',
    not_judged: 'The last test could not be judged. Another setpoint may have held the bit back.',
    settling: 'Keep it steady before the next test.',
    stand_ending: 'Too little of this stand is left for a test.',
    stick_slip: 'More weight would make the stick-slip worse.',
  };
  return reasons[advice.reason as PlainReason] ?? '';
}

/** The advice as a headline and its reason. The explanation is empty for a reason that this release does not know. */
export function adviceWords(advice: Figures, units: Units): AdviceWords {
  if (advice.change) return changeWords(advice, advice.change, units);
  return { headline: limiterWords(advice, units) ?? 'No advice', explanation: explain(advice, units) };
}
