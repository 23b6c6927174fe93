import { InputError } from '../../errors.js';
import { foldsOf, type Scheme } from '../evaluate/folds.js';
import { withNamed } from '../named-settings.js';
import { groupOverlapping, overlapsIn } from '../overlap.js';
import { mostTrials, type SearchOptions, search } from './search.js';
import type { Point, Space } from './space.js';
import { extremesOf } from './spaces.js';
import { TrialLog, type TrialRecord } from './trial-log.js';
import { type Job, TrialPool } from './trial-pool.js';

export interface TuneOptions extends SearchOptions {
  space: Space;
  /** Where trials are saved, and resumed from. */
  logPath: string;
  onProgress?(done: number, most: number): void;
}

export interface Tuned {
  scheme: Scheme;
  overlaps: string[][];
  /** The settings as they were given. Its point is empty. */
  baseline: TrialRecord;
  /** The baseline among them, the best first. */
  trials: TrialRecord[];
  /** How many of them an earlier run had finished. */
  resumed: number;
}

/** A trial trains a model for each fold, so there are never more than this by default. */
const USUAL_FOLDS = 5;

/** Holds out a fifth of the wells at a time. With five or fewer, that is each in turn. */
function usualScheme(wellCount: number): Scheme {
  return { kind: 'leave-p-out', p: Math.max(1, Math.round(wellCount / USUAL_FOLDS)), maxFolds: USUAL_FOLDS };
}

function checkSpace({ settings }: Pick<Job, 'settings'>, space: Space): void {
  if (Object.keys(space).length === 0) throw new InputError(`${settings.model} has no settings left to tune.`);
  for (const [name, dimension] of Object.entries(space)) {
    for (const value of extremesOf(dimension)) withNamed([settings], { [name]: value });
  }
}

/** Searches for the settings whose own forecasts do best on held-out wells. */
export async function tune(given: Omit<Job, 'scheme'> & Partial<Job>, options: TuneOptions): Promise<Tuned> {
  const { space, logPath, onProgress } = options;
  checkSpace(given, space);
  const groups = groupOverlapping(given.wells);
  const job = { ...given, scheme: given.scheme ?? usualScheme(groups.length) };
  // Wells that cannot be divided so are refused before any process starts.
  foldsOf(groups, job.scheme, job.settings.seed);
  const log = new TrialLog(logPath, job);
  const pool = new TrialPool(job);
  const most = mostTrials(space, options) + 1;
  let [done, resumed] = [0, 0];

  async function attempt(point: Point): Promise<TrialRecord> {
    const saved = log.find(point);
    const record = saved ?? (await pool.run(point));
    // What the baseline cannot do, such as load an engine, no trial will.
    if (record.error && Object.keys(point).length === 0) throw new InputError(record.error);
    if (saved) resumed++;
    else log.add(record);
    onProgress?.(++done, most);
    return record;
  }

  try {
    onProgress?.(0, most);
    const baseline = await attempt({});
    const { trials } = await search(space, async (point) => (await attempt(point)).score ?? Infinity, options);
    const records = [baseline, ...trials.flatMap(({ point }) => log.find(point) ?? [])];
    records.sort((a, b) => (a.score ?? Number.MAX_VALUE) - (b.score ?? Number.MAX_VALUE));
    return { scheme: job.scheme, overlaps: overlapsIn(groups), baseline, trials: records, resumed };
  } finally {
    pool.close();
  }
}
