import type { DisplayUnits } from '../drilling/display-units.js';
import { figure, signedPercent } from '../drilling/figures.js';
import type { Plan, PlanInterval } from '../drilling/plan.js';
import { capitalised, inWords } from '../drilling/words.js';
import { ALIGNED_BY, leftOutErrorPct } from '../plan/explain.js';
import type { Planning } from '../plan/make-plan.js';
import { SETTINGS } from '../plan/offset.js';
import { bestCompositeH } from '../plan/results.js';
import type { Block, Cell, HtmlDocument, Section } from '../web/document.js';
import { type DepthLine, hoursTo, planLines, type TimeBasis, timeAgainstDepth, wellPen } from './depth-charts.js';
import { between, byInterval, digitsOf } from './interval-cells.js';
import { roadmapSection } from './roadmap-section.js';

/** An offset's line starts from the plan's wherever its own log does, so that its slope can be compared. */
function lineOf(plan: Plan, hours: readonly (number | null)[], basis: TimeBasis): DepthLine['points'] {
  let elapsed = 0;
  return plan.intervals.flatMap(({ top_m, bottom_m }, at): DepthLine['points'] => {
    const [start, own] = [elapsed, hours[at]];
    elapsed += own ?? hoursTo(plan, bottom_m, basis) - hoursTo(plan, top_m, basis);
    return own === null
      ? [null]
      : [
          [start, top_m],
          [elapsed, bottom_m],
        ];
  });
}

function daysAgainstDepth({ plan, offsets, bestH }: Planning, units: DisplayUnits): Section {
  const wells = (basis: 'on_bottom' | 'clock'): DepthLine[] =>
    offsets.flatMap(({ name, onBottomH, totalH }, at) => {
      const hours = basis === 'clock' ? totalH : onBottomH;
      return hours
        ? { ...wellPen(name, at, offsets.length, 'Offsets'), stroke: 'thin', points: lineOf(plan, hours, basis) }
        : [];
    });
  const best: DepthLine = { name: 'Best composite', colour: 'muted', points: lineOf(plan, bestH, 'on_bottom') };
  const withConnections: DepthLine = {
    ...planLines(plan, 'drilling')[0],
    name: 'With connections only',
    colour: 'muted',
  };
  const charts = [
    timeAgainstDepth('On bottom', [best, ...wells('on_bottom'), ...planLines(plan, 'on_bottom')], units),
    plan.has_flat_time
      ? timeAgainstDepth(
          'With connections, trips and flat time',
          [withConnections, ...wells('clock'), ...planLines(plan, 'clock')],
          units,
        )
      : timeAgainstDepth('With connections', planLines(plan, 'clock'), units),
  ];
  const text =
    "The best composite takes each interval's fastest offset. An offset's line is broken where it did not drill that hole, and goes on there at the plan's pace.";
  return {
    title: 'Days against depth',
    blocks: [...charts.map((chart) => ({ ...chart, half: true })), { kind: 'text', text }],
  };
}

function intervals({ plan }: Planning, units: DisplayUnits): Section {
  const rate = units.name('rop');
  const slid = plan.intervals.some(({ slide_m_h }) => slide_m_h !== null);
  const table = byInterval(plan, units, [
    [`Bit, ${units.name('bit_size')}`, ({ bit_size_mm }) => units.figure('bit_size', bit_size_mm)],
    ['Offsets', ({ offsets }) => offsets || 'none'],
    [`ROP, ${rate}`, ({ rop_m_h }) => (rop_m_h ? units.figure('rop', rop_m_h.expected) : null)],
    ['80% range', ({ rop_m_h }) => between(units, 'rop', rop_m_h)],
    [`Rotary, ${rate}`, ({ rotary_m_h }) => units.figure('rop', slid ? rotary_m_h : null)],
    [`Slide, ${rate}`, ({ slide_m_h }) => units.figure('rop', slide_m_h)],
    ['Slid', ({ slide_share }) => (slide_share ? `${figure(100 * slide_share, 0)}%` : '–')],
    ['On bottom, h', ({ on_bottom_h }) => on_bottom_h && figure(on_bottom_h, 1)],
    ['Flat, h', ({ flat_h }) => (flat_h > 0 ? figure(flat_h, 1) : '–')],
  ]);
  return { title: 'Intervals', blocks: [table] };
}

