import type { DisplayUnits } from '../../drilling/display-units.js';
import { figure } from '../../drilling/figures.js';
import type { Block } from '../../web/document.js';
import type { Attention } from '../attention.js';
import type { Correlations } from '../correlations.js';
import { PAPER_COMPONENTS } from '../paper-examples.js';
import { hasRun, type Outcome, type Study } from '../results.js';

const MEASURE_TITLES: Record<keyof Correlations['with_rop'], string> = {
  pearson: 'Pearson',
  spearman: 'Spearman',
  kendall: 'Kendall',
  distance: 'Distance',
  mic: 'MIC',
};
const SHOWN_COLUMNS = 12;

export function correlationBlocks({ main_well }: Study, outcome: Outcome<Correlations>): Block[] {
  if (!hasRun(outcome)) return [{ kind: 'note', text: `Not run: ${outcome.not_run}` }];
  const { inputs, with_rop, between, selected, explained } = outcome;
  const measures = Object.entries(MEASURE_TITLES) as [keyof typeof with_rop, string][];
  const kept = explained.slice(0, PAPER_COMPONENTS);
  const keptShare = 100 * kept.reduce((sum, share) => sum + share);
  const heatMap = (caption: string, columns: string[], values: number[][]): Block => ({
    kind: 'chart',
    half: true,
    caption,
    chart: { kind: 'heatmap', rows: inputs, columns, values, range: [-1, 1], digits: 2 },
  });
  return [
    {
      kind: 'text',
      text:
        `On the smoothed file rows of ${main_well}, for those of the paper's ten inputs that vary there. ` +
        `The two-stage Pearson selection (0.9, 0.1) keeps ${selected.join(', ') || 'none of them'}. ` +
        `${kept.length} principal components explain ${figure(keptShare, 2)}% of the variance; the paper's six explain 98.68%.`,
    },
    heatMap(
      'Each input against ROP',
      measures.map(([, title]) => title),
      inputs.map((_, i) => measures.map(([measure]) => with_rop[measure][i])),
    ),
    heatMap('Between the inputs (Pearson)', inputs, between),
    {
      kind: 'chart',
      half: true,
      caption: 'Principal components',
      chart: {
        kind: 'bars',
        label: 'Share of the variance, %',
        groups: explained.map((_, i) => `PC${i + 1}`),
        series: [{ name: 'share', values: explained.map((share) => 100 * share) }],
        digits: 1,
      },
    },
  ];
}

function attentionBlock(model: string, outcome: Outcome<Attention>, units: DisplayUnits): Block {
  if (!hasRun(outcome)) return { kind: 'note', text: `Not run for ${model}: ${outcome.not_run}` };
  const { well, stretches, importance = {} } = outcome;
  if (stretches) {
    const { length } = stretches[0].weights;
    return {
      kind: 'chart',
      caption: `${model} in ${well}: % of its attention on each row of the window (even attention is ${figure(100 / length, 1)})`,
      chart: {
        kind: 'heatmap',
        rows: stretches.map(
          ({ top_m, bottom_m, rop_m_h }) =>
            `${units.figure('hole_depth', top_m, 0)}–${units.length(bottom_m)}, ${units.text('rop', rop_m_h, 0)}`,
        ),
        columns: Array.from({ length }, (_, i) => (i === length - 1 ? 'newest' : `−${length - 1 - i}`)),
        values: stretches.map(({ weights }) => weights.map((weight) => 100 * weight)),
        // From zero, so that nearly even attention looks even.
        range: [0, 100 * Math.max(2 / length, ...stretches.flatMap(({ weights }) => weights))],
        digits: 1,
      },
    };
  }
  const largest = Object.entries(importance).slice(0, SHOWN_COLUMNS);
  if (largest.length === 0) return { kind: 'note', text: `${model} found no split worth making.` };
  const series = [{ name: 'gain', values: largest.map(([, share]) => 100 * share) }];
  return {
    kind: 'chart',
    caption: `${model}: the features that it splits on most`,
    chart: { kind: 'bars', label: 'Share of the gain, %', groups: largest.map(([name]) => name), series, digits: 1 },
  };
}

export function attentionBlocks(byModel: Record<string, Outcome<Attention>>, units: DisplayUnits): Block[] {
  const text =
    `Where the networks look, stretch by stretch, in hole that they were not trained on. Each column is ${units.stretch(1)} of ` +
    "the window. Trees have no window; their counterpart is each feature's importance.";
  return [
    { kind: 'text', text },
    ...Object.entries(byModel).map(([model, each]) => attentionBlock(model, each, units)),
  ];
}
