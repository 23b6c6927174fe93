import type { Queries } from '../database/database.js';
import type { StoredWell } from '../database/roster.js';
import { eventsOf, metresOf, spansOf } from '../database/wells.js';
import { type Period, WellRecord } from '../report/run-record.js';

/** What the office has of some of one rig's wells. */
export async function gatherWells(db: Queries, wells: StoredWell[], period: Period = {}): Promise<WellRecord> {
  const source = `From the office's records of ${wells[0]?.rig}, with the forecasts that it published.`;
  const record = new WellRecord(source, true, period);
  for (const well of wells) {
    for await (const page of metresOf(db, well, true))
      for (const { row, forecast } of page) record.addRow(row, forecast);
    for await (const page of eventsOf(db, well)) {
      for (const {
        event: { schema, rig, stream, seq, ...event },
      } of page)
        record.addEvent(event);
    }
    for (const span of await spansOf(db, well, period)) record.addSpan(span);
  }
  return record.end();
}
