import type { DisplayUnits } from '../../drilling/display-units.js';
import { figure, isKnown } from '../../drilling/figures.js';
import type { Metrics } from '../../train/evaluate/metrics.js';
import type { BarsChart } from '../../web/chart.js';
import type { Block, Cell } from '../../web/document.js';
import { shareOf } from '../conclusion.js';
import { type ComparedRow, hasRun, type Study } from '../results.js';

/** One horizon stands for the forecasts. The JSON has all four. */
const HORIZON = '10m';
const NONE = '–';

export const unseenName = ({ unseen }: Study): string => (unseen === 'wells' ? 'Unseen wells' : 'Deepest stretch');

export const cell = (value: number | undefined, digits: number): string =>
  isKnown(value) ? figure(value, digits) : NONE;

function metricCells(metrics: Metrics | undefined, r2Digits: number, units: DisplayUnits): string[] {
  const errors = [metrics?.mae, metrics?.rmse].map((error) => units.figure('rop', error, 2));
  return [...errors, cell(metrics?.mape, 2), cell(metrics?.r2, r2Digits)];
}

const METRICS = ['MAE', 'RMSE', 'MAPE %', 'R²'];

/** How one comparison's two tables are laid out. */
export interface TableLayout {
  /** The title of the first column. */
  heading: string;
  unseenTitle: string;
  /** Whether the rows are rivals, and so are sorted with the best first. */
  ranks: boolean;
  /** The protocol whose figures the published ones stand beside. */
  publishedFor: 'papers' | 'unseen';
  /** What was scored under each protocol, in words. */
  subjects: Record<'papers' | 'unseen', string>;
}

interface ScoredRow extends Pick<ComparedRow, 'label' | 'published'> {
  model: string[];
  persistence: string[];
}

/** Rows that were judged on the same cases share one row of persistence, below them. */
function tableOf(groups: { title: string; columns: string[] }[], scored: ScoredRow[], withPublished: boolean): Block {
  const isPublished = withPublished && scored.some(({ published }) => published);
  const publishedCells = ({ published }: Pick<ScoredRow, 'published'>): string[] =>
    isPublished ? [cell(published?.mape, 2), String(published?.r2 ?? NONE)] : [];
  const rows: Cell[][] = [];
  const strongRows: number[] = [];
  for (const [i, row] of scored.entries()) {
    rows.push([row.label, ...row.model, ...publishedCells(row)]);
    if (`${row.persistence}` === `${scored[i + 1]?.persistence}`) continue;
    strongRows.push(rows.push(['persistence', ...row.persistence, ...(isPublished ? ['', ''] : [])]) - 1);
  }
  const all = isPublished ? [...groups, { title: 'Published', columns: ['MAPE %', 'R²'] }] : groups;
  return {
    kind: 'table',
    groups: all.map(({ title, columns }) => ({ title, columns: columns.length })),
    columns: all.flatMap(({ columns }) => columns),
    rows,
    strongRows,
  };
}

function inOrder<Row>(rows: Row[], ranks: boolean, figureOf: (row: Row) => number): Row[] {
  const place = (row: Row): number => (Number.isFinite(figureOf(row)) ? figureOf(row) : Number.MAX_VALUE);
  return ranks ? rows.toSorted((a, b) => place(a) - place(b)) : rows;
}

function barsOf(caption: string, rows: { label: string }[], chart: Omit<BarsChart, 'kind' | 'groups'>): Block[] {
  const groups = rows.map(({ label }) => label);
  return rows.length > 1 ? [{ kind: 'chart', caption, chart: { kind: 'bars', groups, ...chart } }] : [];
}

export function unseenBlocks(compared: ComparedRow[], layout: TableLayout, units: DisplayUnits): Block[] {
  const ran = compared.flatMap((row) => (hasRun(row.unseen) ? { ...row, ...row.unseen, share: shareOf(row) } : []));
  if (ran.length === 0) return [];
  const rows = inOrder(ran, layout.ranks, ({ share }) => share);
  const scored = rows.map(({ label, published, targets, share }) => {
    const cellsOf = (of: 'model' | 'persistence'): string[] => [
      cell(of === 'model' ? share : 1, 3),
      units.figure('rop', targets[HORIZON]?.[of].mae, 2),
      ...metricCells(targets.expected?.[of], 2, units),
    ];
    return { label, published, model: cellsOf('model'), persistence: cellsOf('persistence') };
  });
  const groups = [
    { title: '', columns: [layout.heading, 'Share'] },
    { title: `${units.stretch(10)} ahead`, columns: ['MAE'] },
    { title: 'Expected ROP', columns: METRICS },
  ];
  const wells = [...new Set(rows.flatMap(({ wells }) => wells))].join(', ');
  return [
    { kind: 'heading', text: layout.unseenTitle },
    {
      kind: 'text',
      text: `These are scored on ${wells}, ${layout.subjects.unseen}. Share is the error as a share of persistence's${layout.ranks ? ', and the lowest comes first' : ''}. The mean error (MAE) and RMSE are in ${units.name('rop')}.`,
    },
    tableOf(groups, scored, layout.publishedFor === 'unseen'),
    ...barsOf(`${layout.unseenTitle}: error (shorter is better)`, rows, {
      label: "Share of persistence's",
      digits: 3,
      series: [{ name: 'Share', values: rows.map(({ share }) => share) }],
      reference: { value: 1, name: 'persistence' },
    }),
  ];
}

export function paperBlocks(compared: ComparedRow[], layout: TableLayout, units: DisplayUnits): Block[] {
  const ran = compared.flatMap(({ label, published, papers }) =>
    hasRun(papers) ? { label, published, ...papers } : [],
  );
  if (ran.length === 0) return [];
  const rows = inOrder(ran, layout.ranks, ({ model }) => model.mae);
  const scored = rows.map((row) => ({
    ...row,
    model: metricCells(row.model, 4, units),
    persistence: metricCells(row.persistence, 4, units),
  }));
  const groups = [
    { title: '', columns: [layout.heading] },
    { title: 'Smoothed ROP', columns: METRICS },
  ];
  const persistence = [...new Set(rows.map((row) => Number(units.value('rop', row.persistence.mae))))];
  return [
    { kind: 'heading', text: "Papers' protocol" },
    {
      kind: 'text',
      text: `These are trained and scored within ${layout.subjects.papers}. They do not say how a model does in new hole.`,
    },
    tableOf(groups, scored, layout.publishedFor === 'papers'),
    ...barsOf("Papers' protocol: MAE (shorter is better)", rows, {
      label: `${units.name('rop')}, against smoothed ROP`,
      digits: 2,
      series: [{ name: 'MAE', values: rows.map(({ model }) => units.value('rop', model.mae)) }],
      ...(persistence.length === 1 && { reference: { value: persistence[0], name: 'persistence' } }),
    }),
  ];
}

/** Why cells are empty: each reason once, with the rows that it holds for. */
export function reasonsIn(compared: ComparedRow[]): string[] {
  return (['papers', 'unseen'] as const).flatMap((protocol) => {
    const labels = new Map<string, string[]>();
    for (const { label, [protocol]: outcome } of compared) {
      if ('not_run' in outcome) labels.set(outcome.not_run, [...(labels.get(outcome.not_run) ?? []), label]);
    }
    const where = protocol === 'papers' ? "under the papers' protocol" : 'on unseen hole';
    return [...labels].map(
      ([reason, rows]) => `${rows.length === compared.length ? 'every row' : rows.join('; ')}, ${where}: ${reason}`,
    );
  });
}
