import type { Advice } from '../../../infer/forecast.js';
import type { DisplayUnits } from '../../display-units.js';
import { signedPercent } from '../../figures.js';
import { capitalised } from '../../words.js';
import { byId, el, fill } from '../dom.js';
import { parameterMap } from './parameter-map.js';
import type { Rig } from './rig.js';

/** The headline says this already. */
const OPENING_WORDS = /^(No advice( yet)?|Hold):? /;

/** A step moves one control. */
function headline({ status, present, step }: Advice, units: DisplayUnits): string {
  if (!present || !step) return status === 'hold' ? 'Hold as it is' : 'No advice';
  const [wobChange, rpmChange] = [step.wob_kn / present.wob_kn - 1, step.rpm / present.rpm - 1];
  const [change, setting] =
    Math.abs(wobChange) > Math.abs(rpmChange)
      ? [wobChange, `WOB to ${units.text('wob', step.wob_kn)}`]
      : [rpmChange, `RPM to ${units.figure('rpm', step.rpm)}`];
  return capitalised(`${status === 'test' ? 'test: ' : ''}${change > 0 ? 'raise' : 'lower'} ${setting}`);
}

function explanation({ status, reason, gain, message }: Advice, units: DisplayUnits): string {
  if (status === 'test') return 'Hold it for a while to see how ROP answers. No gain is promised.';
  if (!gain) return capitalised(units.sentence(message.replace(OPENING_WORDS, '')));
  const [likely, least, most] = [gain.pct, gain.low_pct, gain.high_pct].map(signedPercent);
  return `${reason === 'past_founder' ? 'WOB is past the founder point. ' : ''}Expect ROP ${likely} (${least} to ${most}).`;
}

export function showAdvice(rig: Rig, units: DisplayUnits): void {
  const { forecast, grid, link } = rig;
  const [wob_kn, rpm] = [rig.now('wob'), rig.now('rpm')];
  const live = rig.drilling && wob_kn !== null && rpm !== null ? { wob_kn, rpm } : null;
  const advice = forecast?.advice;
  if (!advice) {
    fill(byId('advice'), el('.verdict', 'No advice'), el('p', link === 'live' && 'Waiting for new hole.'));
    return;
  }
  fill(
    byId('advice'),
    el(`.verdict.${advice.status}`, headline(advice, units)),
    el('p', explanation(advice, units)),
    ...(grid ? parameterMap(grid, advice, live, units) : []),
  );
}
