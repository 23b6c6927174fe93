// office-1/ holds an office's database of version 1, from simulated drilling. Never write it anew.
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { listAlerts } from '../../src/database/alerts.js';
import { openDatabase } from '../../src/database/open.js';
import { MIGRATIONS } from '../../src/database/schema.js';
import { chooseWells } from '../../src/database/wells.js';
import { gatherWells } from '../../src/overview/well-record.js';
import { scratchFolder } from '../support/machine.js';

test("an office's database of version 1 opens whole", async () => {
  const data_dir = scratchFolder();
  writeFileSync(
    join(data_dir, 'office.db'),
    gunzipSync(readFileSync(new URL('office-1/office.db.gz', import.meta.url))),
  );
  const db = await openDatabase({ data_dir }, 'write');
  onTestFinished(() => db.close());
  const [well] = await chooseWells(db, { well: ['Pad 1H'] });
  const [{ rows, forecasts, spans }] = (await gatherWells(db, [well])).runs;
  expect([
    rows.length,
    forecasts.filter(Boolean).length,
    spans.some(({ state }) => state === 'rotary_drilling'),
  ]).toEqual([40, 40, true]);
  expect(await listAlerts(db, 'open', 'rig-1', 10)).toContainEqual(expect.objectContaining({ subject: 'edr' }));
  expect(await db.all('SELECT rig, model FROM rigs')).toEqual([{ rig: 'rig-1', model: 'built-in' }]);
});

test('the SQL that made version 1 stays as it was, for PostgreSQL too', () => {
  const sql = MIGRATIONS[0]({ json: 'JSON', time: (column) => `time(${column})`, hasTables: '' }).replace(/\s+/g, ' ');
  expect(createHash('sha256').update(sql).digest('hex').slice(0, 16)).toMatchInlineSnapshot(`"701dae2aed65996a"`);
});
