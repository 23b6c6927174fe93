import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, truncateSync } from 'node:fs';
import { z } from 'zod';
import { InputError } from '../../errors.js';
import type { Point } from './space.js';
import type { Job } from './trial-pool.js';

const headerSchema = z.object({ rigcast_trials: z.literal(1), wells: z.string(), settings: z.string() });

const recordSchema = z.object({
  point: z.record(z.string(), z.union([z.number(), z.string(), z.boolean()])),
  /** The mean over targets and held-out wells of MAE over persistence's. Null where training failed. */
  score: z.number().nullable(),
  /** The same for each target. */
  ratios: z.record(z.string(), z.number().nullable()).optional(),
  error: z.string().optional(),
});
export type TrialRecord = z.infer<typeof recordSchema>;

const byKey = (_: string, value: unknown): unknown =>
  value?.constructor === Object ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) : value;

function digestOf(items: readonly unknown[], replacer?: typeof byKey): string {
  const hash = createHash('sha256');
  for (const item of items) hash.update(JSON.stringify(item, replacer));
  return hash.digest('hex');
}

function parseLine<Line>(schema: z.ZodType<Line>, text: string): Line | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** A file with a line of JSON for each finished trial. It is only ever used with the job that it was begun for. */
export class TrialLog {
  private readonly records = new Map<string, TrialRecord>();
  /** Written with the first trial, so that a search that never got going leaves nothing in the next one's way. */
  private unwritten = '';

  constructor(
    private readonly path: string,
    { wells, settings, scheme }: Job,
  ) {
    const wanted = { rigcast_trials: 1, wells: digestOf(wells), settings: digestOf([settings, scheme], byKey) };
    const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
    if (text === '') {
      this.unwritten = `${JSON.stringify(wanted)}\n`;
      return;
    }
    const whole = text.slice(0, text.lastIndexOf('\n') + 1);
    const [first, ...lines] = whole.split('\n');
    const header = parseLine(headerSchema, first);
    if (!header) throw new InputError(`${path} is not a file of rigcast's trials. Move it, or name another output.`);
    const changed = (['wells', 'settings'] as const).filter((key) => header[key] !== wanted[key]);
    if (changed.length > 0) {
      throw new InputError(
        `${path} holds trials with other ${changed.join(' and ')}, whose scores cannot be compared with new ones. ` +
          'Give the same as before to resume, or name another output.',
      );
    }
    // A power cut can leave half a line.
    if (whole !== text) truncateSync(path, Buffer.byteLength(whole));
    for (const record of lines.flatMap((line) => parseLine(recordSchema, line) ?? [])) this.remember(record);
  }

  find(point: Point): TrialRecord | undefined {
    return this.records.get(JSON.stringify(point, byKey));
  }

  add(record: TrialRecord): void {
    appendFileSync(this.path, `${this.unwritten}${JSON.stringify(record)}\n`, { flush: true });
    this.unwritten = '';
    this.remember(record);
  }

  private remember(record: TrialRecord): void {
    this.records.set(JSON.stringify(record.point, byKey), record);
  }
}
