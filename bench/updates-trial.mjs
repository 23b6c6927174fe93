// How the trial's and the rollback's limits treat a sound model on wells that it has not seen: stretches of each log
// are scored against the trailing level.
//   node bench/updates-trial.mjs MODEL.rigcast LOG...
import { readWells } from '../dist/cli/wells.js';
import { readBundleFile } from '../dist/infer/bundle.js';
import { openRunner } from '../dist/infer/onnx-runtime.js';
import { updatesSchema } from '../dist/update/config.js';
import { Contest } from '../dist/update/contest.js';

const { trial_m, trial_margin_pct, degraded_pct } = updatesSchema.parse({});
const [path, ...logs] = process.argv.slice(2);
const bundle = readBundleFile(path);
const model = { bundle, runner: await openRunner(bundle.onnx) };

for (const { name, rows } of (await readWells(logs, {})).wells) {
  const store = {
    rows: (after, limit) => rows.slice(after, after + limit).map((row, i) => ({ seq: after + i + 1, row })),
  };
  const figures = { name };
  for (const metres of [trial_m, 3 * trial_m]) {
    const ratios = [];
    for (let after = 0; after + metres <= rows.length; after += trial_m) {
      const contest = new Contest(model, null, store, after);
      await contest.advance(metres, new AbortController().signal);
      ratios.push(contest.errorRatio());
    }
    const over = (pct) => ratios.filter((ratio) => ratio > 1 + pct / 100).length;
    const worst = Number(Math.max(...ratios).toFixed(2));
    figures[`${metres} m`] = {
      stretches: ratios.length,
      over_margin: over(trial_margin_pct),
      degraded: over(degraded_pct),
      worst,
    };
  }
  console.log(JSON.stringify(figures));
}
