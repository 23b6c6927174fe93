import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { expect, onTestFinished, test } from 'vitest';
import { Batch, Filer } from '../../src/collect/filer.js';
import { parseMessage } from '../../src/collect/parse.js';
import { Rigs } from '../../src/collect/rigs.js';
import { acknowledge, listAlerts } from '../../src/database/alerts.js';
import { exportWells } from '../../src/database/export.js';
import { openDatabase } from '../../src/database/open.js';
import { openLog } from '../../src/ingest/files/log.js';
import { wellsOf } from '../../src/ingest/files/wells.js';
import { topicOf } from '../../src/messages/topics.js';
import { loadOfficeConfig } from '../../src/office/config.js';
import { rigFigures } from '../../src/overview/figures.js';
import { drillingSamples } from '../support/gateway.js';
import { scratchFolder } from '../support/machine.js';
import { envelopeOf, eventOf, messagesOf, statusOf } from '../support/office.js';

const drilled = await messagesOf('rig-1', drillingSamples(6));
const parse = (topic, message, rig = message.rig) =>
  parseMessage(topicOf(rig, topic), Buffer.from(JSON.stringify(message)));
const HOUR_MS = 3_600_000;

async function newOffice() {
  const db = await openDatabase({ data_dir: scratchFolder() }, 'write');
  onTestFinished(() => db.close());
  const filer = await Filer.open(db, new Rigs(), false);
  const store = (topic, messages) => {
    const batch = new Batch();
    batch.arrivals.push(...messages.map((message) => parse(topic, message)[0].arrival));
    return filer.commit(batch);
  };
  return { db, filer, store };
}

test('whatever is put in place of any field, a message is set aside or can be stored and read through every view', async () => {
  const { db, store } = await newOffice();
  const samples = {
    ...drilled,
    event: [eventOf('rig-1', 1, 'connection', { duration_s: 1 })],
    status: [statusOf('rig-1')],
  };
  const pathsOf = (value) =>
    Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) => [
      [key],
      ...pathsOf(inner).map((path) => [key, ...path]),
    ]);
  const places = Object.entries(samples).flatMap(([topic, [message]]) =>
    pathsOf(message).map((path) => ({ topic, message, path })),
  );
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom(undefined, -1, 0, 2 ** 53, 1e308, '\0', '', '+275760-09-13'),
  );
  let seq = 0;
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...places), odd, async ({ topic, message, path }, value) => {
      const changed = { ...structuredClone(message), seq: ++seq };
      path.slice(0, -1).reduce((inner, key) => inner[key], changed)[path.at(-1)] = value;
      if (parse(topic, changed, 'rig-1')[0].kind === 'record') await store(topic, [changed]);
    }),
    { numRuns: 600 },
  );
  for (const { name } of await db.all(`SELECT name FROM sqlite_schema WHERE type = 'view'`))
    await db.all(`SELECT * FROM ${name}`);
  expect((await db.all('SELECT 1 FROM forecasts')).length).toBeGreaterThan(10);
});

test('what release 0.1.0 publishes is taken, as is what a later one may', async () => {
  const db = new Sqlite(
    gunzipSync(readFileSync(new URL('../stored/format-1/rigcast.db.gz', import.meta.url))).fill(1, 18, 20),
  );
  const forecasts = db
    .prepare('SELECT payload FROM forecast')
    .pluck()
    .all()
    .map((text) => JSON.parse(text));
  expect(await (await newOffice()).store('forecast', forecasts)).toMatchObject({ stored: 30, rejects: 0 });
  const later = { ...drilled.forecast[0], advice: { ...drilled.forecast[0].advice, status: 'new' }, more: {} };
  expect(parse('forecast', later)).toMatchObject([{ kind: 'record' }]);
});

