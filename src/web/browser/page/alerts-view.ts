import type { DisplayUnits } from '../../../drilling/display-units.js';
import { sentenceOf } from '../../../drilling/event.js';
import { BIT_EVENTS } from '../../../drilling/events/bit.js';
import { duration } from '../../../drilling/words.js';
import type { OpenAlert } from '../../feed.js';
import { el, given, type Markup } from '../../markup.js';
import { withoutCommands } from '../../sentences.js';
import { dayAndTime } from '../../wall-clock.js';
import { acknowledgeButton, NOT_ACKNOWLEDGED } from '../acknowledge.js';
import { byId, fill } from '../dom.js';
import type { Rig } from './rig.js';

/** After this long, an alert about the hole is drawn in outline, so that it does not pass for the present. */
const FRESH_S = 1800;
/** More would leave no room for the tracks. The rest move up as these are acknowledged. */
const MOST_SHOWN = 3;
/** No line may end between a figure and its unit. */
const AFTER_FIGURE = /(?<=\d) /g;

let refusedId: number | null = null;

/** The other alerts are about the sensors. */
function ofHole({ event }: OpenAlert): boolean {
  return event.type in BIT_EVENTS;
}

function alertLine(alert: OpenAlert, rig: Rig, units: DisplayUnits, render: () => void): Markup {
  const { id, event, count } = alert;
  const ageS = rig.ageS(event.time);
  const [day, clock] = event.time === null ? [] : dayAndTime(event.time);
  const facts = [
    ageS === null ? day : `${duration(ageS)} ago`,
    event.depth_m !== null && `at ${units.length(event.depth_m)}`,
    count > 1 && `the latest of ${count}`,
  ];
  const fresh = ofHole(alert) && rig.link === 'live' && rig.activity !== 'trip' && Number(ageS) < FRESH_S;
  const line = el(
    `.alert.${fresh ? 'fresh' : ''}.${ofHole(alert) ? '' : 'sensor'}`,
    el('time', clock),
    el(
      'p',
      el('b', withoutCommands(sentenceOf(event, units)).replace(AFTER_FIGURE, '\u00a0')),
      ' ',
      el('small', refusedId === id ? NOT_ACKNOWLEDGED : facts.filter(Boolean).join(', ')),
    ),
    acknowledgeButton('Acknowledge', { id }, (taken) => {
      refusedId = taken ? null : id;
      if (taken) rig.acknowledged.add(id);
      render();
    }),
  );
  return given(line, { key: id });
}

/** What the hole did comes before the faults of sensors, so that no fault can push a drilling break off the page. */
export function showAlerts(rig: Rig, units: DisplayUnits, render: () => void): void {
  const open = (rig.moment?.alerts ?? []).filter(({ id }) => !rig.acknowledged.has(id));
  const isBreak = ({ event }: OpenAlert): number => Number(event.type === 'drilling_break');
  open.sort((a, b) => isBreak(b) - isBreak(a) || Number(ofHole(b)) - Number(ofHole(a)) || b.id - a.id);
  fill(
    byId('alerts'),
    ...open.slice(0, MOST_SHOWN).map((alert) => alertLine(alert, rig, units, render)),
    open.length > MOST_SHOWN && el('p.more', `And ${open.length - MOST_SHOWN} more: see Health.`),
  );
}
