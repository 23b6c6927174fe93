import { advance, firstStanding, hoursAhead } from '../advice/plan/progress.js';
import type { DepthRow } from '../drilling/depth-row.js';
import type { DisplayUnits } from '../drilling/display-units.js';
import { figure, signedPercent } from '../drilling/figures.js';
import { type Plan, type PlanInterval, plannedHours } from '../drilling/plan.js';
import { inWords } from '../drilling/words.js';
import type { Block, Cell, Section } from '../web/document.js';
import { againstDepth, type DepthLine, hoursTo, planLines, thinned, timeAgainstDepth } from './depth-charts.js';
import { byInterval } from './interval-cells.js';
import { footageOf, spreadOf } from './run-summary.js';

/** A well against its plan, over the hole that has both rows and planned hours. */
export interface AgainstPlan {
  compared_m: number;
  planned_on_bottom_h: number;
  actual_on_bottom_h: number;
  /** As in a forecast's `plan`. */
  ahead_h: number;
  basis: 'clock' | 'drilling';
}

interface Compared {
  figures: AgainstPlan;
  /** After each row in the plan's hole: its depth, and the hours ahead on bottom and in all. */
  trail: { depth: number; onBottom: number; all: number }[];
}

export function compareWithPlan(plan: Plan, rows: readonly DepthRow[]): Compared | null {
  const standing = firstStanding();
  const trail: Compared['trail'] = [];
  let actualH = 0;
  for (const row of rows) {
    if (!advance(standing, plan, row)) continue;
    actualH += 1 / row.rop;
    trail.push({ depth: row.depth, onBottom: standing.onBottomH, all: hoursAhead(standing, plan).hours });
  }
  const { hours: ahead_h, basis } = hoursAhead(standing, plan);
  const planned_on_bottom_h = actualH + standing.onBottomH;
  const figures = { compared_m: trail.length, planned_on_bottom_h, actual_on_bottom_h: actualH, ahead_h, basis };
  return trail.length > 0 ? { figures, trail } : null;
}

function charts(plan: Plan, { trail, figures }: Compared, units: DisplayUnits): Block[] {
  let deepest = 0;
  const points = thinned(
    trail.map((each) => {
      deepest = Math.max(deepest, each.depth);
      return { ...each, deepest };
    }),
  );
  const actual = (basis: 'on_bottom' | 'clock'): DepthLine => ({
    name: 'Actual',
    colour: 'blue',
    points: points.map(({ depth, deepest, onBottom, all }) => [
      hoursTo(plan, deepest, basis) - (basis === 'clock' ? all : onBottom),
      depth,
    ]),
  });
  const inAll = figures.basis === 'clock' ? 'By the clock' : "With connections, and the plan's own flat time";
  return [
    timeAgainstDepth('On bottom', [...planLines(plan, 'on_bottom'), actual('on_bottom')], units),
    timeAgainstDepth(
      figures.basis === 'clock' || plan.has_flat_time ? inAll : 'With connections',
      [...planLines(plan, 'clock'), actual('clock')],
      units,
    ),
  ].map((chart) => ({ ...chart, half: true }));
}

function intervals(plan: Plan, rows: readonly DepthRow[], units: DisplayUnits): Block[] {
  const own = plan.intervals.map(({ top_m, bottom_m }) =>
    rows.filter(({ depth }) => depth - 0.5 >= top_m && depth - 0.5 < bottom_m),
  );
  const rops = own.map((each) => footageOf(each).rop_m_h);
  const stepped = (read: (interval: PlanInterval, at: number) => number | null | undefined): DepthLine['points'] =>
    plan.intervals.flatMap((interval, at) =>
      [interval.top_m, interval.bottom_m].map((depth): DepthLine['points'][number] =>
        read(interval, at) ? [Number(read(interval, at)), depth] : null,
      ),
    );
  const lines: DepthLine[] = [
    { name: 'Plan', colour: 'ink', points: stepped(({ rop_m_h }) => rop_m_h?.expected) },
    { name: 'Its 80% range', colour: 'muted', stroke: 'thin', points: stepped(({ rop_m_h }) => rop_m_h?.low) },
    { name: '', colour: 'muted', stroke: 'thin', points: stepped(({ rop_m_h }) => rop_m_h?.high) },
    { name: 'Actual', colour: 'blue', points: stepped((_, at) => rops[at]) },
  ];
  const setting = (
    channel: 'wob' | 'rpm',
    key: 'wob_kn' | 'rpm',
  ): [string, (interval: PlanInterval, at: number) => Cell][] => [
    [`${inWords(channel)} roadmap`, ({ roadmap }) => units.figure(channel, roadmap?.[key]?.median)],
    [
      `${inWords(channel)} run`,
      (_, at) => units.figure(channel, spreadOf(own[at].flatMap(({ readings }) => readings[channel] ?? []))?.median),
    ],
  ];
  return [
    againstDepth('ROP in each interval', `ROP, ${units.name('rop')}`, lines, units, (rop) => units.value('rop', rop)),
    { kind: 'text', text: `WOB and RPM are medians, and WOB is in ${units.name('wob')}.` },
    byInterval(plan, units, [
      [`Planned, ${units.name('rop')}`, ({ rop_m_h }) => units.figure('rop', rop_m_h?.expected)],
      [`Actual, ${units.name('rop')}`, (_, at) => units.figure('rop', rops[at])],
      [
        'Change',
        ({ rop_m_h }, at) => (rop_m_h && rops[at] ? signedPercent(100 * (rops[at] / rop_m_h.expected - 1)) : '–'),
      ],
      ...setting('wob', 'wob_kn'),
      ...setting('rpm', 'rpm'),
    ]),
  ];
}

export function againstPlanSection(
  title: string,
  plan: Plan,
  rows: readonly DepthRow[],
  compared: Compared,
  units: DisplayUnits,
): Section {
  const { compared_m, planned_on_bottom_h, actual_on_bottom_h, ahead_h, basis } = compared.figures;
  const counted =
    basis === 'clock'
      ? 'all time by the clock'
      : 'only drilling and connections, as the plan or the log has no other time';
  const plannedM = plannedHours(plan, plan.target_m).coveredM;
  const bridged = compared_m < plannedM - 1 ? " In the rest, the actual line goes on at the plan's pace." : '';
  return {
    title,
    blocks: [
      {
        kind: 'figures',
        figures: [
          { label: 'Planned on bottom', value: figure(planned_on_bottom_h, 1), unit: 'h' },
          { label: 'Actual on bottom', value: figure(actual_on_bottom_h, 1), unit: 'h' },
          { label: ahead_h < 0 ? 'Behind plan' : 'Ahead of plan', value: figure(Math.abs(ahead_h), 1), unit: 'h' },
        ],
      },
      {
        kind: 'text',
        text: `These are for the ${units.length(compared_m)} that were logged of the ${units.length(plannedM)} that plan ${plan.well} has hours for.${bridged} The last figure counts ${counted}.`,
      },
      ...charts(plan, compared, units),
      ...intervals(plan, rows, units),
    ],
  };
}
