import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { z } from 'zod';

// Turns schemas into the tables of the reference pages. `npx vitest run tests/gateway/reference -u` rewrites them.

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export const jsonSchemaOf = (schema: z.ZodType) => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });

export const formsOf = (schema: JsonSchema): JsonSchema[] =>
  (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema];

const code = (value: unknown) => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
const bound = (value?: number) =>
  value !== undefined && Math.abs(value) < Number.MAX_SAFE_INTEGER ? value : undefined;

function typeOf(schema: JsonSchema): string {
  const names = formsOf(schema).flatMap((form) => {
    if ('const' in form) return code(form.const);
    if (form.enum) return form.enum.map(code);
    const [min, max] = [bound(form.minimum), bound(form.maximum)];
    const range = min !== undefined && max !== undefined ? `, ${min} to ${max}` : '';
    const words = { string: 'text', array: 'list', object: 'map', boolean: 'boolean' };
    return [form.type].flat().map((type) => `${words[type] ?? type}${range}`);
  });
  return [...new Set(names)].join(' or ');
}

type Options = { defaults: boolean; folded?: string[] };

function rowsOf(schema: JsonSchema, prefix: string, options: Options): string[][] {
  return Object.entries((schema.properties ?? {}) as Record<string, JsonSchema>).flatMap(([key, property]) => {
    const fallback = property.default === undefined || property.type === 'object' ? '' : code(property.default);
    const given = schema.required?.includes(key) ? 'required' : fallback;
    const row = [
      code(prefix + key),
      typeOf(property),
      ...(options.defaults ? [given] : []),
      property.description ?? '',
    ];
    if (options.folded?.includes(key)) return [row];
    const inner = formsOf(property).flatMap((form) =>
      form.items
        ? rowsOf(form.items as JsonSchema, `${prefix}${key}[].`, options)
        : rowsOf(form, `${prefix}${key}.`, options),
    );
    return [row, ...inner];
  });
}

/** A table of an object's keys, nested ones included, except below those that are `folded`. */
export function tableOf(schema: JsonSchema, options: Options) {
  const head = options.defaults ? ['Key', 'Type', 'Default', 'Meaning'] : ['Field', 'Type', 'Meaning'];
  const rows = [head, head.map(() => '---'), ...rowsOf(schema, '', options)];
  return rows.map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`).join('\n');
}

/** Checks that what stands between each `<!-- generated: NAME -->` and `<!-- end -->` of a page is current. */
export async function expectCurrent(page: string, sections: Record<string, string>) {
  const path = fileURLToPath(new URL(`../../docs/${page}`, import.meta.url));
  const placed: string[] = [];
  const text = readFileSync(path, 'utf8').replace(
    /(<!-- generated: (\w+) -->)[\s\S]*?(<!-- end -->)/g,
    (_, open, name, close) => {
      placed.push(name);
      return `${open}\n${sections[name]}\n${close}`;
    },
  );
  expect(placed.sort()).toEqual(Object.keys(sections).sort());
  await expect(text).toMatchFileSnapshot(path);
}
