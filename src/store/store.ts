import { closeSync, fdatasync, fdatasyncSync, openSync } from 'node:fs';
import { promisify } from 'node:util';
import type { Database } from 'better-sqlite3';
import type { Sample } from '../drilling/channels.js';
import type { WellRow } from '../drilling/depth-row.js';
import type { TrackerSettings } from '../drilling/tracker.js';
import type { EventMessage, ForecastMessage } from '../messages/topics.js';
import type { History } from '../pipeline/history.js';
import type { MergeCheckpoint } from '../pipeline/merge/merge.js';
import type { Checkpoint, NumberedSample, StateSpan } from '../pipeline/records.js';
import { packCheckpoint, unpackCheckpoint } from './checkpoint-text.js';
import { StoreReader } from './queries.js';
import { decoded, type Snapshot } from './reader.js';
import { packSamples, sameLabels } from './sample-chunk.js';
import type { Series } from './schema.js';
import { PUT_SPAN } from './selection.js';
import { fillOldSpans } from './upgrade/old-spans.js';

/** Bounds what one read unpacks, and how coarsely old samples are dropped. */
const MAX_CHUNK_SAMPLES = 256;

/** A longer step between two samples is a gap or a changed clock, and ages the store by only this much. */
const MAX_RECORDED_STEP_MS = 60_000;

const DROP_PLACES = {
  row: 'DELETE FROM row_place WHERE seq < min((SELECT min(seq) FROM depth_row), (SELECT min(seq) FROM forecast))',
  event: 'DELETE FROM event_place WHERE seq < (SELECT min(seq) FROM event)',
};

const syncFile = promisify(fdatasync);

/** The daemon's side of a store. Writes belong inside `transaction`. */
export class Store extends StoreReader {
  /** SQLite's write-ahead log. Syncing it here, off the main thread, is what `synchronous = FULL` does on it. */
  private readonly logFile: number;
  readonly transaction: <T>(work: () => T) => T;
  /** The time of the last sample written. */
  private lastTime: number | undefined;

  constructor(
    db: Database,
    private readonly lock: Database,
    settings: TrackerSettings,
  ) {
    super(db, settings);
    this.transaction = db.transaction((work: () => unknown) => work()) as Store['transaction'];
    this.logFile = openSync(`${db.name}-wal`, 'r+');
    // A daemon that was killed may have left commits that never reached the disk.
    fdatasyncSync(this.logFile);
  }

  get path(): string {
    return this.db.name;
  }

  /** Resolves once every commit so far would survive a power cut. */
  sync(): Promise<void> {
    return syncFile(this.logFile);
  }

  setState(key: string, value: string | number | Buffer): void {
    // An update in place writes one page, where a replacement would write three.
    this.sql('INSERT INTO state VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value').run(key, value);
  }

  setSnapshot({ seq, state }: Snapshot): void {
    this.sql('INSERT OR REPLACE INTO snapshot VALUES (1, ?, ?)').run(seq, state);
  }

  append(series: Series, seq: number, payload: object): void {
    this.sql(`INSERT INTO ${series} VALUES (?, ?)`).run(seq, JSON.stringify(payload));
  }

  appendRow(row: WellRow, forecast: ForecastMessage): void {
    const { seq } = forecast;
    this.append('depth_row', seq, row);
    this.append('forecast', seq, forecast);
    this.sql('INSERT INTO row_place VALUES (@seq, @well, @wellbore, @run, @depth, @time)').run({ ...row, seq });
  }

  appendEvent(event: EventMessage): void {
    this.append('event', event.seq, event);
    if (event.type === 'model_changed') this.setState('model', String(event.detail.to));
    const insert = this.sql('INSERT INTO event_place VALUES (@seq, @well, @wellbore, @run, @depth_m, @time, @type)');
    insert.run({ ...event, time: event.time && Date.parse(event.time) });
  }

  /** The id of the model that was last put to work. */
  lastModel(): string | undefined {
    return this.state('model')?.toString();
  }

  /** Set if this store was begun by a release whose sources spoke MQTT 3.1.1 unless told otherwise. */
  sessionProtocol(): '3.1.1' | undefined {
    return this.state('first_version') === 1 ? '3.1.1' : undefined;
  }

  putSpan(span: StateSpan): void {
    this.sql(PUT_SPAN).run(span);
  }

  setCheckpoint({ sampleId, tracker }: Checkpoint): void {
    this.setState('checkpoint.sample', sampleId);
    this.setState('checkpoint.tracker', packCheckpoint(tracker));
  }

  /** Each waiting reading is written once. One that has gone on stays until those that came before it have. */
  setMerge({ state, waiting }: MergeCheckpoint): void {
    this.setState('checkpoint.merger', packCheckpoint(state));
    const written = this.value<number>('SELECT max(id) FROM waiting_reading') ?? 0;
    if (written === 0 && waiting.length === 0) return;
    const oldest = waiting.reduce((least, { id }) => Math.min(least, id), Number.MAX_SAFE_INTEGER);
    this.sql('DELETE FROM waiting_reading WHERE id < ?').run(oldest);
    const insert = this.sql('INSERT INTO waiting_reading VALUES (?, ?)');
    for (const timed of waiting) if (timed.id > written) insert.run(timed.id, JSON.stringify(timed));
  }

