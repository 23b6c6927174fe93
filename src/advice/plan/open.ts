import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import {
  type KnownPlan,
  PLAN_FORMAT,
  PLAN_ID_DIGITS,
  PLAN_LIMITS,
  PLAN_VERSION,
  planSchema,
} from '../../drilling/plan.js';
import { InputError } from '../../errors.js';

function checkSize(bytes: number, source: string): void {
  if (bytes > PLAN_LIMITS.bytes) {
    throw new InputError(`${source} is over ${PLAN_LIMITS.bytes / 1e6} MB, which is the limit for a plan.`);
  }
}

/** Reads a plan file's bytes. `source` names it in errors. */
export function parsePlan(bytes: Uint8Array, source: string): KnownPlan {
  checkSize(bytes.length, source);
  let content: { format?: unknown; version?: unknown } | null = null;
  try {
    content = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    // It is refused below, as any other file is.
  }
  if (content?.format !== PLAN_FORMAT) {
    throw new InputError(`${source} is not a plan, or is cut short. \`rigcast plan\` makes one.`);
  }
  if (Number(content.version) > PLAN_VERSION) {
    throw new InputError(`${source} is a plan of version ${Number(content.version)}, which needs a later rigcast.`);
  }
  const result = planSchema.safeParse(content);
  if (result.success) {
    const digest = createHash('sha256').update(bytes).digest('hex');
    return { ...result.data, id: `${result.data.well}-${digest.slice(0, PLAN_ID_DIGITS)}` };
  }
  const [{ path, message }] = result.error.issues;
  throw new InputError(`${source} is not a sound plan: ${path.join('.')}: ${message}`);
}

export function openPlan(path: string): KnownPlan {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InputError(`plan ${path}: no such file`);
  checkSize(stats.size, path);
  return parsePlan(readFileSync(path), path);
}
