// Every model and preparation option on the benchmark wells.
//
//   node bench/models.mjs serve [MODEL...]     trains on two wells, serves in the daemon, and runs Python's onnx.checker
//   node bench/models.mjs scores [MODEL...]    on three blind wells or, with --each, each Volve well left out in turn
//   node bench/models.mjs preparation [MODEL]  the same, for each preparation option
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Command } from 'commander';
import { addTrainOptions, trainingFrom } from '../dist/cli/train-options.js';
import { readWells } from '../dist/cli/wells.js';
import { readBundle } from '../dist/infer/bundle.js';
import { simulateWell } from '../dist/simulate/rig/simulated-rig.js';
import { evaluateModel } from '../dist/train/evaluate/evaluate.js';
import { MODELS } from '../dist/train/models.js';
import { trainModel } from '../dist/train/train.js';
import { runPython } from './python.mjs';
import { TestRig, until } from './test-rig.mjs';

const { values: flags, positionals } = parseArgs({ allowPositionals: true, options: { each: { type: 'boolean' } } });
const [part, ...named] = positionals;
const models = named.length > 0 ? named : Object.keys(MODELS);
const shared = process.env.RIGCAST_SHARED ?? '../shared';
const wellPath = (name) => join(shared, 'data/benchmark', `${name}.csv`);
const volve = ['F-15', 'F-15S', 'F-5', 'F-9', 'F-9A'].map((name) => wellPath(`volve_${name}`));

const PREPARATIONS = [
  '',
  '--outliers sigma',
  '--outliers rules',
  '--outliers sigma --impute knn',
  '--outliers sigma --impute polynomial',
  '--no-sg',
  ...['two-stage', 'pearson', 'spearman', 'kendall', 'distance', 'mic'].map((method) => `--select ${method}`),
  '--pca 0.98',
  '--scaling min-max',
  '--inputs absolute',
  '--inputs both',
  '--loss l2',
  '--no-constraints',
  '--no-noisy-copies',
  '--target raw',
  '--target raw --loss l2',
];

/** As the command line would give them, and short enough for two cores. Validation still says when to stop. */
function settingsOf(model, epochs, options = []) {
  const hasNetwork = MODELS[model].some(({ kind }) => kind === 'network');
  const network = ['--engine', 'cpu', '--epochs', String(epochs), '--set', 'network.patience=2'];
  const line = ['--model', model, '--no-refit', ...(hasNetwork ? network : []), ...options];
  return trainingFrom(addTrainOptions(new Command()).parse(line, { from: 'user' })).models[0];
}

const scored = flags.each ? volve : [...volve, wellPath('forge_58-32')];
const { wells } = await readWells(part === 'serve' ? volve.slice(-2) : scored, {});
const scheme = flags.each
  ? { kind: 'leave-one-out' }
  : { kind: 'named', blind: ['volve_F-5', 'volve_F-9', 'forge_58-32'], validation: ['volve_F-15'] };

/** A row of a Markdown table: MAE over persistence's for each target, then expected ROP's MAE, MAPE and R2. */
function printRow(label, overall, forecaster) {
  const { mae, mape, r2 } = overall.at(-1)[forecaster];
  const ratios = overall.map((score) => score[forecaster].ratio.toFixed(3));
  console.log(`| ${[label, ...ratios, mae.toFixed(2), mape.toFixed(1), r2.toFixed(3)].join(' | ')} |`);
}

/** What `evaluate` runs, in this process, which saves reading the wells for every row. */
async function score(model, options, adapt) {
  return (await evaluateModel(wells, settingsOf(model, 4, options), scheme, { adapt })).overall;
}

/** Training itself fails unless ONNX Runtime is within 1e-4 of the trainer. Gives the model's ONNX files. */
async function serve(model, folder) {
  const path = join(folder, `${model}.rigcast`);
  // An untrained network can win on validation, and would export as a constant. A refit trains for an epoch at least.
  const { bytes } = await trainModel(wells, { ...settingsOf(model, 1), refit: true });
  const { id, onnx } = readBundle(bytes);
  writeFileSync(path, bytes);
  const rig = await new TestRig().open({ model: path });
  await rig.startGateway();
  await rig.feed([...simulateWell({ seed: 1, metres: 32, stepS: 10, trips: false })], 20);
  await until(`forecasts by ${id}`, () => rig.heard.forecast.filter((each) => each.model === id).length >= 5);
  await rig.close();
  console.log(`${model}: ${Math.ceil(bytes.length / 1000)} kB, served as ${id}`);
  return Object.fromEntries(onnx.map((file, i) => [`${model}-${i}.onnx`, file]));
}

if (part === 'serve') {
  // Each test rig cleans up at exit.
  process.setMaxListeners(0);
  const folder = mkdtempSync(join(tmpdir(), 'rigcast-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const files = {};
  for (const model of models) Object.assign(files, await serve(model, folder));
  console.log(`${runPython('check-onnx.py', files, ...Object.keys(files)).checked} files passed onnx.checker`);
} else if (part === 'scores') {
  for (const model of models) {
    const overall = await score(model, [], model === 'blend');
    printRow(`\`${model}\``, overall, 'model');
    if (model !== 'blend') continue;
    for (const other of ['adapted', 'built_in', 'persistence', 'row_before']) printRow(other, overall, other);
  }
} else if (part === 'preparation') {
  for (const options of PREPARATIONS) {
    const overall = await score(named[0] ?? 'lightgbm', options.split(' ').filter(Boolean), false);
    printRow(options ? `\`${options}\`` : 'defaults', overall, 'model');
  }
} else {
  throw new Error('say serve, scores or preparation');
}
