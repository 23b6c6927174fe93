import { CHANNELS, type Channel } from '../../drilling/channels.js';
import { InputError } from '../../errors.js';
import { type Dropped, type FileRecord, RowDecoder } from './decode.js';
import { type OpenTable, openTable } from './formats.js';
import { LIMITS } from './limits.js';
import type { LogOptions } from './options.js';
import { type Plan, planTable } from './plan.js';
import type { Batch } from './table.js';

const SORTED_BATCH = 1000;

/** One file, and the plan for reading it. */
export class LogFile {
  /** What the last whole pass left out. */
  dropped: Dropped[] = [];

  private constructor(
    readonly source: OpenTable,
    readonly plan: Plan,
  ) {}

  static async open(path: string, options: LogOptions): Promise<LogFile> {
    const source = await openTable(path, options.sheet);
    return new LogFile(source, await planTable(source.table, options));
  }

  get channels(): Channel[] {
    return CHANNELS.filter((channel) => this.plan.fates.some((fate) => fate.channel === channel));
  }

  get warnings(): string[] {
    const { table, otherSheets } = this.source;
    const sheets = `"${table.name}" was read. For another part of the file, pass --sheet with one of: ${otherSheets.join(', ')}.`;
    return [
      ...(otherSheets.length > 0 ? [sheets] : []),
      ...this.plan.warnings,
      ...this.dropped.map(
        ({ what, count, firstLine, example }) =>
          `${what} left out: ${count}, the first on line ${firstLine} ("${example}").`,
      ),
    ];
  }

  /** `onBatch` sees the rows as text, before they are read. */
  async *records(onBatch?: (batch: Batch) => void): AsyncGenerator<FileRecord[]> {
    const { fields, clock, key, order } = this.plan;
    const decoder = new RowDecoder(fields, clock, key);
    const held: FileRecord[] = [];
    for await (const batch of this.source.table.batches()) {
      onBatch?.(batch);
      const records = decoder.decode(batch);
      if (order !== 'ascending') this.hold(records, held);
      else if (records.length > 0) yield records;
    }
    this.dropped = [...decoder.dropped.values()];
    if (order === 'descending') held.reverse();
    else if (key) held.sort((a, b) => Number(a[key]) - Number(b[key]));
    for (let start = 0; start < held.length; start += SORTED_BATCH) yield held.slice(start, start + SORTED_BATCH);
  }

  private hold(records: FileRecord[], held: FileRecord[]): void {
    for (const record of records) held.push(record);
    if (held.length <= LIMITS.sortedRows) return;
    throw new InputError(
      `${this.source.file} is ${this.plan.order}, and has over ${LIMITS.sortedRows} rows, the limit for sorting. Sort it by ${this.plan.index} first.`,
    );
  }
}
