// How many planted drilling breaks are flagged, and how many alerts the real wells raise.
//
//   node bench/alerts.mjs [--wells N] [--first-seed N] [--model NAME]
//
// With --model, each real well is also run with that model of the Volve wells other than itself.
import { parseArgs } from 'node:util';
import { readBundle } from '../dist/infer/bundle.js';
import { openRunner } from '../dist/infer/onnx-runtime.js';
import { Random } from '../dist/learn/random.js';
import { SimulatedRig } from '../dist/simulate/rig/simulated-rig.js';
import { trainModel } from '../dist/train/train.js';
import { benchmarkLogs, drill, replay, rowsOf } from './replay.mjs';

const { values: flags } = parseArgs({
  options: {
    wells: { type: 'string', default: '18' },
    'first-seed': { type: 'string', default: '1001' },
    model: { type: 'string' },
  },
});
const METRES = 800;
const PHYSICS = ['power', 'threshold', 'saturating'];
const PLANTS = {
  drilling_break: { lengthM: 3, factor: 1.5, withinM: 2, rocks: ['uniform', 'layered', 'interbedded'] },
  lost_efficiency: { lengthM: 8, factor: 0.5, withinM: 4, rocks: ['layered'] },
};
const per100 = (count, total) => Number(((100 * count) / total).toFixed(1));

/** Depths 50 to 70 m apart, at any fraction of a metre. */
function plantDepths(top, bottom, random) {
  const depths = [];
  for (let at = top + random.between(30, 50); at < bottom - 10; at += random.between(50, 70)) depths.push(at);
  return depths;
}

const depthsOf = (results, type) =>
  results.flatMap(({ events }) => events.flatMap((event) => (event.type === type ? event.depth : [])));
const countFlagged = (tops, alerts, withinM) =>
  tops.filter((top) => alerts.some((depth) => depth > top && depth <= top + withinM)).length;

const simulated = {};
for (const [type, { lengthM, factor, withinM, rocks }] of Object.entries(PLANTS)) {
  for (const rock of rocks) {
    const sum = { planted: 0, flagged: 0, others: 0, metres: 0 };
    for (let well = 0; well < Number(flags.wells); well++) {
      const seed = Number(flags['first-seed']) + well;
      const rig = new SimulatedRig({ seed, rock, physics: PHYSICS[well % PHYSICS.length], stepS: 5, trips: false });
      const tops = plantDepths(rig.truth.holeDepth, rig.truth.holeDepth + METRES, new Random(seed));
      for (const top of tops) rig.plantBreak(top, lengthM, factor);
      const alerts = depthsOf(await drill(rig, METRES, {}), type);
      sum.planted += tops.length;
      sum.flagged += countFlagged(tops, alerts, withinM);
      sum.others += alerts.filter((depth) => !tops.some((top) => depth > top && depth <= top + lengthM + 1)).length;
      sum.metres += METRES;
    }
    simulated[`${type}, ${rock}`] = {
      planted: sum.planted,
      'flagged %': per100(sum.flagged, sum.planted),
      'others/100 m': per100(sum.others, sum.metres),
    };
  }
}
console.table(simulated);

async function modelOf(wells) {
  const bundle = readBundle((await trainModel(wells, { model: flags.model })).bytes);
  return { bundle, runner: await openRunner(bundle.onnx) };
}

/** The share of breaks flagged when whole rows of a real well are sped up. */
async function flaggedInReal(rows) {
  const { lengthM, factor, withinM } = PLANTS.drilling_break;
  const tops = plantDepths(0, rows.length, new Random(1)).map((index) => rows[Math.floor(index)].depth - 1);
  const planted = rows.map((row) =>
    tops.some((top) => row.depth > top && row.depth <= top + lengthM)
      ? { ...row, rop: factor * row.rop, lastRop: factor * row.lastRop }
      : row,
  );
  return per100(countFlagged(tops, depthsOf(await replay(planted), 'drilling_break'), withinM), tops.length);
}

const wells = [];
for (const { name, path } of benchmarkLogs()) wells.push({ name, rows: await rowsOf(path) });
const real = {};
for (const { name, rows } of wells) {
  const offsets = wells.filter((other) => other.name !== name && other.name.startsWith('volve'));
  const results = await replay(rows, {}, flags.model ? await modelOf(offsets) : null);
  const types = [...Object.keys(PLANTS), 'outside_trained_range'];
  real[name] = {
    ...Object.fromEntries(types.map((type) => [type, per100(depthsOf(results, type).length, rows.length)])),
    'all/100 m': per100(results.flatMap(({ events }) => events).length, rows.length),
    'planted breaks flagged %': await flaggedInReal(rows),
  };
}
console.table(real);
