import { sentenceOf } from '../../../drilling/event.js';
import { anchor, type Child, el, type Markup } from '../../markup.js';
import type { ListedAlert, OfficeApi } from '../../office-api.js';
import { withCommands } from '../../sentences.js';
import { acknowledgeButton, NOT_ACKNOWLEDGED } from '../acknowledge.js';
import { type Column, listing, localMinute, type Screen, under } from './screen.js';

let failure: string | null = null;

function acknowledging(label: string, wanted: object, { refresh }: Screen): Markup {
  return acknowledgeButton(label, wanted, (taken) => {
    failure = taken ? null : NOT_ACKNOWLEDGED;
    return refresh();
  });
}

function outcomeOf({ cleared, acknowledged }: ListedAlert): Child[] {
  return [
    under(acknowledged && `Acknowledged ${localMinute(acknowledged)}`),
    under(cleared && `Ended ${localMinute(cleared)}`),
  ];
}

export function alertsView(lists: OfficeApi['alerts'], screen: Screen): Child[] {
  const { units, rig, matches } = screen;
  const columns = (last: Column<ListedAlert>['cell']): Column<ListedAlert>[] => [
    {
      title: 'Rig and well',
      kind: 'lead',
      cell: (alert) => [anchor(`well?id=${alert.well_id}`, el('b', alert.rig)), under(alert.event.well)],
    },
    {
      title: 'When and where',
      kind: 'lead.state',
      cell: ({ event }) => [localMinute(event.time), under(event.depth_m !== null && units.length(event.depth_m))],
    },
    {
      title: 'Alert',
      kind: 'lead.wide.sentence',
      cell: ({ event, count }) => [
        ...withCommands(sentenceOf(event, units)),
        under(count > 1 && `The latest of ${count} like it`),
      ],
    },
    { title: '', kind: 'lead.wide.outcome', cell: last },
  ];
  // They come in the order of their arrival, in which a rig that has been offline comes late.
  const [open, standing, past] = [lists.open, lists.standing, lists.past].map((list) =>
    list
      .filter((alert) => matches(alert.rig, alert.event.well))
      .sort((a, b) => Date.parse(b.event.time ?? '') - Date.parse(a.event.time ?? '') || 0),
  );
  const section = (name: string, title: string, alerts: ListedAlert[]): Child =>
    alerts.length > 0 && el('section.card', el('h3', title), listing(`alerts.${name}`, columns(outcomeOf), alerts));
  // While a search hides some, "all" would take in alerts that have not been seen.
  const all =
    open.length > 1 &&
    open.length === lists.open.length &&
    acknowledging('Acknowledge all', { through: lists.open[0].id, rig }, screen);
  return [
    el('ul.card.problems', failure && el('li', failure)),
    el(
      'section.card',
      el('h3', `Open alerts${rig ? ` on ${rig}` : ''}`, all),
      open.length > 0
        ? listing(
            'alerts.open',
            columns(({ id }) => acknowledging('Acknowledge', { id }, screen)),
            open,
          )
        : el('p', 'No alert is open.'),
    ),
    section('standing', 'Acknowledged, and not yet ended', standing),
    section(
      'past',
      'Earlier',
      past.filter(({ id }) => !standing.some((each) => each.id === id)),
    ),
    el('p.footnote', "Times are in this browser's zone."),
  ];
}
