import { closeSync, openSync, readdirSync, readFileSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { NUMERIC_CHANNELS } from '../../src/drilling/channels.js';
import { Pipeline } from '../../src/pipeline/pipeline.js';
import { simulateWell } from '../../src/simulate/rig/simulated-rig.js';
import { Batch } from '../../src/store/batch.js';
import { noteDamage, openStore } from '../../src/store/open.js';
import { readStore } from '../../src/store/queries.js';
import { unpackSamples } from '../../src/store/sample-chunk.js';
import type { Store } from '../../src/store/store.js';
import { MB, Trimmer } from '../../src/store/trimmer.js';
import { scratchFolder } from '../support/machine.js';

const DAY_MS = 86_400_000;

function newStore(capBytes = 100 * MB) {
  const { store } = openStore(scratchFolder(), capBytes);
  onTestFinished(() => store.close());
  return store;
}

function addSamples(store: Store, times: number[]) {
  let id = store.lastSampleId();
  store.transaction(() => {
    for (const time of times) store.appendSamples([{ id: ++id, sample: { time, hole_depth: id }, afterBreak: false }]);
    store.setState('checkpoint.sample', id);
  });
}

/** One trim stops when its time is up, which on a busy machine may be at once. */
function trimWholly(store: Store, trimmer: Trimmer) {
  const notices = [];
  do notices.push(...store.transaction(() => trimmer.trim()));
  while (trimmer.behind);
  return notices;
}

const minutes = (from: number, count: number) => Array.from({ length: count }, (_, i) => from + i * 60_000);

test('samples come back exactly as they went in, from any point', () => {
  const store = newStore();
  const value = fc.double({ noNaN: true, noDefaultInfinity: true });
  const sample = fc.record(
    {
      time: value,
      formation: fc.constantFrom('Hugin', '"é,\n'),
      ...Object.fromEntries(NUMERIC_CHANNELS.map((c) => [c, value])),
    },
    { requiredKeys: ['time'], noNullPrototype: true },
  );
  fc.assert(
    fc.property(
      fc.array(fc.record({ sample, afterBreak: fc.boolean() }), { maxLength: 20 }),
      fc.nat(20),
      (batch, skip) => {
        const before = store.lastSampleId();
        const stored = batch.map((entry, i) => ({ ...entry, id: before + 1 + i }));
        store.appendSamples(stored);
        expect([...store.samples(before + skip)]).toEqual(stored.slice(skip));
      },
    ),
  );
});

test('a chunk is read by its own column names, whatever channels exist now', () => {
  const numbers = new Uint8Array(new Float64Array([90, 7, 5000, Number.NaN, 8, 6000]).buffer);
  expect(unpackSamples({ channels: 'wob,vibration,time', labels: null, numbers })).toEqual([
    { time: 5000, wob: 90, vibration: 7 },
    { time: 6000, vibration: 8 },
  ]);
});

test('a commit for each sample writes few pages, and a damaged checkpoint is rebuilt', async () => {
  const store = newStore(10_000 * MB);
  let batch = new Batch({ schema: 1, rig: 'rig', stream: 's' }, { forecast: 0, event: 0, row: 0, state: 0 });
  const pipeline = new Pipeline({}, (record) => batch.add(record, false), store.history());
  const samples = [...simulateWell({ metres: 5, stepS: 4 })];
  const pagesWritten = () => statSync(`${store.path}-wal`).size / 4096;
  const before = pagesWritten();
  for (const sample of samples) {
    pipeline.take({ ...sample, inclination: 3.5, bit_rpm: 210, torque_setpoint: 30 }, 0, sample.time);
    batch.merge = pipeline.mergeCheckpoint;
    store.transaction(() => batch.writeTo(store));
    batch = new Batch({ schema: 1, rig: 'rig', stream: 's' }, batch.lastSeq);
  }
  expect((pagesWritten() - before) / samples.length).toBeLessThan(4.5);
  expect(store.history().merge).toBe(pipeline.mergeCheckpoint().state);

  store.setState('checkpoint.tracker', Buffer.from('damaged'));
  const given = [];
  new Pipeline({}, (record) => given.push(record), store.history());
  expect(given).toMatchObject([{ event: { type: 'checkpoint_rebuilt' } }]);
});

test('a store from a later release is refused and left as it was', () => {
  const folder = scratchFolder();
  openStore(folder, 100 * MB).store.close();
  const path = join(folder, 'rigcast.db');
  new Sqlite(path).exec('PRAGMA user_version = 3').close();
  const before = readFileSync(path);
  expect(() => openStore(folder, 100 * MB)).toThrow(/store version 3, and this rigcast reads up to 2/);
  expect(() => readStore(folder)).toThrow(/store version 3/);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test.for<[string, (folder: string, path: string) => void]>([
  ['that is not a database', (_, path) => writeFileSync(path, 'x'.repeat(5000))],
  ['that was cut short', (_, path) => writeFileSync(path, readFileSync(path).subarray(0, 9000))],
  [
    'with a page of garbage among its old samples',
    (_, path) => {
      const file = openSync(path, 'r+');
      writeSync(file, Buffer.alloc(4096, 0x55), 0, 4096, statSync(path).size - 3 * 4096);
      closeSync(file);
    },
  ],
  ['in which the last run met damage', (folder) => noteDamage(folder, new Error('malformed'))],
])('a store %s is set aside whole', ([, damage]) => {
  const folder = scratchFolder();
  const first = openStore(folder, 100 * MB).store;
  const { stream, path } = first;
  addSamples(first, minutes(0, 500));
  first.close();
  damage(folder, path);
  const damaged = readFileSync(path);

  const { store, setAside } = openStore(folder, 100 * MB);
  expect(readFileSync(join(setAside.folder, 'rigcast.db')).equals(damaged)).toBe(true);
  expect([store.stream === stream, store.lastSampleId()]).toEqual([false, 0]);
  store.close();
  const again = openStore(folder, 100 * MB);
  again.store.close();
  expect(again.setAside).toBeNull();
});

test('retention counts recorded time, so a stepped clock or an old log empties nothing', () => {
  const store = newStore();
  const trimmer = new Trimmer(store, { capBytes: 100 * MB, retentionDays: 1 });
  const oldestId = () => {
    trimWholly(store, trimmer);
    return store.samples().next().value.id;
  };
  addSamples(store, [...minutes(9000 * DAY_MS, 400), ...minutes(20_000 * DAY_MS, 400), ...minutes(0, 400)]);
  expect(oldestId()).toBe(1);
  addSamples(store, minutes(400 * 60_000, 1000));
  // One step back added no time, so a day is the last 1,441 samples.
  expect(oldestId()).toBe(2200 - 1440);
});

test('at the cap samples go first, then history, then unsent events, and unsent forecasts last', () => {
  const capBytes = 2 * MB;
  const store = newStore(capBytes);
  const trimmer = new Trimmer(store, { capBytes, retentionDays: 1000 });
  const payload = { padding: 'x'.repeat(500) };
  addSamples(store, minutes(0, 10_000));
  for (let seq = 1; seq <= 300; seq++) {
    for (const series of ['forecast', 'event', 'depth_row'] as const) store.append(series, seq, payload);
  }
  store.setState('acknowledged.forecast', 100);
  store.setSnapshot({ seq: 290, state: Buffer.alloc(1) });

  const oldest = (series) => store.page(series, 0, 1)[0].seq;
  const seen: Record<string, object> = {};
  const folder = join(store.path, '..');
  let lostThrough: unknown;
  for (let seq = 320; seq <= 4000; seq += 20) {
    store.transaction(() => {
      for (let back = 19; back >= 0; back--) store.append('forecast', seq - back, payload);
    });
    for (const { detail } of trimWholly(store, trimmer)) {
      const samples = [...store.samples()].length;
      seen[String(detail.dropped)] ??= {
        samples,
        row: oldest('depth_row'),
        event: oldest('event'),
        forecast: oldest('forecast'),
      };
      if (detail.dropped === 'unsent_forecasts') lostThrough = detail.through_seq;
    }
    if (seq < 400) continue;
    const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
    expect(bytes).toBeLessThan(capBytes);
  }
  expect(Object.keys(seen)).toEqual(['samples', 'history', 'unsent_events', 'unsent_forecasts']);
  expect(seen).toMatchObject({
    samples: { row: 1, event: 1, forecast: 1 },
    history: { samples: 1, event: 1 },
    unsent_events: { row: 101, forecast: 101 },
    unsent_forecasts: { event: 201 },
  });
  expect([lostThrough, store.lastSeq('forecast')]).toEqual([oldest('forecast') - 1, 4000]);
});
