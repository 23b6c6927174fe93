import { z } from 'zod';
import { adviceLimitsSchema } from './advice-limits.js';
import { NUMERIC_FACTS } from './channels.js';
import { MAX_WELL_NAME } from './well.js';

export const PLAN_FORMAT = 'rigcast-plan';
export const PLAN_VERSION = 1;
export const PLAN_LIMITS = { bytes: 2_000_000, intervals: 2000, tops: 1000, offsets: 2000, roadmapOffsets: 3 };
export const ALIGNMENTS = ['tops', 'tvd', 'md'] as const;
export const ROADMAP_CHANNELS = { wob_kn: 'wob', rpm: 'rpm', flow_l_min: 'flow_in' } as const;
/** Over ten years. */
const MAX_HOURS = 100_000;

const name = z.string().min(1).max(MAX_WELL_NAME);
const depth = z.number().min(0).max(NUMERIC_FACTS.hole_depth.range[1]);
const hours = z.number().min(0).max(MAX_HOURS);
const rop = z.number().positive();
const range = z.object({ low: z.number().min(0), expected: z.number().min(0), high: z.number().min(0) });
const quartiles = z.object({ low: z.number(), median: z.number(), high: z.number() }).nullable();

export const roadmapSchema = z.object({
  wob_kn: quartiles.describe('Their WOB: `median`, with `low` and `high` round the middle half.'),
  rpm: quartiles.describe('Their RPM, in the same form.'),
  flow_l_min: quartiles.describe('Their flow, in the same form.'),
  rop_m_h: rop.describe('Their rotary ROP.'),
  footage_m: z.number().min(0).describe('How much hole this rests on.'),
  offsets: z.array(name).max(PLAN_LIMITS.roadmapOffsets).describe('The fastest of them, by name.'),
});

const intervalSchema = z.object({
  top_m: depth,
  bottom_m: depth,
  formation: name.nullable(),
  bit_size_mm: z.number().positive().nullable(),
  /** How many offsets drilled it. With none, its ROP and hours on bottom are null. */
  offsets: z.int().min(0),
  rop_m_h: range.nullable(),
  rotary_m_h: rop.nullable(),
  slide_m_h: rop.nullable(),
  slide_share: z.number().min(0).max(1).nullable(),
  on_bottom_h: hours.nullable(),
  connection_h: hours,
  /** Short stops, spread over the interval. */
  stops_h: hours,
  /** Trips, casing and other long stops, at its top. */
  flat_h: hours,
  roadmap: roadmapSchema.nullable(),
});

export const planSchema = z
  .object({
    format: z.literal(PLAN_FORMAT),
    version: z.literal(PLAN_VERSION),
    well: name,
    /** The name was stated, so a rig whose well has another name waits. */
    only_this_well: z.boolean(),
    from_m: depth,
    target_m: depth,
    tops: z.array(z.object({ name, depth_m: depth })).max(PLAN_LIMITS.tops),
    limits: adviceLimitsSchema,
    /** Null where they were only assumed. */
    stand_m: z.number().min(5).max(60).nullable(),
    connection_minutes: z.number().min(0).max(240).nullable(),
    /** Whether `total_h` has trips and other stops in it, and so can be held against the clock. */
    has_flat_time: z.boolean(),
    offsets: z.array(z.object({ name, aligned_by: z.enum(ALIGNMENTS) })).max(PLAN_LIMITS.offsets),
    on_bottom_h: range,
    total_h: range,
    intervals: z.array(intervalSchema).min(1).max(PLAN_LIMITS.intervals),
  })
  .refine(
    ({ from_m, intervals }) =>
      intervals.every(
        ({ top_m, bottom_m }, at) => bottom_m > top_m && top_m === (intervals[at - 1]?.bottom_m ?? from_m),
      ),
    { path: ['intervals'], error: 'each must start where the one before ends' },
  )
  .refine(({ tops }) => tops.every(({ depth_m }, at) => depth_m >= (tops[at - 1]?.depth_m ?? 0)), {
    path: ['tops'],
    error: 'they must be in order of depth',
  });

/** What belongs to one well, in canonical units. A `.plan` file is this as JSON. */
export type Plan = z.infer<typeof planSchema>;
export type PlanInterval = Plan['intervals'][number];
export type PlanRange = Plan['on_bottom_h'];
export type Roadmap = z.infer<typeof roadmapSchema>;
export type Top = Plan['tops'][number];
export type Alignment = (typeof ALIGNMENTS)[number];

export const PLAN_ID_DIGITS = 8;
export const planIdSchema = z
  .string()
  .min(1)
  .max(MAX_WELL_NAME + 1 + PLAN_ID_DIGITS);

/** A plan as it was read from a file. */
export interface KnownPlan extends Plan {
  /** Its well's name, and the first eight digits of the file's SHA-256. */
  id: string;
}

/** The plan's hours from its start to some depth. */
export interface PlannedHours {
  /** The hole that an offset covers, which is all that the hours count. */
  coveredM: number;
  onBottom: number;
  connections: number;
  /** Stops and flat time. */
  other: number;
}

export function plannedHours({ intervals }: Pick<Plan, 'intervals'>, depthM: number): PlannedHours {
  const hours = { coveredM: 0, onBottom: 0, connections: 0, other: 0 };
  for (const { top_m, bottom_m, on_bottom_h, connection_h, stops_h, flat_h } of intervals) {
    if (top_m >= depthM) break;
    const lengthM = Math.min(bottom_m, depthM) - top_m;
    const share = lengthM / (bottom_m - top_m);
    hours.coveredM += on_bottom_h === null ? 0 : lengthM;
    hours.onBottom += share * (on_bottom_h ?? 0);
    hours.connections += share * connection_h;
    hours.other += share * stops_h + flat_h;
  }
  return hours;
}
