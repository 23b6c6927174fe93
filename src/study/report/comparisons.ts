import type { DisplayUnits } from '../../drilling/display-units.js';
import type { Block } from '../../web/document.js';
import type { ComparisonName } from '../experiments.js';
import { type ComparedRow, hasRun, type Study } from '../results.js';
import { cell, paperBlocks, reasonsIn, type TableLayout, unseenBlocks, unseenName } from './accuracy.js';

interface Comparison {
  /** Of the table's first column. */
  heading: string;
  text: string;
  /** Whether its rows are rivals. */
  ranks?: boolean;
  /** Where the second protocol's split is not the usual one. */
  unseenTitle?: string;
  more?(rows: ComparedRow[], units: DisplayUnits): Block[];
}

function searchBlocks(rows: ComparedRow[], units: DisplayUnits): Block[] {
  const searches = rows.flatMap(({ label, search }) => (search ? { label, ...search } : []));
  if (searches.length === 0) return [];
  const series = searches.map(({ label, trials }) => ({
    name: label,
    x: trials.map((_, i) => i + 1),
    y: trials.map((_, i) => units.value('rop', Math.min(...trials.slice(0, i + 1).map(({ score }) => score)))),
  }));
  return [
    {
      kind: 'table',
      caption: 'What each search chose',
      columns: ['Search', 'Trials', 'Batch', 'Learning rate', 'Dropout 1', 'Dropout 2'],
      rows: searches.map(({ label, trials, best }) => [label, trials.length, ...Object.values(best.point).map(String)]),
    },
    {
      kind: 'chart',
      caption: 'The best trial so far',
      chart: { kind: 'lines', x: { label: 'Trial' }, y: { label: `MAE, ${units.name('rop')}` }, series },
    },
  ];
}

function wellBlocks(rows: ComparedRow[], units: DisplayUnits): Block[] {
  const scored = rows.flatMap(({ label, papers }) => (hasRun(papers) ? { label, ...papers } : []));
  if (scored.length === 0) return [];
  const scaled: Block = {
    kind: 'table',
    caption: "Papers' protocol on the min-max scale, where ROP runs from 0 to 1",
    columns: ['Well', 'Folds', 'Windows', 'MAE', 'RMSE', 'MAPE %', "Persistence's MAE", "Persistence's MAPE %"],
    rows: scored.map(({ label, folds, cases, min_max: { model, persistence } }) => [
      label,
      folds,
      cases,
      cell(model.mae, 4),
      cell(model.rmse, 4),
      cell(model.mape, 2),
      cell(persistence.mae, 4),
      cell(persistence.mape, 2),
    ]),
  };
  const rates = (values: number[]): (number | null)[] => values.map((value) => units.value('rop', value));
  const depths = (values: number[]): (number | null)[] => values.map((value) => units.value('hole_depth', value));
  const charts = scored.flatMap(({ label, sample: { depth_m, smoothed, predicted } }): Block[] => [
    {
      kind: 'chart',
      half: true,
      caption: `${label}: held-out windows, papers' protocol`,
      chart: {
        kind: 'lines',
        x: { label: `Depth, ${units.name('hole_depth')}` },
        y: { label: `ROP, ${units.name('rop')}` },
        series: [
          { name: 'smoothed', colour: 'ink', stroke: 'thin', x: depths(depth_m), y: rates(smoothed) },
          { name: 'predicted', colour: 'blue', x: depths(depth_m), y: rates(predicted) },
        ],
      },
    },
    {
      kind: 'chart',
      half: true,
      caption: `${label}: predicted against smoothed`,
      chart: {
        kind: 'scatter',
        diagonal: true,
        x: { label: `Smoothed ROP, ${units.name('rop')}` },
        y: { label: `Predicted ROP, ${units.name('rop')}` },
        series: [{ name: 'windows', x: rates(smoothed), y: rates(predicted) }],
      },
    },
  ]);
  return [scaled, ...charts];
}

const COMPARISONS: Record<ComparisonName, Comparison> = {
  kernels: {
    heading: 'Kernels',
    ranks: true,
    text: 'cbt-lstm with each shape and number of convolution kernels. A shape is rows of depth by inputs. The published figures are for 32, 64 and 128 kernels.',
  },
  search: {
    heading: 'Search',
    ranks: true,
    text:
      "Each method searches the paper's ranges for cbt-lstm under the papers' protocol, with the same number of trials. " +
      'A grid larger than that is sampled. The best settings are then scored both ways. The search saw the whole of one log, so ' +
      'that log is not wholly unseen here.',
    more: searchBlocks,
  },
  'cross-validation': {
    heading: 'Split',
    unseenTitle: 'Held-out hole',
    text:
      "cbt-lstm under each split. Under the papers' protocol, k-fold shuffles the windows, leave-P-out draws 5% of them, " +
      'and "not shuffled" holds out the deepest tenth and changes nothing else. On held-out hole, k-fold holds out ' +
      'blocks of depth in every well, deepest first and beyond any forecast from the training hole; leave-P-out holds out two ' +
      'wells; and "not shuffled" is the split of the other tables.',
  },
  ablations: {
    heading: 'Model',
    ranks: true,
    text: 'cbt-lstm, and the same with one-way LSTMs, with self-attention for temporal pattern attention, and with no attention.',
  },
  models: {
    heading: 'Model',
    ranks: true,
    text: "The models of both papers, the Bingham equation, and blend, which is rigcast's default. The trees are rigcast's own implementations of those algorithms.",
  },
  constraints: {
    heading: 'Constraints',
    text:
      "Each model without and with the mechanism constraints; att-lstm and att-gru are lstm and gru with attention. Under the papers' " +
      'protocol the constraints are the three energy and formation terms. On unseen hole they also hold ROP to rise with WOB and RPM. ' +
      "The published figures are from the mechanism paper's blind well.",
  },
  noise: {
    heading: 'Values hit',
    text:
      'cbt-lstm after a share of its training inputs is spoilt: half of those values get noise with a deviation of a tenth of the ' +
      "input's range, and half go missing. Under the papers' protocol the gaps are interpolated. ROP and the held-out inputs stay clean. " +
      'The published figures are for Well A.',
  },
  wells: {
    heading: 'Well',
    text:
      "cbt-lstm on each well. Under the papers' protocol it is trained and tested within that well. The paper's Wells B, C and D " +
      'gave R² 0.9865, 0.9534 and 0.9813, and MAPE 2.14%, 3.41% and 8.64%.',
    more: wellBlocks,
  },
};

export function comparisonBlocks(
  study: Study,
  name: ComparisonName,
  rows: ComparedRow[],
  units: DisplayUnits,
): Block[] {
  const { heading, text, more, ranks = false, unseenTitle = unseenName(study) } = COMPARISONS[name];
  const variesConstraints = name === 'constraints';
  const constraints = (usual: string): string => (variesConstraints ? 'with the constraints as each row says' : usual);
  const layout: TableLayout = {
    heading,
    unseenTitle,
    ranks,
    // The mechanism paper, which tests the constraints, scores on a blind well.
    publishedFor: variesConstraints ? 'unseen' : 'papers',
    subjects: {
      unseen: constraints('with the mechanism constraints, as rigcast train has them'),
      papers: `${name === 'wells' ? 'each well' : study.main_well}, ${constraints('without the mechanism constraints')}`,
    },
  };
  return [
    { kind: 'text', text },
    ...unseenBlocks(rows, layout, units),
    ...paperBlocks(rows, layout, units),
    ...reasonsIn(rows).map((reason): Block => ({ kind: 'note', text: `Not run for ${reason}` })),
    ...(more?.(rows, units) ?? []),
  ];
}
