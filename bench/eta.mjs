// How often the 80% ranges of the time to the end of the stand, and to a target depth, hold.
//
//   node bench/eta.mjs [--wells N] [--first-seed N]
import { parseArgs } from 'node:util';
import { SimulatedRig } from '../dist/simulate/rig/simulated-rig.js';
import { drill, replay, rowsOf, timeLogs } from './replay.mjs';

const { values: flags } = parseArgs({
  options: { wells: { type: 'string', default: '12' }, 'first-seed': { type: 'string', default: '1001' } },
});
/** A target is set every so many metres, and judged from every row above it. */
const TARGET_EVERY_M = 130;
const REACHES_M = [30, 100, 1000];
const minutesBetween = (from, to) => (to - from) / 60_000;

/** The next stand's first row follows some of a metre, the connection, and the rest of that metre. */
function standEndTime(rows, from) {
  const next = rows.findIndex((row, i) => i > from && row.connectionS > 0);
  return next < 0 ? null : rows[next - 1].time + (0.5 * 3_600_000) / rows[next].rop;
}

async function casesOf(rows) {
  const cases = [];
  for (let end = rows.length - 1; end > 0; end -= TARGET_EVERY_M) {
    const results = await replay(rows.slice(0, end), { target_depth: `${rows[end].depth} m` });
    for (const [i, { row, forecast }] of results.entries()) {
      const reach = REACHES_M.find((metres) => rows[end].depth - row.depth <= metres);
      const actual = minutesBetween(row.time, rows[end].time);
      cases.push({ goal: `target within ${reach} m`, said: forecast.eta.target, actual });
      const standEnd = end === rows.length - 1 && standEndTime(rows, i);
      if (standEnd) cases.push({ goal: 'stand', said: forecast.eta.stand, actual: minutesBetween(row.time, standEnd) });
    }
  }
  return cases;
}

const table = {};
function summarise(name, cases) {
  for (const goal of [...new Set(cases.map((each) => each.goal))].sort()) {
    const asked = cases.filter((each) => each.goal === goal);
    const given = asked.filter(({ said }) => said);
    const share = (test) => Math.round((100 * given.filter(test).length) / given.length);
    const errors = given.map(({ said, actual }) => Math.abs(said.minutes / actual - 1)).sort((a, b) => a - b);
    table[`${name}: ${goal}`] = {
      'given %': Math.round((100 * given.length) / asked.length),
      'held %': share(({ said, actual }) => actual >= said.low_minutes && actual <= said.high_minutes),
      'earlier %': share(({ said, actual }) => actual < said.low_minutes),
      'later %': share(({ said, actual }) => actual > said.high_minutes),
      'median error %': Math.round(100 * errors[errors.length >> 1]),
    };
  }
}

const simulated = [];
for (let well = 0; well < Number(flags.wells); well++) {
  const rig = new SimulatedRig({ seed: Number(flags['first-seed']) + well, stepS: 10, trips: false });
  simulated.push(...(await casesOf((await drill(rig, 600, {})).map(({ row }) => row))));
}
summarise('simulated', simulated);
for (const { name, path } of timeLogs()) summarise(name, await casesOf(await rowsOf(path)));
console.table(table);
