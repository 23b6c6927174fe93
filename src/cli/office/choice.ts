import { type Command, InvalidArgumentError } from 'commander';
import { z } from 'zod';
import type { WellChoice } from '../../database/wells.js';
import { InputError } from '../../errors.js';
import { repeated } from '../options.js';

const ISO_TIME = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]);

/** A time that names no offset is by the clocks of a zone, which `fromWall` turns into UTC. */
export function timeFrom(text: string, fromWall = (wallMs: number): number => wallMs): number {
  const iso = text.trim().replace(' ', 'T');
  if (!ISO_TIME.safeParse(iso).success) {
    throw new InvalidArgumentError('It must be like 2026-01-31, 2026-01-31T06:00 or 2026-01-31T06:00:00+02:00.');
  }
  if (!iso.includes('T')) return fromWall(Date.parse(iso));
  return /T[\d:.]+$/.test(iso) ? fromWall(Date.parse(`${iso}Z`)) : Date.parse(iso);
}

const parseTime = (text: string): number => timeFrom(text);

/** Adds the options that choose among stored wells. `wellFlag` is for a command whose `--well` means something else. */
export function addChoiceOptions(command: Command, wellFlag = '--well'): Command {
  return command
    .option('--rig <name>', "only this rig's wells (repeatable)", repeated(String))
    .option(`${wellFlag} <name>`, 'only this well (repeatable)', repeated(String))
    .option('--from <time>', 'leave out what is earlier; ISO 8601, in UTC unless it has an offset', parseTime)
    .option('--to <time>', 'leave out what is at this time or later', parseTime);
}

export function choiceFrom({ rig, well, from, to }: WellChoice): WellChoice {
  if (Number(from) >= Number(to)) throw new InputError('--from must be before --to');
  return { rig, well, from, to };
}

/** Adds what lets a command that reads logs take an office's wells too. */
export function addOfficeOptions(command: Command, wellFlag?: string): Command {
  command
    .optionsGroup("The office's wells:")
    .option('-c, --config <file>', "an office's YAML config, whose wells are read with any logs");
  return addChoiceOptions(command, wellFlag);
}
