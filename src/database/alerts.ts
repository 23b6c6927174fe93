import { EVENTS, entryOf } from '../drilling/event.js';
import type { EventEntry } from '../drilling/event-entry.js';
import { GATEWAY_EVENTS } from '../drilling/events/gateway.js';
import type { EventMessage } from '../messages/topics.js';
import { insert, type Queries, type Value } from './database.js';
import type { Filed } from './records.js';
import type { Roster } from './roster.js';
import { clearPassedLosses, END_WILL_COME, endWillCome } from './unended-alerts.js';

/** An alert that a rig sends again, and that is this much older than the rig's present, is history and rouses nobody. */
const HISTORY_MS = 86_400_000;
const MAX_SUBJECT = 200;

const OPEN = 'cleared_ms IS NULL AND acknowledged_ms IS NULL';
const OF_RIG = 'stream_id IN (SELECT id FROM stream WHERE rig = ?)';
const CONDITIONS = (Object.entries(EVENTS) as [string, EventEntry][]).filter(([, { clearedBy }]) => clearedBy);
const typeList = (types: string[]): string => `(${types.map((type) => `'${type}'`).join()})`;

export interface StoredAlert {
  id: number;
  rig: string;
  well_id: number;
  subject: string;
  event: EventMessage;
  received_ms: number;
  cleared_ms: number | null;
  acknowledged_ms: number | null;
  /** How many of its kind it stands for, of which it is the latest. */
  count: number;
}

export interface AlertSettings {
  /** A rig's present time by its own clock, if known. */
  rigTime(rig: string): number | undefined;
  webhook: boolean;
}

function subjectOf(entry: EventEntry | undefined, { detail }: EventMessage): string {
  return String((entry?.subject && detail[entry.subject]) ?? '').slice(0, MAX_SUBJECT);
}

/** One for each type of alert that an event ends. Where several types share an ending, its `was` tells them apart. */
function clearingsOf({ stream, message, timeMs }: Filed<'event'>): Record<string, Value>[] {
  return CONDITIONS.filter(
    ([type, { clearedBy }]) => clearedBy === message.type && (message.detail.was ?? type) === type,
  ).map(([type, entry]) => ({
    stream_id: stream.id,
    type,
    subject: subjectOf(entry, message),
    seq: message.seq,
    time_ms: timeMs ?? Date.now(),
  }));
}

/** Opens an alert for each new warning, and clears those that have ended, in whichever order the two arrived. */
export async function storeAlerts(
  tx: Queries,
  roster: Roster,
  fresh: Filed[],
  settings: AlertSettings,
): Promise<number> {
  const now = Date.now();
  const events = fresh.filter((record) => record.topic === 'event');
  const alerts = events
    .filter(({ message }) => (entryOf(message.type) ?? message).severity === 'warning')
    .map(({ stream, well, message, timeMs, resent }) => {
      const entry = entryOf(message.type);
      const time_ms = timeMs ?? now;
      const old = resent && time_ms < Math.min(now, settings.rigTime(stream.rig) ?? now) - HISTORY_MS;
      return {
        id: roster.nextId('alert'),
        stream_id: stream.id,
        seq: message.seq,
        well_id: well.id,
        type: message.type,
        subject: subjectOf(entry, message),
        time_ms,
        received_ms: now,
        cleared_ms: old && !(entry?.clearedBy && endWillCome(message)) ? time_ms : null,
        webhook: settings.webhook && !old ? 'due' : null,
      };
    });
  const clearings = events.flatMap(clearingsOf);
  await insert(tx, 'alert', alerts);
  await insert(tx, 'clearing', clearings);
  const touched = [...alerts.filter(({ type }) => entryOf(type)?.clearedBy), ...clearings];
  for (const key of new Set(
    touched.map(({ stream_id, type, subject }) => JSON.stringify([stream_id, type, subject])),
  )) {
    const ending = `FROM clearing c WHERE c.stream_id = alert.stream_id AND c.type = alert.type AND c.subject = alert.subject AND c.seq > alert.seq`;
    await tx.all(
      `UPDATE alert SET cleared_ms = (SELECT c.time_ms ${ending} ORDER BY c.seq LIMIT 1)
       WHERE stream_id = ? AND type = ? AND subject = ? AND cleared_ms IS NULL AND EXISTS (SELECT 1 ${ending})`,
      JSON.parse(key),
    );
  }
  await clearPassedLosses(tx, fresh);
  return alerts.length;
}

