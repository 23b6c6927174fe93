import type { EventMessage } from '../messages/topics.js';
import type { Queries } from './database.js';
import type { Filed } from './records.js';

// Release 0.1.0 raises several conditions whose end it never reports. Its events are known by having no `severity`.

const ENDED_BY_EVERY_RELEASE = ['source_fault', 'model_fault', 'store_fault'];
/** After this much hole, a loss of efficiency is over. */
const LOSS_ENDS_M = 20;
/** The end of a loss is looked for among this many of the rig's latest forecasts. */
const LATEST_FORECASTS = 1000;

const EVENT_OF_ALERT = 'e.stream_id = alert.stream_id AND e.seq = alert.seq';
const depthOf = (table: string): string => `CAST(${table}.message ->> 'depth_m' AS DOUBLE PRECISION)`;

/** Whether the rig that raised this condition will also say when it ends. */
export function endWillCome({ type, severity }: EventMessage): boolean {
  return severity !== undefined || ENDED_BY_EVERY_RELEASE.includes(type);
}

/** The same, of a row of `alert`. */
export const END_WILL_COME = `(type IN ('${ENDED_BY_EVERY_RELEASE.join("', '")}')
  OR EXISTS (SELECT 1 FROM event e WHERE ${EVENT_OF_ALERT} AND e.message ->> 'severity' IS NOT NULL))`;

/** Clears the `lost_efficiency` alerts that such a rig has drilled past, in whichever order the messages arrived. */
export async function clearPassedLosses(tx: Queries, fresh: readonly Filed[]): Promise<void> {
  const early = fresh.filter((record) =>
    record.topic === 'event' ? !endWillCome(record.message) : record.message.well === undefined,
  );
  const passed = `FROM event e JOIN forecast f ON f.stream_id = e.stream_id WHERE ${EVENT_OF_ALERT} AND f.seq > ?
    AND f.time_ms > alert.time_ms AND abs(${depthOf('f')} - ${depthOf('e')}) >= ${LOSS_ENDS_M}`;
  for (const { id, progress } of new Set(early.map(({ stream }) => stream))) {
    const afterSeq = progress.forecast.known - LATEST_FORECASTS;
    await tx.all(
      `UPDATE alert SET cleared_ms = (SELECT min(f.time_ms) ${passed})
       WHERE stream_id = ? AND type = 'lost_efficiency' AND cleared_ms IS NULL AND EXISTS (SELECT 1 ${passed})`,
      [afterSeq, id, afterSeq],
    );
  }
}
