import { RigTracker } from '../dist/drilling/rig-tracker.js';
import { Forecaster } from '../dist/infer/forecaster.js';

/** Drills a simulated rig through the tracker and the forecaster. `onRow` may play the driller. */
export async function drill(rig, metres, settings, onRow = () => {}) {
  const tracker = new RigTracker();
  const forecaster = new Forecaster(settings);
  const results = [];
  for (const bottom = rig.truth.holeDepth + metres; rig.truth.holeDepth < bottom; ) {
    for (const row of tracker.push(rig.next()).rows) {
      results.push(await forecaster.push(row));
      onRow(results.at(-1));
    }
  }
  return results;
}