test.each([
  ['event', 'forecast'],
  ['forecast', 'event'],
])('an alert whose end release 0.1.0 never reports does not stand for ever, with %s before %s', async (...topics) => {
  const { db, store } = await newOffice();
  const timeAt = (depth: number) => new Date(Date.UTC(2026, 0, 1, 0, depth - 1000)).toISOString();
  const old = (seq: number, depth_m: number) => ({ ...envelopeOf('rig-1'), seq, time: timeAt(depth_m), depth_m });
  const { well, wellbore, ...forecast } = drilled.forecast[0];
  const messages = {
    forecast: Array.from({ length: 40 }, (_, at) => ({ ...forecast, ...old(at + 1, 1001 + at) })),
    event: [
      { ...old(1, 1005), type: 'lost_efficiency', message: '', detail: {} },
      { ...old(2, 1010), type: 'sensor_frozen', message: '', detail: { channel: 'wob' } },
      { ...old(3, 1015), type: 'source_fault', message: '', detail: { source: 'wits' } },
      { ...old(4, 1030), type: 'lost_efficiency', message: '', detail: {} },
    ],
  };
  for (const topic of topics) await store(topic, messages[topic]);
  const listed = async (which) => (await listAlerts(db, which, null, 10)).map(({ event }) => event.seq);
  expect(await listAlerts(db, 'past', null, 10)).toMatchObject([{ id: 1, cleared_ms: Date.parse(timeAt(1025)) }]);
  expect(await listed('open')).toEqual([4, 3, 2]);
  await db.transaction((tx) => acknowledge(tx, { through: 4 }));
  expect(await listed('standing')).toEqual([3]);
});

test('the gaps that are asked for are exactly what is neither held nor answered for', async () => {
  const { db, filer, store } = await newOffice();
  const seq = fc.integer({ min: 1, max: 40 });
  let count = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(seq, { minLength: 1 }), seq, async (held, oldest) => {
      const stream = `s${++count}`;
      await store(
        'row',
        held.map((seq) => ({ ...drilled.row[0], stream, seq })),
      );
      const known = filer.roster.findStream('rig-1', stream);
      const wanted = async () => {
        filer.gaps.isDue(known);
        const ranges = known.progress.row.settled < known.progress.row.known ? await filer.gaps.look(db, known) : [];
        return ranges.flatMap(({ first, last }) => Array.from({ length: last - first + 1 }, (_, i) => first + i));
      };
      const lacking = Array.from({ length: Math.max(...held) }, (_, i) => i + 1).filter((each) => !held.includes(each));
      expect(await wanted()).toEqual(lacking);
      filer.gaps.answered({ rig: 'rig-1', stream, topic: 'row', first: 1, last: oldest });
      expect(await wanted()).toEqual(lacking.filter((each) => each > oldest));
      expect(known.progress.row.lost).toBe(lacking.filter((each) => each <= oldest).length);
    }),
    { numRuns: 60 },
  );
});

test("days and shifts follow the rig's wall clock through a change to summer time, and the quartile is the fleet's", async () => {
  const { db, store } = await newOffice();
  const start = Date.parse('2026-03-07T06:00:00-06:00');
  const at = (hours: number) => new Date(start + hours * HOUR_MS).toISOString();
  const place = { well: 'W1', wellbore: 1, run: 1 };
  const spans = [
    ['rotary_drilling', 30 * 3600],
    [null, 3600],
    ['tripping', 16 * 3600],
  ];
  await store('state', [{ ...envelopeOf('rig-1'), seq: 1, time: at(0), ...place, spans }]);
  const row = (hours, i) => ({
    ...drilled.row[0],
    ...place,
    seq: i + 1,
    time: at(hours),
    rop_m_h: 10 * (i + 1),
    slide_share: i % 2,
  });
  await store('row', [1, 22.9, 23].map(row));
  for (const [rig, minutes] of [
    ['rig-1', [8, 10, 12]],
    ['rig-2', [4, 6]],
  ]) {
    const detail = (each) => ({ duration_s: 60 * each, slips_to_slips_s: 30 * each });
    await store(
      'event',
      minutes.map((each, i) => eventOf(rig, i + 1, 'connection', detail(each), { time: at(2) })),
    );
  }
  const figures = (to = null) =>
    rigFigures(db, 'rig-1', 'America/Chicago', { day_starts: '06:00', shifts: ['18:00', '6:00'] }, to);
  const { days, shifts, best_quartile, earlier } = await figures('2026-03-08');
  expect(days).toMatchObject([
    { from: '2026-03-08T06:00:00-05:00', footage_m: 1, state_h: { rotary_drilling: 7, tripping: 16 } },
    {
      from: '2026-03-07T06:00:00-06:00',
      footage_m: 2,
      rop_m_h: expect.closeTo(2 / 0.15),
      rotary: { rop_m_h: 10 },
      slide: { rop_m_h: 20 },
      state_h: { rotary_drilling: 23 },
      connections: { count: 3, duration_s: 600, slips_to_slips_s: 300, weight_to_slips_s: null },
    },
  ]);
  expect(shifts.map(({ state_h }) => state_h.rotary_drilling)).toEqual([undefined, 7, 11, 12]);
  expect([best_quartile, earlier]).toMatchObject([{ count: 5, duration_s: 360, slips_to_slips_s: 180 }, null]);
  expect(await figures('2026-03-07')).toMatchObject({ later: '2026-03-21', whole: { footage_m: 2 } });
});

