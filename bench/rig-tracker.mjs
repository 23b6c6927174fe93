// CPU time of the simulated rig and of the rig tracker. Run `npm run build` first.
import { RigTracker } from '../dist/drilling/rig-tracker.js';
import { simulateWell } from '../dist/simulate/rig/simulated-rig.js';

const METRES = 3000;
const REPEATS = 9;

function cpuMicroseconds(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return user + system;
}

let samples;
const simulateUs = cpuMicroseconds(() => {
  samples = [...simulateWell({ seed: 1, metres: METRES })];
});
const trackUs = Array.from({ length: REPEATS }, () =>
  cpuMicroseconds(() => {
    const tracker = new RigTracker();
    for (const sample of samples) tracker.push(sample);
  }),
).sort((a, b) => a - b);

console.log(
  JSON.stringify({
    metres: METRES,
    samples: samples.length,
    simulate_s: Number((simulateUs / 1e6).toFixed(2)),
    track_us_per_sample: Number((trackUs[REPEATS >> 1] / samples.length).toFixed(2)),
  }),
);
