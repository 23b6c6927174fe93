import type { z } from 'zod';
import { InputError } from '../errors.js';

/** Checks what a caller passed, who may have had no type checker. `name` is the argument's, for the error. */
export function parseArgument<Value>(name: string, schema: z.ZodType<Value>, given: unknown): Value {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${[name, ...path].join('.')}: ${message}`);
  throw new InputError(faults.join('\n'));
}
