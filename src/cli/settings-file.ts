import { readFileSync } from 'node:fs';
import type { Command, Option } from 'commander';
import { parse } from 'yaml';
import { z } from 'zod';
import { InputError, messageOf } from '../errors.js';
import type { NamedSettings } from '../train/named-settings.js';

const valuesSchema = z.record(z.string(), z.union([z.number(), z.string(), z.boolean()])).default({});

/** `options` are `train`'s own, in camel case, and `settings` are those of `--set`. */
const fileSchema = z.strictObject({
  version: z.literal(1, { error: 'this rigcast reads version 1' }).default(1),
  options: valuesSchema,
  settings: valuesSchema,
});
export type SettingsFile = z.infer<typeof fileSchema>;

function optionValue(option: Option | undefined, key: string, value: NamedSettings[string]): unknown {
  if (!option) throw new InputError(`there is no training option "${key}"`);
  if (option.negate && typeof value !== 'boolean') throw new InputError(`${key} must be true or false`);
  try {
    return option.parseArg ? option.parseArg<unknown>(String(value), undefined) : value;
  } catch (error) {
    throw new InputError(`${key} cannot be "${value}". ${messageOf(error)}`);
  }
}

/** Sets each of `options` that the file has and the command line did not give, and returns the file's settings. */
export function loadSettingsFile(path: string, command: Command, options: readonly Option[]): NamedSettings {
  try {
    const { data, error } = fileSchema.safeParse(parse(readFileSync(path, 'utf8')));
    if (!data) throw new InputError(z.prettifyError(error));
    for (const [key, text] of Object.entries(data.options)) {
      const option = options.find((each) => each.attributeName() === key);
      const value = optionValue(option, key, text);
      if (command.getOptionValueSource(key) !== 'cli') command.setOptionValueWithSource(key, value, 'config');
    }
    return data.settings;
  } catch (error) {
    throw new InputError(`settings ${path}: ${messageOf(error)}`);
  }
}
