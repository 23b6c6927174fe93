// Training speed in windows per second, beside PyTorch, at its shapes and batch.
//
//   node bench/train.mjs [--threads 1,2] [--rounds 3] [--cpu-time]
//
// RIGCAST_SHARED is the folder that holds peers/ (default ../shared), and PYTHON has torch (default python3).
// --cpu-time counts processor seconds on both sides, which is fairer for one thread on a busy machine.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { fitNetwork } from '../dist/train/networks/fit.js';
import { randomExamples } from '../dist/train/networks/probe.js';

const { values: flags } = parseArgs({
  options: {
    threads: { type: 'string', default: '1,2' },
    rounds: { type: 'string', default: '3' },
    'cpu-time': { type: 'boolean', default: false },
  },
});
const PEER = join(process.env.RIGCAST_SHARED ?? '../shared', 'peers/train_torch.py');
const BATCH = 64;
/** Each epoch takes about a second. */
const NETWORKS = { 'att-lstm': { features: 10, count: 400 * BATCH }, 'cbt-lstm': { features: 6, count: 30 * BATCH } };

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function seconds() {
  const { user, system } = process.cpuUsage();
  return flags['cpu-time'] ? (user + system) / 1e6 : performance.now() / 1e3;
}

function peerRates(threads) {
  const clock = flags['cpu-time'] ? 'time.perf_counter = time.process_time; ' : '';
  const launch = `import runpy, sys, time; ${clock}sys.argv.pop(0); runpy.run_path(sys.argv[0])`;
  const args = ['-c', launch, PEER, '--threads', `${threads}`, '--batch', `${BATCH}`];
  return JSON.parse(execFileSync(process.env.PYTHON ?? 'python3', args, { encoding: 'utf8' }));
}

/** The peer's windows, with two applied parameters for the constraints to act on. */
function constrained(examples) {
  const { count, shape } = examples;
  const noise = (width) => examples.window.slice(0, count * width);
  const rising = [0, 1].map((column) => ({ column, step: 0.1 }));
  const mechanism = { scale: 'log', drivers: noise(3), rising, belowFounder: examples.weights };
  return { ...examples, shape: { ...shape, appliedWidth: 2 }, applied: noise(2), mechanism };
}

/** The median over the epochs after the first, as the peer takes the median of three stretches. */
async function ourRate(name, threads, constraints) {
  const { features, count } = NETWORKS[name];
  const examples = randomExamples(count, features);
  const ends = [];
  const options = { seed: 1, loss: 'l2', constraints, threads, batch: BATCH, epochs: 4, engine: 'cpu' };
  await fitNetwork(name, constraints ? constrained(examples) : examples, {
    ...options,
    onProgress: () => ends.push(seconds()),
  });
  return Math.round(median(ends.slice(1).map((end, epoch) => count / (end - ends[epoch]))));
}

const table = [];
for (const threads of flags.threads.split(',').map(Number)) {
  const rounds = [];
  for (let round = 0; round < Number(flags.rounds); round++) {
    const peer = peerRates(threads);
    for (const name of Object.keys(NETWORKS)) {
      rounds.push({
        name,
        peer: peer[name],
        off: await ourRate(name, threads, false),
        on: await ourRate(name, threads, true),
      });
    }
  }
  for (const name of Object.keys(NETWORKS)) {
    const [pytorch, rigcast, on] = ['peer', 'off', 'on'].map((column) =>
      median(rounds.filter((round) => round.name === name).map((round) => round[column])),
    );
    table.push({
      name,
      threads,
      pytorch,
      rigcast,
      ratio: Number((rigcast / pytorch).toFixed(2)),
      'with constraints': on,
    });
  }
}
console.table(table);
