// Forecast error on unseen wells, through the real commands and the outside scorer.
//
//   node bench/forecast.mjs [--model NAME | --built-in | --peer] [--no-adapt] [-- TRAIN OPTIONS]
//
// Each Volve well is left out in turn; FORGE is forecast by a model of all five.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const { values: flags, positionals: trainOptions } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: 'string', default: 'blend' },
    'built-in': { type: 'boolean' },
    peer: { type: 'boolean' },
    'no-adapt': { type: 'boolean' },
  },
});
const shared = process.env.RIGCAST_SHARED ?? '../shared';
const main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const wellPath = (name) => join(shared, 'data/benchmark', `${name}.csv`);
const volve = ['F-15', 'F-15S', 'F-5', 'F-9', 'F-9A'].map((name) => wellPath(`volve_${name}`));
const folder = mkdtempSync(join(tmpdir(), 'rigcast-bench-'));

function seconds(program, ...args) {
  const start = performance.now();
  execFileSync(program, args, { stdio: 'pipe' });
  return Number(((performance.now() - start) / 1000).toFixed(2));
}

function forecast(well, index) {
  const [output, model] = [join(folder, `${index}.csv`), join(folder, 'model.rigcast')];
  const offsets = volve.filter((other) => other !== well);
  const times = {};
  if (flags.peer) {
    times.peer_s = seconds(
      process.env.PYTHON ?? 'python3',
      join(shared, 'peers/forecast.py'),
      well,
      output,
      ...offsets,
    );
  } else {
    const options = flags['no-adapt'] ? ['--no-adapt'] : [];
    if (!flags['built-in']) {
      times.train_s = seconds('node', main, 'train', ...offsets, '-o', model, '--model', flags.model, ...trainOptions);
      options.push('-m', model);
    }
    times.predict_s = seconds('node', main, 'predict', well, '-o', output, ...options);
  }
  console.error(well, times);
  return [well, output];
}

try {
  for (const wells of [volve, [wellPath('forge_58-32')]]) {
    execFileSync('node', [join(shared, 'tools/score-forecast.mjs'), ...wells.flatMap(forecast)], { stdio: 'inherit' });
  }
} finally {
  rmSync(folder, { recursive: true });
}
