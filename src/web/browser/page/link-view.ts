import type { DisplayUnits } from '../../../drilling/display-units.js';
import { sentenceOf } from '../../../drilling/event.js';
import { duration } from '../../../drilling/words.js';
import { anchor, type Child, el, type Markup } from '../../markup.js';
import { wallSecond } from '../../wall-clock.js';
import { byId, fill } from '../dom.js';
import { choices } from './choices.js';
import type { Rig } from './rig.js';

/** A depth older than this is not yet stale, but its age is worth showing. */
const LATE_S = 10;

function alarm(rig: Rig, units: DisplayUnits): Child[] {
  const { link, heardAt, depthAgeS, moment } = rig;
  if (link === 'lost') {
    const silence = duration((Date.now() - heardAt) / 1000);
    return [
      el('b', 'No connection'),
      `Nothing from the ${moment?.office ? 'office' : 'gateway'} for ${silence}. Trying again.`,
    ];
  }
  if (link !== 'stale') return [];
  const doubt =
    !moment?.office?.silence &&
    Number(depthAgeS) < LATE_S &&
    (rig.conditionOf('hole_depth') ?? rig.conditionOf('bit_depth'));
  if (doubt) return [el('b', 'Bad rig data'), sentenceOf(doubt, units)];
  const since = depthAgeS === null ? 'No depth is arriving.' : `No depth has arrived for ${duration(depthAgeS)}.`;
  const cause = moment?.office?.silence ?? moment?.status.sources.find(({ error }) => error)?.error;
  return [el('b', 'No rig data'), since, cause && el('small', cause)];
}

export function clock(time: number): Markup {
  const [day, second] = wallSecond(time).split(' ');
  return el('time', el('span.day', `${day} `), second);
}

function reportQuery(): URLSearchParams {
  return new URLSearchParams({ id: new URLSearchParams(location.search).get('id') ?? '', units: choices.units.value });
}

/** Says whether what is on the page can be trusted. */
export function showLink(rig: Rig, units: DisplayUnits): void {
  const { link, depthAgeS, moment } = rig;
  const late = link === 'live' && depthAgeS !== null && depthAgeS > LATE_S;
  const words = {
    connecting: 'Connecting',
    live: 'Live',
    stale: 'No rig data',
    lost: 'No connection',
    finished: 'Finished',
  }[link];
  document.body.dataset.link = late ? 'late' : link;
  fill(byId('link'), late ? `Last data ${duration(depthAgeS)} ago` : words, clock(Date.now()));
  fill(byId('alarm'), ...alarm(rig, units));
  const problems = link === 'lost' || link === 'finished' ? 0 : (moment?.status.problems.length ?? 0);
  fill(
    byId('problems'),
    problems > 0 && anchor('#/health', `${problems} ${problems === 1 ? 'problem' : 'problems'}: see Health`),
  );
  if (!moment) return;
  const { status, office } = moment;
  const name = office ? `${status.rig}, ${office.well}` : status.rig;
  fill(byId('rig'), name);
  if (office)
    fill(
      byId('places'),
      anchor('./', 'Fleet'),
      anchor(`report?${reportQuery()}`, 'Report'),
      anchor(`./#/figures/${status.rig}`, 'Figures'),
    );
  document.title = `${name} · ${words} · rigcast`;
}
