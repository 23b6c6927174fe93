// Every model and preparation option on the benchmark wells.
//
//   node bench/models.mjs serve [MODEL...]     trains, checks each ONNX file with Python's onnx, and serves in the daemon
//   node bench/models.mjs scores [MODEL...]    on three blind wells or, with --each, each Volve well left out in turn
//   node bench/models.mjs preparation [MODEL]  the same, for each preparation option
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Command } from 'commander';
import { addTrainOptions, trainingFrom } from '../dist/cli/train-options.js';
import { readWells } from '../dist/cli/wells.js';
import { readBundleFile } from '../dist/infer/bundle.js';
import { simulateWell } from '../dist/simulate/rig/simulated-rig.js';
import { evaluateModel } from '../dist/train/evaluate/evaluate.js';
import { MODELS } from '../dist/train/models.js';
import { runPython } from './python.mjs';
import { TestRig, until } from './test-rig.mjs';

const { values: flags, positionals } = parseArgs({ allowPositionals: true, options: { each: { type: 'boolean' } } });
const [part, ...named] = positionals;
const models = named.length > 0 ? named : Object.keys(MODELS);
const shared = process.env.RIGCAST_SHARED ?? '../shared';
const main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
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
  '--target raw',
  '--target raw --loss l2',
];

const rigcast = (...args) => JSON.parse(execFileSync('node', [main, ...args, '--json'], { stdio: 'pipe' }));

/** Short enough for two cores. Within it, validation still says when to stop. */
function budget(model, epochs) {
  const hasNetwork = MODELS[model].some(({ kind }) => kind === 'network');
  const network = ['--engine', 'cpu', '--epochs', String(epochs), '--set', 'network.patience=2'];
  return ['--model', model, '--no-refit', ...(hasNetwork ? network : [])];
}

const { wells } = part === 'serve' ? {} : await readWells(flags.each ? volve : [...volve, wellPath('forge_58-32')], {});
const scheme = flags.each
  ? { kind: 'leave-one-out' }
  : { kind: 'named', blind: ['volve_F-5', 'volve_F-9', 'forge_58-32'], validation: ['volve_F-9A'] };

/** A row of a Markdown table: MAE over persistence's for each target, then expected ROP's MAE, MAPE and R2. */
function printRow(label, overall, forecaster) {
  const { mae, mape, r2 } = overall.at(-1)[forecaster];
  const ratios = overall.map((score) => score[forecaster].ratio.toFixed(3));
  console.log(`| ${[label, ...ratios, mae.toFixed(2), mape.toFixed(1), r2.toFixed(3)].join(' | ')} |`);
}

/** What `evaluate` runs, in this process, which saves reading the wells for every row. */
async function score(model, options, adapt) {
  const command = addTrainOptions(new Command()).parse([...budget(model, 8), ...options], { from: 'user' });
  return (await evaluateModel(wells, trainingFrom(command).models[0], scheme, { adapt })).overall;
}

/** `train` itself fails unless ONNX Runtime is within 1e-4 of the trainer. */
async function serve(model, folder) {
  const path = join(folder, `${model}.rigcast`);
  const { id, bytes } = rigcast('train', ...volve, '-o', path, ...budget(model, 1));
  const files = Object.fromEntries(readBundleFile(path).onnx.map((onnx, i) => [`${i}.onnx`, onnx]));
  const { checked } = runPython('check-onnx.py', files, ...Object.keys(files));
  const rig = await new TestRig().open({ model: path });
  await rig.startGateway();
  await rig.feed([...simulateWell({ seed: 1, metres: 40, stepS: 10, trips: false })], 20);
  await until(`forecasts by ${id}`, () => rig.heard.forecast.filter((each) => each.model === id).length >= 10);
  await rig.close();
  console.log(`${model}: ${Math.ceil(bytes / 1000)} kB, ${checked} passed onnx.checker, served as ${id}`);
}

if (part === 'serve') {
  const folder = mkdtempSync(join(tmpdir(), 'rigcast-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  for (const model of models) await serve(model, folder);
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
