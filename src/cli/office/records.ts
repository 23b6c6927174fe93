import { noneChosen } from '../../database/export.js';
import { chooseWells, type WellChoice } from '../../database/wells.js';
import { gatherWells } from '../../overview/well-record.js';
import type { WellRecord } from '../../report/run-record.js';
import { withOffice } from './logs.js';

export interface OfficeRecord {
  well: WellRecord;
  rig: string;
  /** The office's own files. */
  inputs: string[];
}

/** The chosen wells that made hole, oldest first. A well that only took time is given if it is the only one. */
export function officeRecords(configPath: string, choice: WellChoice): Promise<OfficeRecord[]> {
  return withOffice(configPath, async (db, inputs) => {
    const found: OfficeRecord[] = [];
    for (const stored of await chooseWells(db, choice)) {
      const well = await gatherWells(db, [stored], { from: choice.from, to: choice.to });
      if (well.runs.length > 0) found.push({ well, rig: stored.rig, inputs });
    }
    const kept = found.filter(({ well }) => found.length === 1 || well.runs.some(({ rows }) => rows.length > 0));
    if (kept.length === 0) throw noneChosen('rows');
    return kept;
  });
}