function whatIfSection({ plan, whatIf }: Planning, units: DisplayUnits): Section[] {
  if (!whatIf) return [];
  const table = byInterval(plan, units, [
    ...SETTINGS.map((setting): [string, (interval: PlanInterval, at: number) => Cell] => [
      setting === 'rpm' ? 'RPM' : `${inWords(setting)}, ${units.name(setting)}`,
      (_, at) => units.figure(setting, whatIf.intervals[at].settings[setting], digitsOf(setting, units)),
    ]),
    [`Rotary ROP, ${units.name('rop')}`, ({ rotary_m_h }) => units.figure('rop', rotary_m_h)],
    [
      'Against the offsets',
      ({ rotary_m_h }, at) => (rotary_m_h ? signedPercent(100 * (1 / whatIf.intervals[at].timeFactor - 1)) : '–'),
    ],
    ['Outside what they tried', (_, at) => whatIf.intervals[at].outside.map(inWords).join(', ') || '–'],
  ]);
  return [{ title: 'The planned parameters', blocks: [table] }];
}

function offsetSection({ offsets }: Planning, units: DisplayUnits): Section {
  const rows = offsets.map((offset): Cell[] => {
    const error = leftOutErrorPct(offset);
    const hours = offset.onBottomH.reduce((sum: number, each) => sum + (each ?? 0), 0);
    return [
      offset.name,
      capitalised(ALIGNED_BY[offset.by]),
      units.figure('hole_depth', offset.coveredM, 0),
      figure(hours, 1),
      error === null ? null : signedPercent(error),
    ];
  });
  const columns = [
    'Offset',
    'Lined up by',
    `Covers, ${units.name('hole_depth')}`,
    'On bottom, h',
    'Error when planned from the others',
  ];
  return { title: 'Offsets', blocks: [{ kind: 'table', columns, rows }] };
}

export function planReport(
  planning: Planning,
  units: DisplayUnits,
  notes: readonly string[],
  warnings: readonly string[],
): HtmlDocument {
  const { well, from_m, target_m, on_bottom_h, total_h, has_flat_time, offsets } = planning.plan;
  const days = (hours: number): string => figure(hours / 24, 1);
  const figures: Block = {
    kind: 'figures',
    figures: [
      {
        label: 'On bottom',
        value: figure(on_bottom_h.expected, 1),
        unit: `h (${figure(on_bottom_h.low, 1)}–${figure(on_bottom_h.high, 1)})`,
      },
      {
        label: has_flat_time ? 'In all' : 'With connections',
        value: days(total_h.expected),
        unit: `days (${days(total_h.low)}–${days(total_h.high)})`,
      },
      { label: 'Best composite', value: figure(bestCompositeH(planning), 1), unit: 'h on bottom' },
      { label: 'Offsets', value: offsets.length },
    ],
  };
  return {
    title: `${well}: drilling plan`,
    subtitle: `From ${units.figure('hole_depth', from_m, 0)} to ${units.length(target_m)} measured depth. The ranges should hold four wells in five.`,
    sections: [
      {
        title: 'Summary',
        blocks: [
          figures,
          { kind: 'list', items: [...notes] },
          ...warnings.map((text): Block => ({ kind: 'note', text })),
        ],
      },
      daysAgainstDepth(planning, units),
      intervals(planning, units),
      roadmapSection(planning, units),
      ...whatIfSection(planning, units),
      offsetSection(planning, units),
    ],
  };
}
