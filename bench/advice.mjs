// What advice is worth on simulated wells, in closed loop, and what it says on the real wells.
//
//   node bench/advice.mjs [--physics A,B] [--wells N] [--first-seed N]
//
// The advised driller starts at 60% of the founder WOB and takes every step that is offered. The other
// keeps to 60% of the true founder WOB in every bed. Both start at 120 rpm. With `ownM`, both first drill that far
// as the simulator's own driller does, and the advised one then takes recommendations only.
import { parseArgs } from 'node:util';
import { SimulatedRig } from '../dist/simulate/rig/simulated-rig.js';
import { benchmarkLogs, drill, replay, rowsOf } from './replay.mjs';

const { values: flags } = parseArgs({
  options: {
    physics: { type: 'string', default: 'threshold,saturating' },
    wells: { type: 'string', default: '10' },
    'first-seed': { type: 'string', default: '9001' },
  },
});
const seeds = Array.from({ length: Number(flags.wells) }, (_, i) => Number(flags['first-seed']) + i);
const METRES = 600;
const [START_RPM, MAX_RPM] = [120, 160];
const rigOf = (options) => new SimulatedRig({ stepS: 10, trips: false, ...options });
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const percent = (share) => Number((100 * share).toFixed(1));

function cautiousSeconds(options, ownM) {
  const rig = rigOf(options);
  for (const top = rig.truth.holeDepth + ownM; rig.truth.holeDepth < top; ) rig.next();
  const startS = rig.truth.onBottomS;
  for (const bottom = rig.truth.holeDepth + METRES; rig.truth.holeDepth < bottom; rig.next()) {
    rig.setpoints = { wob: 0.6 * rig.truth.founderWob, rpm: START_RPM };
  }
  return rig.truth.onBottomS - startS;
}

async function advised(options, { wobLimit, maxRpm, ownM = 0 }) {
  const rig = rigOf(options);
  const maxWob = Math.round(wobLimit * rig.truth.founderWob);
  const top = rig.truth.holeDepth + ownM;
  let startS = 0;
  const count = { past: 0, far: 0, farRun: 0, longest: 0, overLimit: 0, steps: 0, promised: 0, kept: 0 };
  await drill(rig, ownM + METRES, { max_wob: `${maxWob} kN`, max_rpm: maxRpm }, ({ forecast: { advice } }) => {
    if (!rig.setpoints) {
      if (rig.truth.holeDepth < top) return;
      rig.setpoints = { wob: 0.6 * rig.truth.founderWob, rpm: START_RPM };
      startS = rig.truth.onBottomS;
      return;
    }
    const { wob, rpm } = rig.setpoints;
    count.past += wob > rig.truth.founderWob;
    count.farRun = wob > 1.1 * rig.truth.founderWob ? count.farRun + 1 : 0;
    count.far += count.farRun > 0;
    count.longest = Math.max(count.longest, count.farRun);
    if (!advice.step || (ownM > 0 && advice.status === 'test')) return;
    if (!maxRpm && advice.reason === 'rpm_gain') return;
    rig.setpoints = { wob: advice.step.wob_kn, rpm: maxRpm ? advice.step.rpm : rpm };
    count.steps++;
    count.overLimit += advice.step.wob_kn > maxWob || advice.step.rpm > maxRpm;
    if (!advice.reason.endsWith('_gain')) return;
    count.promised++;
    count.kept += rig.ropAt(rig.setpoints.wob, rig.setpoints.rpm) > rig.ropAt(wob, rpm);
  });
  return { ...count, gain: cautiousSeconds(options, ownM) / (rig.truth.onBottomS - startS) - 1 };
}

const CASES = {
  'WOB only': { rock: 'layered', wobLimit: 1.5 },
  'WOB and RPM': { rock: 'layered', wobLimit: 1.5, maxRpm: MAX_RPM },
  'WOB limit at 85% of founder': { rock: 'layered', wobLimit: 0.85, maxRpm: MAX_RPM },
  'No tests, after 300 m of own steps': { rock: 'layered', wobLimit: 1.5, maxRpm: MAX_RPM, ownM: 300 },
  'WOB only, uniform rock': { rock: 'uniform', wobLimit: 1.5 },
  'WOB only, interbedded': { rock: 'interbedded', wobLimit: 1.5 },
};
const table = {};
for (const [name, { rock, ...limits }] of Object.entries(CASES)) {
  for (const physics of flags.physics.split(',')) {
    const wells = [];
    for (const seed of seeds) wells.push(await advised({ seed, rock, physics }, limits));
    const [average, all] = [(key) => mean(all(key)), (key) => wells.map((well) => well[key])];
    table[`${name}, ${physics}`] = {
      'gain %': percent(average('gain')),
      'least %': percent(Math.min(...all('gain'))),
      'past founder %': percent(average('past') / METRES),
      '10% past %': percent(average('far') / METRES),
      'longest m': Math.max(...all('longest')),
      'over limit': Math.max(...all('overLimit')),
      'steps/100 m': percent(average('steps') / METRES),
      'gains true %': percent(average('kept') / average('promised')),
    };
  }
}
console.table(table);

function statusShares(results) {
  const share = (status) => percent(mean(results.map(({ forecast }) => Number(forecast.advice.status === status))));
  return Object.fromEntries(
    ['cannot_tell', 'test', 'hold', 'recommend'].map((status) => [`${status} %`, share(status)]),
  );
}

const LIMITS = { max_wob: '300 kN', max_rpm: 250 };
const said = {};
for (const autodrillerRop of [12, 25]) {
  const results = [];
  for (const seed of seeds) results.push(...(await drill(rigOf({ seed, autodrillerRop }), METRES, LIMITS)));
  said[`simulated autodriller at ${autodrillerRop} m/h`] = statusShares(results);
}
for (const { name, path } of benchmarkLogs()) said[name] = statusShares(await replay(await rowsOf(path), LIMITS));
console.table(said);
