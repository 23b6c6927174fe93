import type { LogRecord } from '../../drilling/channels.js';
import { quantile } from './physics.js';
import type { LogIndex } from './table.js';

/** The finest step of a depth log is a quarter of a foot. A recorder sampling by time gains less than that at a step. */
const FINEST_DEPTH_STEP_M = 0.07;
/** A log in which more than this share of the steps go backwards is not in order. */
const DISORDER = 0.25;

/** A correction is one step back. Only a bit comes up by this much on sample after sample. */
const PICK_UP_M = 0.03;
const PICK_UP_STEPS = 10;

export function depthOf(record: LogRecord): number | undefined {
  return record.hole_depth ?? record.bit_depth;
}

function stepsOf(values: readonly (number | undefined)[]): number[] {
  const present = values.filter((value) => value !== undefined);
  return present.slice(1).map((value, at) => value - present[at]);
}

/** The share of steps that are the usual one. */
function regularity(steps: readonly number[]): number {
  const usual = quantile(steps, 0.5);
  return usual === 0 ? 0 : steps.filter((step) => Math.abs(step - usual) <= 0.1 * usual).length / steps.length;
}

/** For a log with both: a mud log has a row for each step of depth, whenever that came, and a recorder one for each tick. */
export function guessIndex(records: readonly LogRecord[]): LogIndex {
  const depthSteps = stepsOf(records.map(depthOf)).map(Math.abs);
  const timeSteps = stepsOf(records.map(({ time }) => time)).map(Math.abs);
  if (timeSteps.length < depthSteps.length / 2) return 'depth';
  const byDepth = quantile(depthSteps, 0.1) > 0 && quantile(depthSteps, 0.5) >= FINEST_DEPTH_STEP_M;
  const timeRegularity = regularity(timeSteps);
  return byDepth && (timeRegularity < 0.6 || regularity(depthSteps) > timeRegularity) ? 'depth' : 'time';
}

/** Whether most rows share their time with the next, and times step by minutes: a spreadsheet has cut the seconds off. */
export function lostSeconds(records: readonly LogRecord[]): boolean {
  const steps = stepsOf(records.map(({ time }) => time));
  const moving = steps.filter((step) => step !== 0);
  return moving.length < steps.length / 2 && moving.length > 0 && moving.every((step) => step % 60_000 === 0);
}

/** Whether hole depth often comes up by a few centimetres or more, as a bit does when it is picked up. */
export function risesAndFalls(records: readonly LogRecord[]): boolean {
  const steps = stepsOf(records.map(({ hole_depth }) => hole_depth));
  return steps.filter((step, at) => step < -PICK_UP_M && steps[at - 1] < -PICK_UP_M).length >= PICK_UP_STEPS;
}

export type RowOrder = 'ascending' | 'descending' | 'shuffled';

/** A few steps back, as at a depth correction or a sidetrack, are part of an ascending log and stay where they are. */
export function orderOf(keys: readonly (number | undefined)[]): RowOrder {
  const steps = stepsOf(keys).filter((step) => step !== 0);
  const back = steps.filter((step) => step < 0).length;
  if (back > (1 - DISORDER) * steps.length) return 'descending';
  return back > DISORDER * steps.length ? 'shuffled' : 'ascending';
}