  /** What a pipeline needs to carry on where the last one stopped. */
  history(): History {
    const text = (key: string): string | undefined => unpackCheckpoint(this.state(key));
    const runs = ['row_place', 'event_place'].map(
      (table) => this.value<number>(`SELECT run FROM ${table} ORDER BY seq DESC`) ?? 1,
    );
    return {
      now: Date.now(),
      checkpointId: Number(this.state('checkpoint.sample') ?? 0),
      tracker: text('checkpoint.tracker'),
      merge: text('checkpoint.merger'),
      waiting: (this.sql('SELECT payload FROM waiting_reading').pluck().all() as string[]).map((text) =>
        decoded(() => JSON.parse(text)),
      ),
      snapshot: this.snapshot(),
      rowCount: this.lastSeq('depth_row'),
      sampleCount: this.lastSampleId(),
      lastRun: Math.max(...runs),
      rows: (after) => Array.from(this.rows({}, after), ({ row }) => row),
      samples: (afterId) => this.samples(afterId),
    };
  }

  /** The slices of work that are left of an upgrade. Run each inside a transaction. */
  upgradeSteps(): Generator<void> {
    return fillOldSpans(this.db, (id) => this.samples(id), this.settings);
  }

  /** Appends samples whose ids follow one another. */
  appendSamples(stored: readonly NumberedSample[]): void {
    let start = 0;
    for (let end = 1; end <= stored.length; end++) {
      const next = stored[end];
      const fits = next && !next.afterBreak && end - start < MAX_CHUNK_SAMPLES;
      if (fits && sameLabels(next.sample, stored[start].sample)) continue;
      const samples = stored.slice(start, end).map(({ sample }) => sample);
      this.appendChunk(samples, stored[end - 1].id, stored[start].afterBreak);
      start = end;
    }
  }

  /** How long the store has been recording, by the samples' own clock. */
  recordedMs(): number {
    return this.value('SELECT recorded_ms FROM sample_chunk ORDER BY last_sample DESC LIMIT 1') ?? 0;
  }

  /** Drops up to `limit` of the oldest chunks that end before sample `beforeId` and by `recordedByMs`. */
  dropSamples(beforeId: number, recordedByMs: number, limit: number): number {
    const sql = `DELETE FROM sample_chunk WHERE recorded_ms <= ? AND last_sample IN
      (SELECT last_sample FROM sample_chunk WHERE last_sample < ? ORDER BY last_sample LIMIT +?)`;
    return this.sql(sql).run(recordedByMs, beforeId, limit).changes;
  }

  /** Drops up to `limit` of the oldest records through `throughSeq`. The newest stays, since it carries the count. */
  dropOldest(series: Series, throughSeq: number, limit: number): number {
    const sql = `DELETE FROM ${series} WHERE seq IN (SELECT seq FROM ${series} WHERE seq <= ? ORDER BY seq LIMIT +?)`;
    const { changes } = this.sql(sql).run(Math.min(throughSeq, this.lastSeq(series) - 1), limit);
    this.sql(DROP_PLACES[series === 'event' ? 'event' : 'row']).run();
    return changes;
  }

  /** Drops up to `limit` of the oldest spans of rig state: those from before the oldest row, or any if `evenNewer`. */
  dropSpans(limit: number, evenNewer: boolean): number {
    const sql = `DELETE FROM state_span WHERE first_sample IN (SELECT first_sample FROM state_span ORDER BY first_sample LIMIT +?)
      AND first_sample < (SELECT max(first_sample) FROM state_span)
      AND (? OR to_ms < (SELECT time_ms FROM row_place WHERE seq = (SELECT min(seq) FROM depth_row)))`;
    return this.sql(sql).run(limit, Number(evenNewer)).changes;
  }

  /** Hands back to the file system whatever free space makes the file longer than `maxBytes`. */
  shrinkTo(maxBytes: number): void {
    const sql = 'SELECT page_count - ? / page_size FROM pragma_page_count, pragma_page_size';
    const excessPages = Math.ceil(this.value(sql, maxBytes) ?? 0);
    if (excessPages > 0) this.db.exec(`PRAGMA incremental_vacuum(${excessPages})`);
  }

  /** Moves the log into the database, so that the next commits reuse the log's space. */
  recycleLog(): void {
    this.db.pragma('wal_checkpoint(PASSIVE)');
  }

  override close(): void {
    closeSync(this.logFile);
    super.close();
    this.lock.close();
  }

  private appendChunk(samples: Sample[], lastId: number, afterBreak: boolean): void {
    let recordedMs = this.recordedMs();
    for (const { time } of samples) {
      recordedMs += Math.min(Math.max(time - (this.lastTime ?? time), 0), MAX_RECORDED_STEP_MS);
      this.lastTime = time;
    }
    const { channels, labels, numbers } = packSamples(samples);
    const layout =
      this.value('SELECT id FROM layout WHERE channels = ?', channels) ??
      this.sql('INSERT INTO layout (channels) VALUES (?)').run(channels).lastInsertRowid;
    const insert = this.sql('INSERT INTO sample_chunk VALUES (?, ?, ?, ?, ?, ?)');
    insert.run(lastId, Math.round(recordedMs), Number(afterBreak), layout, labels, numbers);
  }
}
