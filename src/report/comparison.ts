import type { DepthRow } from '../drilling/depth-row.js';
import type { DisplayUnits } from '../drilling/display-units.js';
import { figure, sum } from '../drilling/figures.js';
import { formationKey } from '../plan/tops.js';
import type { Block, Cell, Section } from '../web/document.js';
import { LONGEST_BRIDGE_M } from '../web/well-tracks.js';
import { cell } from './cells.js';
import { againstDepth, type DepthLine, thinned, timeAgainstDepth, wellPen } from './depth-charts.js';
import { type Footage, footageOf, groupBy, madeHole, type Run, spreadOf } from './run-summary.js';

const HOUR_MS = 3_600_000;
/** ROP is drawn over stretches this long. */
const STRETCH_M = 30;
/** Where no formations are known, ROP is compared in bands of about this much depth. */
const BAND_M = { metric: 250, oilfield: 304.8 };
/** A table with more wells than this is too wide, and is turned on its side. */
const MOST_WELL_COLUMNS = 8;

/** One well of several, in canonical units. Null is "not known". */
export interface WellFigures extends Footage {
  well: string;
  top_m: number;
  bottom_m: number;
  /** From its first row to its last. */
  clock_h: number | null;
  connections: number | null;
  connection_minutes: ReturnType<typeof spreadOf>;
  formations: (Footage & { formation: string })[];
}

export interface ComparedWell {
  figures: WellFigures;
  rows: DepthRow[];
  connections: NonNullable<Run['summary']['connections']>;
}

export function wellsOfRuns(runs: readonly Run[]): ComparedWell[] {
  return [...groupBy(runs.filter(madeHole), ({ summary }) => summary.well)].map(([well, own]) => {
    const rows = own.flatMap(({ record }) => record.rows);
    const connections = own.flatMap(({ summary }) => summary.connections ?? []);
    const [start, end] = [rows[0].time, rows[rows.length - 1].time];
    const formations = [...groupBy(rows, ({ readings }) => readings.formation)];
    const figures = {
      well,
      top_m: Math.min(...own.map(({ summary }) => Number(summary.top_m))),
      bottom_m: Math.max(...own.map(({ summary }) => Number(summary.bottom_m))),
      ...footageOf(rows),
      clock_h: start !== null && end !== null ? (end - start) / HOUR_MS : null,
      connections: own.some(({ summary }) => summary.connections) ? connections.length : null,
      connection_minutes: spreadOf(connections.map(({ minutes }) => minutes)),
      formations: formations.map(([formation, each]) => ({ formation, ...footageOf(each) })),
    };
    return { figures, rows, connections };
  });
}

function overview(wells: readonly ComparedWell[], units: DisplayUnits): Block {
  const length = units.name('hole_depth');
  const rows = wells.map(({ figures }): Cell[] => [
    figures.well,
    ...[figures.top_m, figures.bottom_m, figures.footage_m].map((metres) => cell(units, 'hole_depth', metres, 0)),
    figure(figures.on_bottom_h, 1),
    cell(units, 'rop', figures.rop_m_h),
    figures.clock_h === null ? null : figure(figures.clock_h / 24, 1),
  ]);
  const columns = [
    'Well',
    `From, ${length}`,
    `To, ${length}`,
    `Footage, ${length}`,
    'On bottom, h',
    `ROP, ${units.name('rop')}`,
    'Days',
  ];
  return { kind: 'table', columns, rows };
}

function linesOf(wells: readonly ComparedWell[], pointsOf: (well: ComparedWell) => DepthLine['points']): DepthLine[] {
  const lines = wells.map((well, at) => ({
    ...wellPen(well.figures.well, at, wells.length, 'Wells'),
    points: pointsOf(well),
  }));
  return lines.filter(({ points }) => points.length > 0);
}

function days(wells: readonly ComparedWell[], units: DisplayUnits): Block[] {
  const onBottom = linesOf(wells, ({ rows }) => {
    let hours = 0;
    const points = rows.map(({ depth, rop }): [number, number] => {
      hours += 1 / rop;
      return [hours, depth];
    });
    // Hole that was not logged took no hours here, and would pass for fast drilling.
    return thinned([...points.keys()]).flatMap((at, step, kept) => {
      const unloggedM = step > 0 ? rows[at].depth - rows[kept[step - 1]].depth - (at - kept[step - 1]) : 0;
      return unloggedM > LONGEST_BRIDGE_M ? [null, points[at]] : [points[at]];
    });
  });
  const byClock = linesOf(wells, ({ rows, figures }) =>
    figures.clock_h === null
      ? []
      : thinned(rows).map(({ time, depth }) =>
          time === null ? null : [(time - Number(rows[0].time)) / HOUR_MS, depth],
        ),
  );
  if (byClock.length === 0) return [timeAgainstDepth('On bottom. No log has a clock.', onBottom, units)];
  return [timeAgainstDepth('On bottom', onBottom, units), timeAgainstDepth('By the clock', byClock, units)].map(
    (chart) => ({ ...chart, half: true }),
  );
}

