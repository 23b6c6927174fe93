import { howRead } from '../drilling/depth-log/account.js';
import type { DisplayUnits } from '../drilling/display-units.js';
import { figure, sum } from '../drilling/figures.js';
import type { Block, Cell, HtmlDocument, Section } from '../web/document.js';
import { cell, footageCells, footageColumns, minuteCell, note, type Reader, text } from './cells.js';
import { formationBlocks } from './formations.js';
import type { WellRecord } from './run-record.js';
import { runSection } from './run-section.js';
import { groupBy, madeHole, type Run, spreadOf, totalsOf } from './run-summary.js';
import { stateBlocks } from './time-blocks.js';

const MOST_NAMED = 4;

/** What a report has beside its runs. */
export interface Extras {
  /** What the reader should know of the data, such as values that were left out. */
  notes?: string[];
  sections?: Section[];
  /** What it has been narrowed to, other than a period, such as `run 2 only`. */
  scope?: string[];
}

function headline(runs: Run[], units: DisplayUnits): Block {
  const { clock_h } = totalsOf(runs);
  const summaries = runs.map(({ summary }) => summary);
  const [footage, onBottom, rop] = footageCells(summaries, units)[runs.length];
  const minutes = summaries.flatMap(({ connections }) => connections?.map(({ minutes }) => minutes) ?? []);
  const counted = summaries.some(({ connections }) => connections !== null);
  const median = spreadOf(minutes)?.median;
  const figures = [
    { label: 'Footage', value: footage, unit: units.name('hole_depth') },
    ...(runs.some(madeHole)
      ? [
          { label: 'On bottom', value: onBottom, unit: 'h' },
          { label: 'ROP', value: rop, unit: units.name('rop') },
          { label: 'Connections', value: counted ? minutes.length : null },
        ]
      : []),
    median !== undefined && { label: 'Median connection', value: figure(median, 1), unit: 'min' },
    clock_h !== null && { label: 'By the clock', value: figure(clock_h, 1), unit: 'h' },
  ];
  return { kind: 'figures', figures: figures.filter((each) => each !== false) };
}

/** The footage would otherwise pass for the whole hole. */
function unloggedHole(runs: Run[], units: DisplayUnits): Block[] {
  const unloggedM = sum(runs.flatMap(({ summary }) => summary.depth_gaps.map((gap) => gap.bottom_m - gap.top_m)));
  const words = `Another ${units.length(unloggedM)} of hole within the ${runs.filter(madeHole).length > 1 ? 'runs' : 'run'} has no ROP in the data. It is left out of the footage, the hours on bottom and the ROP.`;
  return unloggedM > 0 ? [note(words)] : [];
}

function runTable(runs: Run[], units: DisplayUnits): Block[] {
  const length = units.name('hole_depth');
  const summaries = runs.filter(madeHole).map(({ summary }) => summary);
  if (summaries.length < 2) return [];
  const footage = footageCells(summaries, units);
  const counts = summaries.flatMap(({ connections }) => connections?.length ?? []);
  const rows = summaries.map((summary, at): Cell[] => [
    summary.run,
    ...[summary.top_m, summary.bottom_m].map((depth) => cell(units, 'hole_depth', depth, 0)),
    ...footage[at],
    summary.connections?.length ?? null,
    cell(units, 'mse', summary.mse_mpa && 1000 * summary.mse_mpa.median),
  ]);
  const all = ['All', '', '', ...footage[rows.length], counts.length > 0 ? sum(counts) : null, ''];
  const columns = ['Run', `From, ${length}`, `To, ${length}`, ...footageColumns(units), 'Connections'];
  return [
    {
      kind: 'table',
      columns: [...columns, `MSE, ${units.name('mse')}`],
      rows: [...rows, all],
      strongRows: [rows.length],
    },
  ];
}

export function periodInWords({ period: { from, to } }: WellRecord, reader: Reader): string {
  const [start, end] = [from, to].map((time) => minuteCell(time ?? null, reader));
  return [start && `from ${start}`, end && `${start ? 'to' : 'up to'} ${end}`].filter(Boolean).join(' ');
}

export function wellReport(well: WellRecord, runs: Run[], reader: Reader, extras: Extras = {}): HtmlDocument {
  const { units, zoneName } = reader;
  const { notes = [], sections = [], scope = [] } = extras;
  const drilled = runs.filter(madeHole);
  const wells = groupBy(drilled.length > 0 ? drilled : runs, ({ summary }) => summary.well);
  const namesWell = runs.some(({ summary }) => summary.well !== runs[0].summary.well);
  const formations = [...wells].flatMap(([name, own]): Section[] => {
    const blocks = formationBlocks(
      own.map(({ record }) => record),
      units,
    );
    return blocks.length > 0 ? [{ title: wells.size > 1 ? `Formations of ${name}` : 'Formations', blocks }] : [];
  });
  const totals = totalsOf(runs);
  const summary = [
    headline(runs, units),
    ...runTable(runs, units),
    ...(runs.length > 1 && totals.state_h ? stateBlocks(totals) : []),
    ...(well.account ? howRead(well.account, units) : []).map(text),
    ...unloggedHole(runs, units),
    ...notes.map(note),
  ];
  const footage = footageCells(
    drilled.map((run) => run.summary),
    units,
  );
  const kind = drilled.length > 0 ? 'drilling report' : 'rig report';
  const narrowed = [kind, ...scope, periodInWords(well, reader)].filter(Boolean).join(', ');
  return {
    title: `${[...wells.keys()].join(', ')}: ${narrowed}`,
    subtitle: `${well.source} Times are in ${zoneName}.${drilled.length > 0 ? ' ROP is footage over on-bottom time.' : ''}`,
    sections: [
      { title: 'Summary', blocks: summary },
      ...formations,
      ...sections,
      ...runs.map((run, at) =>
        runSection(run, well, reader, { namesWell, before: runs[at - 1], written: footage[drilled.indexOf(run)] }),
      ),
    ],
  };
}

/** Several logs are only compared. Each one's runs are in its own report. */
export function comparisonReport(names: string[], { notes = [], sections = [], scope = [] }: Extras): HtmlDocument {
  const narrowed = ['a comparison', ...scope].filter(Boolean).join(', ');
  return {
    title: `${names.length > MOST_NAMED ? `${names.length} wells` : names.join(', ')}: ${narrowed}`,
    subtitle: 'ROP is footage over on-bottom time. Each well is timed from its first logged depth.',
    sections: [...sections, ...(notes.length > 0 ? [{ title: 'Notes on the data', blocks: notes.map(note) }] : [])],
  };
}
