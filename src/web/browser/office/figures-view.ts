import { type DisplayUnits, NO_VALUE } from '../../../drilling/display-units.js';
import { figure } from '../../../drilling/figures.js';
import { inWords } from '../../../drilling/words.js';
import { addingUp } from '../../adding-up.js';
import { bars } from '../../charts/bars.js';
import { legendKey } from '../../charts/pens.js';
import { STATE_COLOURS, stateColour } from '../../colours.js';
import { anchor, type Child, el, type Markup, percent, styled } from '../../markup.js';
import { CONNECTION_FIGURES, type ConnectionFigures, type PeriodFigures, type RigFigures } from '../../office-api.js';
import { choices } from '../page/choices.js';
import { type Column, counted, listing, type Screen, under } from './screen.js';

const PHASE_WORDS = ['Weight to slips', 'Slips to slips', 'Slips to weight', 'Weight to weight'];
const HOUR_MS = 3_600_000;

const minutes = (seconds: number | null): string => (seconds === null ? '–' : figure(seconds / 60, 1));

function statesOf({ state_h }: PeriodFigures): [state: string, hours: number][] {
  const order = [...STATE_COLOURS.keys()];
  return Object.entries(state_h).sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
}

function stateCell(period: PeriodFigures): Child[] {
  const lengthH = (Date.parse(period.to) - Date.parse(period.from)) / HOUR_MS;
  const states = statesOf(period);
  const parts = states.map(([state, hours]) =>
    styled(el('i'), { width: percent(hours / lengthH), background: `var(--${stateColour(state)})` }),
  );
  const words = states.flatMap(([state, hours]) =>
    hours < 0.05 ? [] : `${inWords(state).toLowerCase()}\u00a0${figure(hours, 1)}`,
  );
  return states.length > 0 ? [el('.stack', ...parts), under(words.join(', '))] : [];
}

function connectionCell({ connections }: PeriodFigures, best: ConnectionFigures): Child[] {
  if (connections.count === 0) return [];
  const phases = CONNECTION_FIGURES.slice(0, -1).map((name) => connections[name]);
  const quick = Number(connections.duration_s) <= Number(best.duration_s);
  return [
    el(quick ? 'span.good' : 'span', `${connections.count} × ${minutes(connections.duration_s)}`),
    under(phases.some((seconds) => seconds !== null) && phases.map(minutes).join(' / ')),
  ];
}

/** The footage by rotary and by slide, rounded so that they add up. */
function footageOf(
  { footage_m, rotary, slide }: PeriodFigures,
  units: DisplayUnits,
): Record<'rotary' | 'slide', string> {
  const known = [rotary, slide].map((part) => part?.footage_m ?? 0);
  const parts = [...known, footage_m - known[0] - known[1]].map((metres) => Number(units.value('hole_depth', metres)));
  const written = addingUp(parts, 0);
  return { rotary: written[0], slide: written[1] };
}

function columnsOf({ rig, best_quartile }: RigFigures, units: DisplayUnits, byShift: boolean): Column<PeriodFigures>[] {
  const [length, rate] = [units.name('hole_depth'), units.name('rop')];
  const clock = (time: string): string => time.slice(11, 16);
  const mode = (key: 'rotary' | 'slide'): Column<PeriodFigures> => ({
    title: `${inWords(key)}, ${length}`,
    kind: 'number',
    cell: (period) =>
      !!period[key]?.footage_m && [
        footageOf(period, units)[key],
        under(`at ${units.text('rop', period[key].rop_m_h)}`),
      ],
  });
  return [
    {
      title: byShift ? 'Shift' : 'Day',
      kind: 'lead.wide.period',
      cell: ({ from, to, wells }) => {
        const name = [el('b', from.slice(0, 10)), byShift && ` ${clock(from)}–${clock(to)}`];
        const report = `report?${new URLSearchParams({ rig, from, to, units: units.set })}`;
        return wells.length > 0 ? [anchor(report, ...name), under(wells.join(', '))] : [...name, under('No data')];
      },
    },
    {
      title: `Footage, ${length}`,
      kind: 'number',
      cell: ({ footage_m, wells }) => wells.length > 0 && units.figure('hole_depth', footage_m, 0),
    },
    {
      title: `ROP, ${rate}`,
      kind: 'number',
      cell: ({ rop_m_h, on_bottom_h }) =>
        rop_m_h !== null && [units.figure('rop', rop_m_h), under(`over ${figure(on_bottom_h, 1)} h`)],
    },
    mode('rotary'),
    mode('slide'),
    { title: 'Connections, min', kind: 'number.model', cell: (period) => connectionCell(period, best_quartile) },
    { title: 'Hours by state', kind: 'wide.states', cell: stateCell },
  ];
}

function connectionChart({ rig, whole: { connections }, best_quartile }: RigFigures): Child {
  if (connections.count === 0) return el('p', 'There was no connection in these days.');
  const values = (figures: ConnectionFigures): (number | null)[] =>
    CONNECTION_FIGURES.map((name) => (figures[name] === null ? null : figures[name] / 60));
  const series = [
    { name: `${rig}, median of ${counted(connections.count, 'connection')}`, values: values(connections) },
    {
      name: `The fleet's best quartile, of ${best_quartile.count.toLocaleString('en')}`,
      values: values(best_quartile),
      colour: 'green' as const,
    },
  ];
  return bars({ kind: 'bars', label: 'Minutes', groups: PHASE_WORDS, series, digits: 1 });
}

export function figuresView(figures: RigFigures, { units, render }: Screen): Child[] {
  const { rig, timezone, earlier, later, whole } = figures;
  const byShift = choices.period.value === 'shift';
  const periods = byShift ? figures.shifts : figures.days;
  const dates = figures.days.map(({ from }) => from.slice(0, 10));
  const keys = statesOf(whole).map(([state, hours], at) =>
    legendKey({ name: `${inWords(state)} ${figure(hours, 1)} h`, colour: stateColour(state) }, at, 'block'),
  );
  const tile = (title: string, value: string): Markup => el('.card.summary', el('h2', title), el('b', value));
  return [
    el(
      'h3.card',
      `${rig}, ${dates.length > 0 ? [...new Set([dates.at(-1), dates[0]])].join(' to ') : 'no data'}`,
      earlier && anchor(`#/figures/${rig}/${earlier}`, 'Earlier'),
      later && anchor(`#/figures/${rig}/${later}`, 'Later'),
      choices.period.control((period) => `By ${period}`, render),
    ),
    el(
      '.summaries',
      tile('Footage', units.length(whole.footage_m)),
      tile('ROP', units.text('rop', whole.rop_m_h)),
      tile('Slid', whole.slide ? `${footageOf(whole, units).slide} ${units.name('hole_depth')}` : NO_VALUE),
    ),
    el(
      'section.card',
      listing('figures', columnsOf(figures, units, byShift), periods),
      el('.legend', ...keys),
      el(
        'p.footnote',
        `Times are in ${timezone}, and ROP is on bottom. The rest of a bar has no data. Connections show their count and median, and under it the three phases. A date opens its report.`,
      ),
    ),
    el('section.card', el('h3', 'Connections against the fleet'), connectionChart(figures)),
  ];
}
