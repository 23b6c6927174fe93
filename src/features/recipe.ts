import { z } from 'zod';
import type { NumericChannel } from '../drilling/channels.js';
import { APPLIED_COLUMNS, type Column, SUMMARY_COLUMNS, WINDOW_COLUMNS } from './columns.js';

export const INPUT_NAMES = ['window', 'summary', 'applied'] as const;
export type InputName = (typeof INPUT_NAMES)[number];

export const COLUMNS: Record<InputName, ReadonlyMap<string, Column>> = {
  window: byName(WINDOW_COLUMNS),
  summary: byName(SUMMARY_COLUMNS),
  applied: byName(APPLIED_COLUMNS),
};

function byName(columns: readonly Column[]): ReadonlyMap<string, Column> {
  return new Map(columns.map((column) => [column.name, column]));
}

export const DEFAULT_WINDOW_ROWS = 20;
export const MAX_WINDOW_ROWS = 200;
export const MAX_SMOOTHING_WIDTH = 501;

const scaledColumnSchema = z.strictObject({ name: z.string(), centre: z.number(), scale: z.number().positive() });
export type ScaledColumn = z.infer<typeof scaledColumnSchema>;

function columnsSchema(input: InputName): z.ZodType<ScaledColumn[]> {
  const known = scaledColumnSchema.refine(({ name }) => COLUMNS[input].has(name), {
    error: 'this version of rigcast does not know the column',
  });
  return z.array(known).max(COLUMNS[input].size);
}

/** How depth rows become a model's inputs, with every value that was fitted on the training wells. */
export const recipeSchema = z.strictObject({
  version: z.literal(1, { error: 'this version of rigcast knows only recipe version 1' }),
  smoothing: z.strictObject({
    order: z.int().min(0).max(MAX_SMOOTHING_WIDTH),
    width: z.int().min(1).max(MAX_SMOOTHING_WIDTH),
  }),
  window_rows: z.int().min(1).max(MAX_WINDOW_ROWS),
  window: columnsSchema('window'),
  summary: columnsSchema('summary'),
  applied: columnsSchema('applied'),
});

export type Recipe = z.infer<typeof recipeSchema>;

/** The channels that a recipe reads. */
export function channelsOf(recipe: Recipe): NumericChannel[] {
  const used = INPUT_NAMES.flatMap((input) => recipe[input].flatMap(({ name }) => COLUMNS[input].get(name) ?? []));
  return [...new Set(used.map((column) => column.channel))];
}
