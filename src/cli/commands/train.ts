import type { Command } from 'commander';
import { InputError } from '../../errors.js';
import { readBundle } from '../../infer/bundle.js';
import type { HeldOutScore, Member } from '../../infer/manifest.js';
import { writeOutput } from '../../ingest/files/output.js';
import { groupOverlapping } from '../../train/overlap.js';
import { splitByName } from '../../train/split.js';
import { trainModel } from '../../train/train.js';
import { addLogOptions, type LogFlags } from '../log-options.js';
import { type JsonFlag, jsonOption, printResult } from '../options.js';
import { progressBar } from '../progress.js';
import { validationOption } from '../scheme-options.js';
import { addTrainOptions, type TrainFlags, trainingFrom } from '../train-options.js';
import { readWells, refuseToReplaceLog, warnOfOverlaps } from '../wells.js';

interface Flags extends TrainFlags, LogFlags, JsonFlag {
  output: string;
  validation?: string[];
}

export function define(command: Command): void {
  command
    .argument('<files...>', 'one log for each well, or folders of them')
    .requiredOption('-o, --output <file>', 'the model bundle to write, such as field.rigcast')
    .addOption(validationOption())
    .addOption(jsonOption());
  addLogOptions(addTrainOptions(command).optionsGroup('Reading logs:')).action(train);
}

function scoreLine({ well, length_m, mae_m_h, persistence_mae_m_h }: HeldOutScore): string {
  const errors = `${mae_m_h.toFixed(2)} m/h, against ${persistence_mae_m_h.toFixed(2)} for persistence`;
  return `  ${well}, ${String(length_m).padStart(2)} m ahead: ${errors}`;
}

const SHOWN_COLUMNS = 8;

function importanceLine({ name, training }: Member): string[] {
  const shares = Object.entries(training.importance ?? {}).slice(0, SHOWN_COLUMNS);
  const shown = shares.map(([column, share]) => `${column} ${Math.round(100 * share)}%`);
  return shown.length > 0 ? [`${name} relies most on ${shown.join(', ')}.`] : [];
}

async function train(args: string[], flags: Flags, command: Command): Promise<void> {
  const { output } = flags;
  if (output === '-') throw new InputError('A model is written to a file. Name one with -o.');
  refuseToReplaceLog(output, 'field.rigcast');
  const [settings] = trainingFrom(command).models;
  const { wells, paths } = await readWells(args, flags);
  const split = flags.validation && splitByName(groupOverlapping(wells), flags.validation);
  const inputs = [...paths, flags.settings ?? []].flat();
  const progress = progressBar();
  // The output is opened first, so that a path that cannot be written is found before the training, not after.
  const { bytes, manifest, overlaps, windowsPerS } = await writeOutput(output, inputs, async (file) => {
    const trained = await trainModel(wells, { ...settings, onProgress: progress.update }, split).finally(progress.stop);
    await file.write(trained.bytes);
    return trained;
  });
  warnOfOverlaps(overlaps);

  const { id } = readBundle(bytes);
  const { scores, members } = manifest;
  const channels = Object.keys(manifest.channels);
  const result = {
    output,
    id,
    model: manifest.name,
    bytes: bytes.length,
    wells: manifest.wells,
    overlaps,
    channels,
    scores,
    members: members.map(({ name, training }) => ({ name, ...training })),
    windows_per_s: windowsPerS,
  };
  const rows = manifest.wells.reduce((sum, well) => sum + well.rows, 0);
  const lines = [
    `Wrote ${id} to ${output} (${Math.ceil(bytes.length / 1000)} kB).`,
    `It learnt from ${rows} m of ${wells.length === 1 ? 'one well' : `${wells.length} wells`}, and reads ${channels.join(', ')}.`,
    ...(scores.length > 0 ? ['Mean error on hole held out for validation:', ...scores.map(scoreLine)] : []),
    ...members.flatMap(importanceLine),
  ];
  printResult(flags, result, lines.join('\n'));
}
