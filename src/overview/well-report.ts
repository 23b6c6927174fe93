import { DateTime } from 'luxon';
import { chooseWells, wellById } from '../database/wells.js';
import { DisplayUnits } from '../drilling/display-units.js';
import { InputError } from '../errors.js';
import { chooseRuns } from '../report/gather.js';
import type { Period } from '../report/run-record.js';
import { wellReport } from '../report/well-report.js';
import { renderDocument } from '../web/document.js';
import { zoneOf } from './fleet.js';
import type { OfficeView } from './view.js';
import { gatherWells } from './well-record.js';

/** A time that names no offset is by the rig's clocks. */
function periodOf(query: URLSearchParams, zone: string): Period {
  const [from, to] = ['from', 'to'].map((name) => {
    const text = query.get(name)?.trim();
    if (!text) return undefined;
    // A plus sign that is typed into an address arrives as a space.
    const time = DateTime.fromISO(text.replace(/(?<=-\d\d) /, 'T').replace(' ', '+'), { zone });
    if (!time.isValid) throw new InputError(`\`${name}\` must be a time, such as 2026-01-31T06:00.`);
    return time.toMillis();
  });
  if (Number(from) >= Number(to)) throw new InputError('`from` must be before `to`.');
  return { from, to };
}

/** The report of the well `id`, or of all that a `rig` did in a period. Null if there is nothing to report. */
export async function officeReport(view: OfficeView, query: URLSearchParams): Promise<string | null> {
  const { db } = view;
  const well = query.has('id') ? await wellById(db, Number(query.get('id'))) : null;
  const rig = query.has('id') ? well?.rig : query.get('rig');
  if (!rig) return null;
  const zone = zoneOf(rig, view);
  const period = periodOf(query, zone);
  if (!well && (period.from === undefined || period.to === undefined))
    throw new InputError("A rig's report needs `from` and `to`.");
  // The rest of a day that is under way would pass for time with no data.
  period.to &&= Math.min(period.to, Date.now());
  // So would the other wells' part of a period.
  const isWhole = well && (period.from ?? period.to) === undefined;
  const record = await gatherWells(db, isWhole ? [well] : await chooseWells(db, { rig: [rig], ...period }), period);
  const runs = chooseRuns(record).filter(({ summary }) => !well || summary.well === well.name);
  const units = new DisplayUnits(query.get('units') === 'oilfield' ? 'oilfield' : 'metric');
  return runs.length > 0 ? renderDocument(wellReport(record, runs, { units, zone, zoneName: zone })) : null;
}
