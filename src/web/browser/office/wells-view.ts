import { figure } from '../../../drilling/figures.js';
import { anchor, type Child, el } from '../../markup.js';
import type { ListedWell, OfficeApi } from '../../office-api.js';
import { type Column, counted, listing, localMinute, type Screen, under } from './screen.js';

const MOST_SHOWN = 300;

export function wellsView({ wells }: OfficeApi['wells'], { units, matches }: Screen): Child[] {
  const length = (metres: number | null): string => units.figure('hole_depth', metres, 0);
  const unit = units.name('hole_depth');
  const columns: Column<ListedWell>[] = [
    {
      title: 'Well and rig',
      kind: 'lead',
      cell: ({ id, well, rig }) => [anchor(`well?id=${id}`, el('b', well)), under(rig)],
    },
    {
      title: 'State',
      kind: 'lead.state',
      cell: ({ finished }) => (finished ? 'Finished' : el('span.good', 'Under way')),
    },
    { title: 'From', cell: ({ started }) => localMinute(started) },
    { title: 'To', cell: ({ ended }) => localMinute(ended) },
    {
      title: `Depth, ${unit}`,
      kind: 'number',
      cell: ({ top_m, bottom_m }) => top_m !== null && `${length(top_m)} to ${length(bottom_m)}`,
    },
    { title: `Footage, ${unit}`, kind: 'number', cell: ({ footage_m }) => length(footage_m) },
    { title: 'On bottom, h', kind: 'number', cell: ({ on_bottom_h }) => figure(on_bottom_h, 1) },
    {
      title: `ROP, ${units.name('rop')}`,
      kind: 'number',
      cell: ({ footage_m, on_bottom_h }) => units.figure('rop', footage_m / on_bottom_h),
    },
    {
      title: '',
      kind: 'lead.wide.links',
      cell: ({ id, rig, started }) => [
        started && anchor(`report?id=${id}&units=${units.set}`, 'Report'),
        anchor(`#/figures/${rig}`, 'Figures'),
      ],
    },
  ];
  const found = wells.filter(({ rig, well }) => matches(rig, well));
  const more = found.length - MOST_SHOWN;
  return [
    el(
      'section.card',
      found.length > 0 ? listing('wells', columns, found.slice(0, MOST_SHOWN)) : el('p', 'There is no such well yet.'),
      el(
        'p.footnote',
        `Times are in this browser's zone.${more > 0 ? ` Search to see ${counted(more, 'older well')}.` : ''}`,
      ),
    ),
  ];
}
