// Our boosters beside native XGBoost and LightGBM: the same simulated table, the same settings, one thread.
//   npm run build && PYTHON=python3 node bench/trees.mjs [REPEATS]
// Exits 1 if ours is over 3% less accurate or is slower, or if an ONNX file is invalid or differs from its trainer.
import { zipSync } from 'fflate';
import { openRunner } from '../dist/infer/onnx-runtime.js';
import { Random } from '../dist/learn/random.js';
import { binTable } from '../dist/learn/trees/bins.js';
import { boost } from '../dist/learn/trees/booster.js';
import { fitTrees } from '../dist/train/trees/fit.js';
import { TREE_NAMES } from '../dist/train/trees/settings.js';
import { runPython, timed } from './python.mjs';

const WIDTH = 50;
const REPEATS = Number(process.argv[2] ?? 3);
const SHARED = {
  seed: 1,
  constraints: false,
  rounds: 200,
  learningRate: 0.1,
  maxBins: 255,
  minLeafWeight: 20,
  l1: 0,
  l2: 1,
  columnsPerTree: 1,
  sampling: 'subset',
  rowsPerTree: 1,
};
const CASES = [
  ['xgboost', 'depth 6', { loss: 'l2', maxDepth: 6 }],
  ['xgboost', 'depth 6', { loss: 'l1', maxDepth: 6 }],
  ['lightgbm', '31 leaves', { loss: 'l2', maxLeaves: 31 }],
  ['lightgbm', '31 leaves', { loss: 'l1', maxLeaves: 31 }],
  ['lightgbm', '31 leaves, GOSS', { loss: 'l2', maxLeaves: 31, sampling: 'goss', topRows: 0.2, rowsPerTree: 0.1 }],
  ['lightgbm', '8 leaves, 63 bins, half the columns', { loss: 'l1', maxLeaves: 8, maxBins: 63, columnsPerTree: 0.5 }],
];

/** Friedman's first function plus ten weak effects and noise. One column in five has gaps; the last is a category. */
function simulate(count, seed) {
  const random = new Random(seed);
  const summary = new Float32Array(count * WIDTH).map(() => random.next());
  const targets = new Float32Array(count).map((_, row) => {
    const x = summary.subarray(row * WIDTH, (row + 1) * WIDTH);
    const weak = x.subarray(5, 15).reduce((sum, value, i) => sum + Math.sin((i + 2) * value) / 2, 0);
    x[WIDTH - 1] = random.below(8);
    const strong = 10 * Math.sin(Math.PI * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4];
    for (let column = 4; column < WIDTH; column += 5) if (random.next() < 0.05) x[column] = NaN;
    return strong + weak + (x[WIDTH - 1] % 3 || 0) + random.normal();
  });
  const shape = { windowRows: 0, windowWidth: 0, summaryWidth: WIDTH, appliedWidth: 0, horizons: 0 };
  const none = new Float32Array();
  return { shape, count, window: none, summary, applied: none, targets, weights: targets.map(() => 1) };
}

const train = simulate(40_000, 1);
const test = simulate(10_000, 2);

/** RMSE for an L2 loss, and MAE for an L1 loss. */
function testError(predictions, loss) {
  const power = loss === 'l1' ? 1 : 2;
  const sum = test.targets.reduce((total, target, row) => total + Math.abs(predictions[row] - target) ** power, 0);
  return (sum / test.count) ** (1 / power);
}

async function compare(name, label, given) {
  const settings = { ...SHARED, ...given };
  const files = {
    'train.summary': train.summary,
    'train.targets': train.targets,
    'test.summary': test.summary,
    'test.targets': test.targets,
  };
  const ours = [];
  const native = [];
  for (let i = 0; i < REPEATS; i++) {
    ours.push(await timed(() => fitTrees(name, train, settings)));
    native.push(runPython('trees.py', files, 'train', name, JSON.stringify(settings)));
  }
  const errors = [await ours[0].result.predict(test), native[0].predictions].map((all) => testError(all, given.loss));
  const times = [ours, native].map((runs) => Math.min(...runs.map(({ seconds }) => seconds)));
  if (!(errors[0] <= 1.03 * errors[1] && times[0] <= times[1])) process.exitCode = 1;
  const figures = [...errors.map((error) => error.toFixed(3)), ...times.map((time) => time.toFixed(2))];
  console.log(`| ${name}, ${label} | ${given.loss} | ${figures.join(' | ')} |`);
}

/** What a learner on the rig does: a small table, binned once, and a few shallow trees. */
async function timeRefit() {
  const { summary, targets } = simulate(1500, 4);
  const runs = [];
  for (let i = 0; i < 20; i++) {
    runs.push(await timed(() => boost(binTable(summary, WIDTH), { targets }, { loss: 'l1', rounds: 40 })));
  }
  const median = runs.map(({ seconds }) => seconds).sort((a, b) => a - b)[runs.length / 2];
  console.log(`\nBinning 1,500 x 50 and boosting 40 trees of depth 3: ${(1000 * median).toFixed(0)} ms`);
}

async function checkExports() {
  const small = simulate(5000, 3);
  small.shape.categorical = [WIDTH - 1];
  const files = {};
  console.log(
    '\n| Defaults, L1, 5,000 rows, one target | CPU s | zipped kB | ONNX Runtime differs by |\n|---|---|---|---|',
  );
  for (const name of TREE_NAMES) {
    const { result, seconds } = await timed(() => fitTrees(name, small, { seed: 1, loss: 'l1', constraints: false }));
    const runner = await openRunner([result.onnx]);
    const { expected } = await runner.run(0, { summary: { dims: [test.count, WIDTH], data: test.summary } });
    await runner.close();
    const gap = Math.max(...(await result.predict(test)).map((value, row) => Math.abs(value - expected.data[row])));
    if (!(gap < 1e-4)) process.exitCode = 1;
    files[`${name}.onnx`] = result.onnx;
    const zippedKb = zipSync({ model: result.onnx }).length / 1000;
    console.log(`| ${name} | ${seconds.toFixed(2)} | ${zippedKb.toFixed(0)} | ${gap.toExponential(0)} |`);
  }
  console.log(`\nonnx.checker passes: ${runPython('trees.py', files, 'check').join(', ')}`);
}

console.log('| 40,000 x 50, 200 trees | loss | our error | native error | our CPU s | native CPU s |');
console.log('|---|---|---|---|---|---|');
for (const [name, label, settings] of CASES) await compare(name, label, settings);
await timeRefit();
await checkExports();
