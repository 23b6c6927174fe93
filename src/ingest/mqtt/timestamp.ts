export const TIME_UNITS = ['s', 'ms', 'us', 'ns'] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

const NS_PER_UNIT: Record<TimeUnit, number> = { s: 1e9, ms: 1e6, us: 1e3, ns: 1 };
/** As seconds these span 2001 to 2286, and as ms a few weeks of 1970, so the unit is not in doubt. */
const EPOCH_SECONDS = [1e9, 1e10];
/** The year 2286. A later time is a count of something finer than was declared. */
const LATEST_MS = 1e13;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?$/i;

/** Epoch ms from ISO 8601 text, which is UTC unless it names a zone, or from a count since 1970. NaN if neither. */
export function epochMs(raw: unknown, unit: TimeUnit | undefined): number {
  if (typeof raw === 'string') {
    const iso = ISO_TIME.exec(raw);
    if (iso) return Date.parse(`${iso[1]}T${iso[2]}${iso[3] ?? 'Z'}`);
    return /^\d+(\.\d+)?$/.test(raw) ? epochMs(Number(raw), unit) : Number.NaN;
  }
  if (typeof raw !== 'number') return Number.NaN;
  const counted = unit ?? (raw >= EPOCH_SECONDS[0] && raw < EPOCH_SECONDS[1] ? 's' : 'ms');
  const ms = counted === 'ms' ? raw : Math.round((raw * NS_PER_UNIT[counted]) / NS_PER_UNIT.ms);
  return ms >= 0 && ms < LATEST_MS ? ms : Number.NaN;
}
