import type { Model } from '../../infer/forecaster.js';
import type { Manifest } from '../../infer/manifest.js';
import { holdsSample } from '../overlap.js';
import { depthRange, type Well } from '../well.js';
import { replay } from './replay.js';
import { Scoreboard, type Scores } from './scores.js';

export interface BundleEvaluation extends Scores {
  /** The bundle's id. */
  model: string;
  /** The wells that it seems to have learnt from, each with the name it had then. Their scores flatter it. */
  seen: { well: string; trained_as: string }[];
}

/** A well is known by its name, by its extent, or by a stretch of its ROP. */
function trainedAs({ wells, well_samples = [] }: Manifest, well: Well): string | undefined {
  const [top, bottom] = depthRange(well);
  const holds = holdsSample(well);
  return wells.find(({ name, rows, top_m, bottom_m }, i) => {
    if (name === well.name && top < bottom_m && bottom > top_m) return true;
    const samples = well_samples[i] ?? [];
    if (samples.length === 0) return rows === well.rows.length && top_m === top && bottom_m === bottom;
    return samples.some(holds);
  })?.name;
}

/** Scores a model that is already trained. */
export async function evaluateBundle({ bundle, runner }: Model, wells: readonly Well[]): Promise<BundleEvaluation> {
  const { id, manifest } = bundle;
  const board = new Scoreboard();
  for (const well of wells) board.add(well.name, await replay({ members: manifest.members, runner }, well, true));
  const seen = wells.flatMap((well) => {
    const name = trainedAs(manifest, well);
    return name === undefined ? [] : { well: well.name, trained_as: name };
  });
  return { model: id, seen, ...board.scores() };
}