test("each well gets a file of its own in the folder, whatever it is called, and every format holds the rig's numbers", async () => {
  const { db, store } = await newOffice();
  const names = ['../../15/9-F 1', '15_9-f_1', 'CON', '=1+1'];
  await store(
    'row',
    names.flatMap((well, at) => drilled.row.map((row) => ({ ...row, well, seq: 10 * at + row.seq }))),
  );
  const path = scratchFolder();
  for (const ending of ['csv', 'las', 'parquet']) await exportWells(db, 'rows', {}, { path, inputs: [] }, ending);
  expect(
    readdirSync(path)
      .filter((name) => name.endsWith('.csv'))
      .sort(),
  ).toEqual(['15_9-F_1.csv', '15_9-f_1_rig-1.csv', '1_1.csv', 'rig-1_CON.csv']);
  expect(readFileSync(join(path, '1_1.csv'), 'utf8')).toContain(`"'=1+1"`);
  const rops = drilled.row.map(({ rop_m_h }) => rop_m_h);
  for (const ending of ['csv', 'las']) {
    const [{ rows }] = await wellsOf(await openLog(join(path, `15_9-F_1.${ending}`), {}));
    expect(rows.map(({ rop }) => rop)).toEqual(rops);
  }
  const file = new Uint8Array(readFileSync(join(path, '15_9-F_1.parquet'))).buffer;
  expect(await parquetReadObjects({ file })).toMatchObject(
    drilled.row.map(({ time, depth_m, rop_m_h }) => ({
      time: new Date(time),
      hole_depth: depth_m,
      rop: rop_m_h,
      run: 1,
      well: names[0],
    })),
  );
  expect(JSON.parse(parquetMetadata(file).key_value_metadata[0].value)).toMatchObject({ rop: 'm/h', wob: 'kN' });
  const choose = (choice) => exportWells(db, 'rows', choice, { path, inputs: [] }, 'csv');
  expect(await choose({ well: ['con'], from: Date.parse(drilled.row[2].time) })).toMatchObject([
    { records: rops.length - 2 },
  ]);
  await expect(choose({ rig: ['rig-9'] })).rejects.toThrow('the office has no rig "rig-9". It has rig-1.');
});

test.for([
  ['http: { listen: 0.0.0.0:8090 }', /office.yaml:2: http.listen: .*needs a token/],
  ['database: mysql://a:secret@b/c', /^(?!.*secret).*must be like postgres/],
  ['database: postgres://a/b\ndata_dir: c', /either data_dir or database/],
  ['shifts: [6]', /must be a time of day/],
  ['webhok: {}', /did you mean webhook/],
])('the config %j is refused', ([lines, cause]) => {
  const path = join(scratchFolder(), 'office.yaml');
  writeFileSync(path, `broker: { url: "mqtt://127.0.0.1" }\n${lines}\n`);
  expect(() => loadOfficeConfig(path)).toThrow(cause);
});
