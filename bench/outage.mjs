// Drills for days of simulated time with the uplink down, then brings it back.
//   node bench/outage.mjs [--hours 72] [--model M.rigcast]
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { RigTracker } from '../dist/drilling/rig-tracker.js';
import { SimulatedRig } from '../dist/simulate/rig/simulated-rig.js';
import { report, TestRig, until } from './test-rig.mjs';

const { values } = parseArgs({ options: { hours: { type: 'string', default: '72' }, model: { type: 'string' } } });
const count = 3600 * Number(values.hours);
/** Long enough for the wait between tries to have grown to its longest. */
const LEAST_OUTAGE_MS = 20_000;

const [twin, tracker] = [new SimulatedRig(), new RigTracker()];
let rows = 0;
for (let fed = 0; fed < count; fed++) rows += tracker.push(twin.next()).rows.length;

const rig = await new TestRig().open({ model: values.model });
rig.uplink.up = false;
await rig.startGateway();
await Promise.all([rig.drill(new SimulatedRig(), count), sleep(LEAST_OUTAGE_MS)]);
const { backlog } = await rig.health();

const restored = performance.now();
const secondsUntil = (what, condition) =>
  until(what, condition).then(() => Math.round(performance.now() - restored) / 1000);
let first;
rig.client.once('message', (topic) => {
  first = topic;
});
rig.uplink.up = true;
const liveS = await secondsUntil('live', () => rig.heard.live.length > 0);
const backlogS = await secondsUntil('the backlog', async () => (await rig.health()).backlog === 0);
await rig.drain(count);
await rig.close();

const [forecasts, events] = [rig.gapless('forecast').length, rig.gapless('event').length];
report(
  { hours: count / 3600, backlog, forecasts, events, live_after_s: liveS, backlog_sent_after_s: backlogS },
  {
    'every forecast arrived': forecasts === rows,
    'live came first': first === 'rigcast/bench/live',
    'live within 5 s': liveS <= 5,
  },
);
