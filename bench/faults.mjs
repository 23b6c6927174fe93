// Sends simulated wells through mixtures of a recorder's and a link's faults, and checks each row against the truth.
// With --logs, it sends each real time log through that many mixtures, and checks it against itself undisturbed.
//   node bench/faults.mjs [--wells 10000 | --logs 100 [--only NAME]] [--seed 1] [--show]
import { parseArgs } from 'node:util';
import { faultyLog } from './faulty-logs.mjs';
import { faultyWell } from './faulty-wells.mjs';
import { realLogs } from './real-logs.mjs';
import { report } from './test-rig.mjs';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({
  options: { wells: text('10000'), logs: text(), only: text(''), seed: text('1'), show: { type: 'boolean' } },
});
const total = { runs: 0, metres: 0, given: 0, within10: 0, slowEnds: 0, wrongRop: 0, wrongWob: 0, falseBreaks: 0 };

function tryMixtures(name, spoil, count) {
  for (let seed = Number(values.seed); count-- > 0; seed++) {
    const run = { runs: 1, ...spoil(seed) };
    for (const key of Object.keys(total)) total[key] += run[key].length ?? run[key];
    const { stepS, faults, given, metres, wrongRop, wrongWob, falseBreaks } = run;
    if (values.show && (wrongRop.length + wrongWob.length + falseBreaks.length > 0 || given < 0.8 * metres)) {
      console.error(JSON.stringify({ name, seed, stepS, given, wrongRop, wrongWob, falseBreaks, ...faults }));
    }
  }
}

if (!values.logs) tryMixtures('simulated', faultyWell, Number(values.wells));
else {
  for await (const { name, samples } of realLogs()) {
    if (!samples) break;
    if (name.includes(values.only)) tryMixtures(name, faultyLog(samples), Number(values.logs));
  }
}
report(total, {
  'every ROP is within what the sampling allows': total.wrongRop === 0,
  '95% of metres have one': total.given > 0.95 * total.metres,
  'WOB belongs to its own metre': total.wrongWob === 0,
  'no fault raises a break': total.falseBreaks === 0,
});
