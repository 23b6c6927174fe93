import type { Queries } from '../database/database.js';
import type { StoredWell } from '../database/roster.js';
import { eventsOf, metresOf, spansOf } from '../database/wells.js';
import { type Period, WellRecord } from '../report/run-record.js';

/** What the office has of a well, for its report. */
export async function gatherWell(db: Queries, well: StoredWell, period: Period = {}): Promise<WellRecord> {
  const record = new WellRecord(
    `From the office's records of ${well.rig}, with the forecasts that it published.`,
    true,
    period,
  );
  for await (const page of metresOf(db, well, true)) for (const { row, forecast } of page) record.addRow(row, forecast);
  for await (const page of eventsOf(db, well)) {
    for (const {
      event: { schema, rig, stream, seq, ...event },
    } of page)
      record.addEvent(event);
  }
  for (const span of await spansOf(db, well)) record.addSpan(span);
  return record.end();
}