/** A gateway forgets its own faults when it starts, so one that has started since and has no problem has mended them. */
export async function clearMended(tx: Queries, rig: string, startedMs: number): Promise<void> {
  const types = CONDITIONS.map(([type]) => type).filter((type) => type in GATEWAY_EVENTS);
  const sql = `UPDATE alert SET cleared_ms = ? WHERE cleared_ms IS NULL AND ${OF_RIG} AND type IN ${typeList(types)} AND time_ms < ?`;
  await tx.all(sql, [startedMs, rig, startedMs]);
}

/** `chosen` gives an `id` and a `count` for each alert that is wanted. */
async function readAlerts(db: Queries, chosen: string, values: Value[]): Promise<StoredAlert[]> {
  const lines = await db.all<Omit<StoredAlert, 'event'> & { message: string; well: string }>(
    `SELECT a.id, w.rig, w.name AS well, a.well_id, a.subject, e.message, received_ms, cleared_ms, acknowledged_ms, chosen.count
     FROM (${chosen}) chosen JOIN alert a ON a.id = chosen.id JOIN well w ON w.id = a.well_id
     JOIN event e ON e.stream_id = a.stream_id AND e.seq = a.seq ORDER BY a.id DESC`,
    values,
  );
  return lines.map(({ message, well, ...line }) => ({ ...line, event: { ...JSON.parse(message), well } }));
}

const WHERE_OF = {
  open: OPEN,
  standing: `cleared_ms IS NULL AND acknowledged_ms IS NOT NULL AND type IN ${typeList(CONDITIONS.map(([type]) => type))} AND ${END_WILL_COME}`,
  past: `NOT (${OPEN})`,
};

/** The newest alerts. Those that are open, or acknowledged and still standing, come one for each rig, type and subject. */
export function listAlerts(
  db: Queries,
  which: keyof typeof WHERE_OF,
  rig: string | null,
  limit: number,
): Promise<StoredAlert[]> {
  const where = `${WHERE_OF[which]} ${rig === null ? '' : `AND ${OF_RIG}`}`;
  const chosen =
    which === 'past'
      ? `SELECT id, 1 AS count FROM alert WHERE ${where}`
      : `SELECT max(id) AS id, count(*) AS count FROM alert WHERE ${where} GROUP BY stream_id, type, subject`;
  return readAlerts(db, `${chosen} ORDER BY 1 DESC LIMIT ${limit}`, rig === null ? [] : [rig]);
}

/** How many kinds of alert are open on each rig that has any. */
export async function countOpenAlerts(db: Queries): Promise<Map<string, number>> {
  const lines = await db.all<{ rig: string; count: number }>(
    `SELECT rig, count(*) AS count FROM (SELECT stream_id FROM alert WHERE ${OPEN} GROUP BY stream_id, type, subject) kinds
     JOIN stream ON stream.id = kinds.stream_id GROUP BY rig`,
  );
  return new Map(lines.map(({ rig, count }) => [rig, count]));
}

/** An alert with the earlier ones of its kind, or all through one id, of one rig or of every rig. */
export type Acknowledgement = { id: number } | { through: number; rig?: string };

/** Returns how many were open. What came after the page was drawn stays open. */
export async function acknowledge(tx: Queries, wanted: Acknowledgement): Promise<number> {
  const [where, ...values] =
    'id' in wanted
      ? [
          'id <= ? AND (stream_id, type, subject) = (SELECT stream_id, type, subject FROM alert WHERE id = ?)',
          wanted.id,
          wanted.id,
        ]
      : wanted.rig === undefined
        ? ['id <= ?', wanted.through]
        : [`id <= ? AND ${OF_RIG}`, wanted.through, wanted.rig];
  const sql = `UPDATE alert SET acknowledged_ms = ? WHERE ${OPEN} AND ${where} RETURNING id`;
  return (await tx.all(sql, [Date.now(), ...values])).length;
}

/** The oldest alerts that have yet to go to the webhook, oldest first. */
export async function dueAlerts(db: Queries, limit: number): Promise<StoredAlert[]> {
  return (
    await readAlerts(db, `SELECT id, 1 AS count FROM alert WHERE webhook = 'due' ORDER BY id LIMIT ${limit}`, [])
  ).reverse();
}

export async function noteWebhook(tx: Queries, id: number, outcome: 'sent' | 'failed'): Promise<void> {
  await tx.all('UPDATE alert SET webhook = ? WHERE id = ?', [outcome, id]);
}
