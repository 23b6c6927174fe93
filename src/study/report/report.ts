import type { DisplayUnits } from '../../drilling/display-units.js';
import { HORIZONS_M } from '../../features/horizons.js';
import type { Block, HtmlDocument, Section } from '../../web/document.js';
import { conclusionOf } from '../conclusion.js';
import { EXPERIMENT_NAMES, type ExperimentName } from '../experiments.js';
import type { Study } from '../results.js';
import { unseenName } from './accuracy.js';
import { comparisonBlocks } from './comparisons.js';
import { attentionBlocks, correlationBlocks } from './inputs.js';

const TITLES: Record<ExperimentName, string> = {
  correlations: 'Correlations and PCA',
  kernels: 'Convolution kernels',
  search: 'Search methods',
  'cross-validation': 'Cross-validation methods',
  ablations: 'Ablations',
  models: 'Models',
  constraints: 'Constraints and attention',
  noise: 'Noise and gaps',
  wells: 'Each well',
  attention: 'Attention by depth',
};

function notesOn({ quick, settings, pending, overlaps, unseen }: Study): string[] {
  const { units, kernels, window_rows } = settings;
  return [
    quick &&
      `This is a quick study: networks of ${units} units, ${kernels} kernels and ${window_rows} rows, briefly trained on the top of each log.`,
    pending.length > 0 && `Not finished: ${pending.join(', ')}. The same command carries on from here.`,
    ...overlaps.map((names) => `${names.join(' and ')} share hole, so they count as one well.`),
    unseen !== 'wells' &&
      'There is one well, so its deepest fifth stands in for an unseen well. A new well may differ more than that stretch does.',
  ].filter((note) => typeof note === 'string');
}

function conclusionBlocks(study: Study, units: DisplayUnits): Block[] {
  const { headline, reasons } = conclusionOf(study);
  const horizons = new Intl.ListFormat('en-GB').format(HORIZONS_M.map((length) => units.stretch(length)));
  return [
    { kind: 'heading', text: headline },
    ...(reasons.length > 0 ? [{ kind: 'text', text: reasons.join(' ') } as const] : []),
    {
      kind: 'text',
      text:
        'Persistence is the forecast that ROP stays at its last reading, so a share of its error below 1 is a gain. A share is the mean over the ' +
        `scored wells, and over the forecasts ${horizons} ahead and the ROP expected of each ${units.stretch(1)}.`,
    },
    ...notesOn(study).map((text): Block => ({ kind: 'note', text })),
  ];
}

function methodBlocks(study: Study, units: DisplayUnits): Block[] {
  const { settings, wells, main_well, unseen } = study;
  const { folds, epochs, window_rows } = settings;
  const [row, ahead, length, rate] = [units.stretch(1), units.stretch(10), units.name('hole_depth'), units.name('rop')];
  const heldOut =
    unseen === 'wells'
      ? `Each well in turn, up to ${folds} of them; the model learns from the others`
      : `The deepest fifth; the model learns from the hole more than ${units.stretch(30)} above it`;
  return [
    {
      kind: 'text',
      text:
        "Each model is trained and scored in two ways. The papers' protocol measures how well a model fills in rows between " +
        'rows that it has seen: a held-out window shares nearly all its rows with training windows. The other measures ' +
        'what it does in new hole, as on a rig. The two have different targets, so compare each with its own persistence. ' +
        "The protocol is the CBT-LSTM paper's, which does not say whether its folds are shuffled; here they are. The mechanism paper tests on a blind well.",
    },
    {
      kind: 'table',
      columns: ['', "Papers' protocol", unseenName(study)],
      rows: [
        [
          'Rows',
          `The file's own rows in ${main_well} (of a log by time, its rows by depth), cleaned by the paper's rules`,
          `One row for each ${row}`,
        ],
        [
          'Smoothing',
          'Centred Savitzky-Golay (cubic, 39 rows), on inputs and ROP',
          'From past rows only, on inputs only',
        ],
        [
          'Inputs',
          `The paper's ten, without past ROP. Networks read ${window_rows} rows of six principal components; trees read one row.`,
          'Those of rigcast train, with past ROP',
        ],
        [
          'Training',
          `Min-max scaled ROP, squared error, ${epochs} epochs`,
          `Log of ROP over its recent level, absolute error, up to ${epochs} epochs`,
        ],
        ['Constraints', 'Off, except where they are compared', 'On, except where they are compared'],
        ['Held out', `Shuffled windows: ${Math.min(folds, 10)} of 10 folds, pooled`, heldOut],
        [
          'Scored on',
          "Smoothed ROP of the window's last row",
          `ROP as logged: of each ${row}, given the parameters applied in it (expected ROP), and of the ${ahead} ahead`,
        ],
        ['Persistence', 'The smoothed row before', 'The last ROP reading before that stretch'],
      ],
    },
    {
      kind: 'text',
      text:
        `MAE and RMSE are in ${rate}. MAPE and R² are taken on ROP in ${rate} too. R² is the same on the min-max scale of 0 to 1; MAPE is ` +
        'not, and the JSON has both. "Published" figures are from the papers\' own wells, and the CBT-LSTM paper does not ' +
        "say on which scale it takes MAPE. The scores are the model's own, without the adaptation that a rig adds.",
    },
    {
      kind: 'table',
      columns: [
        'Well',
        `Top, ${length}`,
        `Bottom, ${length}`,
        `Hole used, ${length}`,
        'File rows',
        "Used by the papers' protocol",
      ],
      rows: wells.map((well) => [
        well.name,
        ...[well.top_m, well.bottom_m, well.metres].map((metres) => units.figure('hole_depth', metres, 0)),
        well.file_rows,
        well.file_rows_used,
      ]),
    },
  ];
}

function blocksOf(study: Study, name: ExperimentName, units: DisplayUnits): Block[] | undefined {
  const { correlations, attention, ...comparisons } = study.experiments;
  if (name === 'correlations') return correlations && correlationBlocks(study, correlations);
  if (name === 'attention') return attention && attentionBlocks(attention, units);
  const rows = comparisons[name];
  return rows && comparisonBlocks(study, name, rows, units);
}

export function studyDocument(study: Study, units: DisplayUnits): HtmlDocument {
  const sectionOf = (name: ExperimentName): Section[] => {
    const blocks = blocksOf(study, name, units);
    return blocks ? [{ title: TITLES[name], blocks }] : [];
  };
  return {
    title: 'ROP model study',
    subtitle: `The experiments of the CBT-LSTM and mechanism-guided attention papers, on ${study.wells.length === 1 ? study.main_well : `${study.wells.length} logs`}. Seed ${study.settings.seed}.`,
    sections: [
      { title: 'Which model to choose', blocks: conclusionBlocks(study, units) },
      ...sectionOf('models'),
      { title: 'How to read this', blocks: methodBlocks(study, units) },
      ...EXPERIMENT_NAMES.filter((name) => name !== 'models').flatMap(sectionOf),
    ],
  };
}
