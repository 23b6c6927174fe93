// Runs simulated rigs and real logs through the forecaster, for the advice, alert and ETA benchmarks.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { RigTracker } from '../dist/drilling/rig-tracker.js';
import { Forecaster } from '../dist/infer/forecaster.js';
import { openLog } from '../dist/ingest/files/log.js';
import { readRows } from '../dist/ingest/files/log-rows.js';

const DATA = join(process.env.RIGCAST_SHARED ?? '../shared', 'data');

function logsIn(folder, prefix) {
  if (!existsSync(DATA)) console.error(`${DATA} is absent, so the real wells are left out. Set RIGCAST_SHARED.`);
  const files = existsSync(DATA) ? readdirSync(join(DATA, folder)).filter((file) => file.startsWith(prefix)) : [];
  return files.map((file) => ({ name: basename(file, '.csv'), path: join(DATA, folder, file) }));
}

export const benchmarkLogs = () => logsIn('benchmark', '');
export const timeLogs = () => logsIn('volve', 'drilling_4s');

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

export async function rowsOf(path) {
  const rows = [];
  for await (const batch of readRows(await openLog(path))) rows.push(...batch);
  return rows;
}

export function replay(rows, settings, model = null) {
  const forecaster = new Forecaster(settings);
  forecaster.setModel(model);
  return Promise.all(rows.map((row) => forecaster.push(row)));
}
