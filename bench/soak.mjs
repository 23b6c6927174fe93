// Drills for a month of simulated time, a sample a second, into a store that is too small for it. Linux only.
//   node bench/soak.mjs [--days 30] [--cap-mb 100] [--model M.rigcast]
import { parseArgs } from 'node:util';
import { SimulatedRig } from '../dist/simulate/rig/simulated-rig.js';
import { pssMb, report, TestRig, until } from './test-rig.mjs';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({ options: { days: text('30'), 'cap-mb': text('100'), model: text() } });
const [days, capMb] = [Number(values.days), Number(values['cap-mb'])];
const DAY_S = 86_400;
/** A new well every so often keeps the depth real. */
const WELL_DAYS = 6;
const SIZE_CHECKS_A_DAY = 8;
/** Garbage collection moves the figure from day to day, so the medians of the first and last thirds are compared. */
const FLAT = 1.1;

const rig = await new TestRig().open({ model: values.model, store: { max_mb: capMb } });
await rig.startGateway();
const memoryMb = [];
let largestStoreMb = 0;
let simulated;
for (let day = 0; day < days; day++) {
  const startTime = Date.UTC(2026, 0, 1 + day);
  if (day % WELL_DAYS === 0) simulated = new SimulatedRig({ seed: 1 + day, startTime });
  for (let part = 0; part < SIZE_CHECKS_A_DAY; part++) {
    await rig.drill(simulated, DAY_S / SIZE_CHECKS_A_DAY);
    largestStoreMb = Math.max(largestStoreMb, rig.storeBytes() / 1e6);
  }
  memoryMb.push(Math.round(pssMb(rig.gateway.child.pid)));
  console.error(`day ${day + 1}: ${memoryMb[day]} MB of memory, ${Math.round(rig.storeBytes() / 1e6)} MB of store`);
}
await rig.drain(days * DAY_S);

// The restart is after a kill, with a new well's first metres waiting at the broker.
await rig.gateway.stop('SIGKILL');
const forecasts = rig.gapless('forecast').length;
const nextWell = new SimulatedRig({ startTime: Date.UTC(2026, 0, 1 + days) });
await rig.feed(Array.from({ length: 1000 }, () => nextWell.next()));
const restarted = performance.now();
rig.gateway.start();
await until('a new forecast', () => rig.heard.forecast.at(-1).seq > forecasts);
const restartS = Math.round(performance.now() - restarted) / 1000;
await rig.close();

const third = Math.ceil(days / 3);
const [early, late] = [memoryMb.slice(0, third), memoryMb.slice(-third)].map(
  (part) => part.sort((a, b) => a - b)[part.length >> 1],
);
report(
  {
    days,
    forecasts,
    pss_mb_first_third: early,
    pss_mb_last_third: late,
    largest_store_mb: largestStoreMb,
    cap_mb: capMb,
    restart_to_forecast_s: restartS,
  },
  { 'memory is flat': late <= FLAT * early, 'the store is under its cap': largestStoreMb <= capMb },
);
