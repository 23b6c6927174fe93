import type { Advice, AdviceGrid, AdviceStatus, Parameters } from '../../../infer/forecast.js';
import type { DisplayUnits } from '../../display-units.js';
import { figure, signedPercent } from '../../figures.js';
import { heatMap } from '../charts/heat-map.js';
import { byId, type Child, el, fill, percent, styled } from '../dom.js';
import type { Rig } from './rig.js';

const VERDICTS: Record<AdviceStatus, string> = {
  recommend: 'Try',
  test: 'Test',
  hold: 'Hold as it is',
  cannot_tell: 'No advice',
};

/** Where a value lies along an axis of cells' centres, from 0 to 1. */
function shareAlong(centres: number[], value: number): number {
  const after = centres.findIndex((centre) => centre >= value);
  const upper = after < 0 ? centres.length - 1 : Math.max(1, after);
  const cells = upper - 0.5 + (value - centres[upper - 1]) / (centres[upper] - centres[upper - 1]);
  return Number.isFinite(cells) ? Math.max(0, Math.min(1, cells / centres.length)) : 0.5;
}

function map(grid: AdviceGrid, { present, step, founder_wob_kn }: Advice, units: DisplayUnits): Child[] {
  const values = grid.rop_m_h.map((row) => row.map((rop) => units.value('rop', rop))).reverse();
  const element = heatMap({
    kind: 'heatmap',
    rows: grid.rpm.map((rpm) => figure(rpm, 0)).reverse(),
    columns: grid.wob_kn.map((wob) =>
      units.figure('wob', wob, (units.value('wob', grid.wob_kn[1] - grid.wob_kn[0]) ?? 0) < 1 ? 1 : 0),
    ),
    values,
    digits: values.flat().some((rop) => rop !== null && rop >= 10) ? 0 : 1,
  });
  const across = (wob: number): number => shareAlong(grid.wob_kn, wob);
  const down = (rpm: number): number => 1 - shareAlong(grid.rpm, rpm);
  const point = (name: string, at: Parameters | null): Child =>
    at && styled(el(`i.${name}`), { left: percent(across(at.wob_kn)), top: percent(down(at.rpm)) });
  const beyond = (side: string, size: string, limit: number | null, share: (limit: number) => number): Child =>
    limit !== null && share(limit) > 0 && styled(el(`i.limit.${side}`), { [size]: percent(share(limit)) });
  const { min_wob_kn, max_wob_kn, min_rpm, max_rpm } = grid.limits;
  const limits = [
    beyond('left', 'width', min_wob_kn, across),
    beyond('right', 'width', max_wob_kn, (wob) => 1 - across(wob)),
    beyond('top', 'height', max_rpm, down),
    beyond('bottom', 'height', min_rpm, (rpm) => 1 - down(rpm)),
  ];
  const founder = founder_wob_kn !== null && styled(el('i.founder'), { left: percent(across(founder_wob_kn)) });
  const cells = element.querySelector('.cells') as HTMLElement;
  for (const [at, metres] of grid.tried_m.toReversed().flat().entries()) {
    const cell = cells.children[at];
    // An untried cell may have an estimate, which is then shown without the weight of a colour.
    if (metres === 0) cell.replaceWith(el('.empty', cell.textContent));
    else if (cell.textContent === '') cell.className = 'tried';
  }
  cells.append(el('span.marks', ...limits, founder, point('now', present), point('step', step)));
  const key = (name: string, text: string): HTMLElement => el('span.key', el(`i.${name}`), text);
  return [
    el(
      '.axes',
      el('span', '↑ RPM'),
      el('span', `Expected ROP, ${units.name('rop')}`),
      el('span', `WOB, ${units.name('wob')} →`),
    ),
    element,
    el(
      '.legend',
      key('now', 'Now'),
      step && key('step', 'Advice'),
      key('empty', 'Untried'),
      limits.some(Boolean) && key('limit', 'Past a limit'),
      founder && key('founder', 'Founder'),
    ),
  ];
}

export function showAdvice({ forecast, grid, link }: Rig, units: DisplayUnits): void {
  const advice = forecast?.advice;
  if (!advice) {
    fill(byId('advice'), el('.verdict', VERDICTS.cannot_tell), el('p', link === 'live' && 'Waiting for new hole.'));
    return;
  }
  const { status, step, gain, message } = advice;
  const parameters = step && ` ${units.text('wob', step.wob_kn)}, ${units.text('rpm', step.rpm)}`;
  fill(
    byId('advice'),
    el(`.verdict.${status}`, VERDICTS[status], parameters),
    el(
      'p',
      gain
        ? `ROP ${signedPercent(gain.pct)}, likely ${signedPercent(gain.low_pct)} to ${signedPercent(gain.high_pct)}.`
        : message,
    ),
    ...(grid ? map(grid, advice, units) : []),
  );
}
