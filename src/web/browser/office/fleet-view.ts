import type { DisplayUnits } from '../../../drilling/display-units.js';
import { figure } from '../../../drilling/figures.js';
import { duration, inWords } from '../../../drilling/words.js';
import { isUselessModel } from '../../../messages/model-score.js';
import { anchor, type Child, el, type Markup } from '../../markup.js';
import { FLEET_HORIZON_M, type FleetRig, type OfficeApi } from '../../office-api.js';
import { problemsIn, withoutCommands } from '../../sentences.js';
import { ON_PLAN_H } from '../page/plan-view.js';
import { type Column, counted, listing, type Screen, under } from './screen.js';

const LINK_WORDS = { no_data: 'No rig data', offline: 'Offline', idle: 'Idle' };
const FAILED_UPDATES = ['stalled', 'refused', 'rolled_back'];

function hours(minutes: number): string {
  return figure(minutes / 60, minutes < 600 ? 1 : 0);
}

function planCell({ plan }: FleetRig): Child[] {
  if (!plan) return [];
  const { ahead_h, basis } = plan;
  const standing = el(
    ahead_h > 0 ? 'span.good' : 'span.warning',
    `${figure(Math.abs(ahead_h), 1)} h ${ahead_h > 0 ? 'ahead' : 'behind'}`,
  );
  return [Math.abs(ahead_h) < ON_PLAN_H ? 'On plan' : standing, under(basis === 'drilling' && 'without trips')];
}

function updateCell({ update }: FleetRig): Child[] {
  if (!update || update.state === 'idle' || update.state === 'active') return [];
  const words = inWords(update.state) + (update.progress_pct === null ? '' : ` ${update.progress_pct}%`);
  return [el(FAILED_UPDATES.includes(update.state) ? 'span.warning' : 'span', words), under(update.model)];
}

function troubleCell(listed: FleetRig, units: DisplayUnits): Child[] {
  const { rig, open_alerts, missing, update } = listed;
  const problems = problemsIn(listed, units).map(withoutCommands);
  const refusal = FAILED_UPDATES.includes(update?.state ?? '') ? update?.reason : null;
  return [
    open_alerts > 0 && anchor(`#/alerts/${rig}`, el('b.warning', counted(open_alerts, 'open alert'))),
    ...[...problems, refusal].map((problem) => under(problem, 'warning')),
    under(missing > 0 && `${counted(missing, 'record')} still to come`),
  ];
}

function columnsIn(units: DisplayUnits): Column<FleetRig>[] {
  const rop = (value: number | null): string => units.figure('rop', value);
  return [
    {
      title: 'Rig and well',
      kind: 'lead',
      cell: ({ rig, well, well_id }) => [
        well_id === null ? el('b', rig) : anchor(`well?id=${well_id}`, el('b', rig)),
        under(well),
      ],
    },
    {
      title: 'State',
      kind: 'lead.state',
      cell: ({ link, state, activity, data_age_s }) => [
        link === 'live'
          ? inWords((activity === 'trip' || activity === 'connection' ? activity : state) ?? 'live')
          : el(link === 'idle' ? 'b' : 'b.bad', LINK_WORDS[link]),
        under(data_age_s === null ? 'no data yet' : `data ${duration(data_age_s)} old`),
      ],
    },
    {
      title: `Depth, ${units.name('hole_depth')}`,
      kind: 'number',
      cell: ({ depth_m }) => units.figure('hole_depth', depth_m, 0),
    },
    { title: `ROP, ${units.name('rop')}`, kind: 'number', cell: ({ rop_m_h }) => rop(rop_m_h) },
    {
      title: `Next ${units.stretch(FLEET_HORIZON_M)}`,
      kind: 'number',
      cell: ({ forecast, activity }) =>
        forecast && [
          el(activity === 'drilling' ? 'span' : 'span.aged', rop(forecast.rop_m_h)),
          under(`${rop(forecast.low_m_h)} to ${rop(forecast.high_m_h)}`),
        ],
    },
    {
      title: 'To target',
      kind: 'number',
      cell: ({ target, activity }) =>
        target && [
          el(activity === 'drilling' ? 'span' : 'span.aged', `${hours(target.minutes)} h`),
          under(`${hours(target.low_minutes)} to ${hours(target.high_minutes)}`),
        ],
    },
    { title: 'Against plan', kind: 'number', cell: planCell },
    {
      title: 'Model',
      kind: 'model',
      cell: ({ model, score, rule_ratio, model_ratio, model_weight }) => [
        model,
        under(
          score !== null &&
            `score ${figure(score, 2)}${rule_ratio === null ? '' : `, rule\u00a0${figure(rule_ratio, 2)}`}`,
          Number(score) > 1 ? 'warning' : '',
        ),
        model_ratio !== null &&
          under(
            `alone ${figure(model_ratio, 2)}, weight\u00a0${figure(Number(model_weight), 2)}`,
            isUselessModel(model_ratio, model_weight) ? 'warning' : '',
          ),
      ],
    },
    { title: 'Release', cell: updateCell },
    { title: 'Trouble', kind: 'wide.lead.trouble', cell: (rig) => troubleCell(rig, units) },
    {
      title: '',
      kind: 'lead.wide',
      cell: ({ rig, well_id }) => well_id !== null && anchor(`#/figures/${rig}`, 'Figures'),
    },
  ];
}

export function fleetView({ rigs, problems, set_aside }: OfficeApi['fleet'], { units, matches }: Screen): Child[] {
  const count = (test: (rig: FleetRig) => boolean): number => rigs.filter(test).length;
  const unseen = count(({ link }) => link === 'offline' || link === 'no_data');
  const alerting = count(({ open_alerts }) => open_alerts > 0);
  const tile = (title: string, value: number, verdict = ''): Markup =>
    el('.card.summary', el('h2', title), el(`b.${value > 0 ? verdict : ''}`, String(value)));
  const notes = [
    ...problems,
    ...(set_aside > 0
      ? [`${counted(set_aside, 'message')} could not be used. The database's view "rejects" says why.`]
      : []),
  ];
  const shown = rigs.filter(({ rig, well }) => matches(rig, well));
  return [
    el('ul.card.problems', ...notes.map((note) => el('li', note))),
    el(
      '.summaries',
      tile('Rigs', rigs.length),
      tile(
        'Drilling',
        count(({ rop_m_h }) => rop_m_h !== null),
        'good',
      ),
      tile('No data', unseen, 'bad'),
      tile('Alerting', alerting, 'warning'),
    ),
    el(
      'section.card',
      shown.length > 0
        ? listing('fleet', columnsIn(units), shown, ({ link }) => link)
        : el('p', rigs.length > 0 ? 'No rig or well has that name.' : 'No rig has reported yet.'),
      el(
        'p.footnote',
        `ROP is that of the last ${units.stretch(1)}. A grey forecast dates from the last drilling. A score is the forecasts' error as a share of assuming that ROP stays as it is, so under 1 is good. Rule is that error as a share of the best rule of thumb's. Alone is the score of the trained model by itself, and its weight is its say in the forecast.`,
      ),
    ),
  ];
}