function ropTable(wells: readonly ComparedWell[], units: DisplayUnits, byFormation: boolean): Block {
  const bandM = BAND_M[units.set];
  const nameOf = ({ depth, readings }: DepthRow): string | undefined => {
    const topM = bandM * Math.floor((depth - 0.5) / bandM);
    return byFormation ? readings.formation : `${units.figure('hole_depth', topM, 0)} to ${units.length(topM + bandM)}`;
  };
  const groups = wells.map(({ rows }) =>
    groupBy(rows, (row) =>
      byFormation
        ? row.readings.formation && formationKey(row.readings.formation)
        : String(Math.floor((row.depth - 0.5) / bandM)),
    ),
  );
  const firstRows = new Map(groups.flatMap((own) => [...own].map(([key, [first]]) => [key, first] as const)));
  const keys = [...firstRows].sort(([, a], [, b]) => a.depth - b.depth);
  const grid: Cell[][] = [
    [byFormation ? 'Formation' : 'Depth', ...wells.map(({ figures }) => figures.well)],
    ...keys.map(([key, first]) => [
      nameOf(first) ?? '',
      ...groups.map((own) => units.figure('rop', footageOf(own.get(key) ?? []).rop_m_h)),
    ]),
  ];
  const turned = wells.length > Math.max(MOST_WELL_COLUMNS, keys.length);
  const [columns, ...rows] = turned ? grid[0].map((_, at) => grid.map((line) => line[at])) : grid;
  return { kind: 'table', caption: `ROP, ${units.name('rop')}`, columns: columns.map(String), rows };
}

function rop(wells: readonly ComparedWell[], units: DisplayUnits): Section {
  const byFormation = wells.some(({ figures }) => figures.formations.length > 0);
  const lines = linesOf(wells, ({ rows }) =>
    [...groupBy(rows, ({ run, depth }) => `${run} ${Math.floor(depth / STRETCH_M)}`).values()].flatMap(
      (own, at, all): DepthLine['points'] => {
        const depthM = sum(own.map(({ depth }) => depth)) / own.length;
        const broken = at > 0 && Math.abs(depthM - all[at - 1][0].depth) > 3 * STRETCH_M;
        return [...(broken ? [null] : []), [Number(footageOf(own).rop_m_h), depthM]];
      },
    ),
  );
  const chart = againstDepth(
    `ROP over each ${units.stretch(STRETCH_M)}`,
    `ROP, ${units.name('rop')}`,
    lines,
    units,
    (value) => units.value('rop', value),
  );
  const hint: Block[] = byFormation
    ? []
    : [{ kind: 'text', text: 'No log names its formations, so ROP is compared by depth.' }];
  return {
    title: byFormation ? 'ROP by formation' : 'ROP by depth',
    blocks: [...hint, ropTable(wells, units, byFormation), chart],
  };
}

function connectionTimes(wells: readonly ComparedWell[], units: DisplayUnits): Block[] {
  const rows = wells.map(
    ({ figures: { well, connections: count, connection_minutes: spread }, connections }): Cell[] => [
      well,
      count,
      ...[spread?.p10, spread?.median, spread?.p90].map((minutes) =>
        minutes === undefined ? null : figure(minutes, 1),
      ),
      count === null ? null : figure(sum(connections.map(({ minutes }) => minutes)) / 60, 1),
    ],
  );
  const series = wells.flatMap(({ figures, connections }, at) => {
    const points = {
      x: connections.map(({ depth_m }) => units.value('hole_depth', depth_m)),
      y: connections.map(({ minutes }) => minutes),
    };
    return connections.length > 0 ? { ...wellPen(figures.well, at, wells.length, 'Wells'), ...points } : [];
  });
  if (series.length === 0)
    return [
      { kind: 'text', text: 'None is known. They need a time log, or a depth log with a clock and a block height.' },
    ];
  const axes = { x: { label: `Depth, ${units.name('hole_depth')}` }, y: { label: 'Minutes', log: true } };
  return [
    {
      kind: 'table',
      columns: ['Well', 'Count', 'Quickest tenth, min', 'Median, min', 'Slowest tenth, min', 'In all, h'],
      rows,
    },
    { kind: 'chart', caption: 'Each connection', chart: { kind: 'scatter', ...axes, series } },
  ];
}

export function comparisonSections(wells: readonly ComparedWell[], units: DisplayUnits): Section[] {
  return [
    { title: 'Days against depth', blocks: [overview(wells, units), ...days(wells, units)] },
    rop(wells, units),
    { title: 'Connections, weight to weight', blocks: connectionTimes(wells, units) },
  ];
}
