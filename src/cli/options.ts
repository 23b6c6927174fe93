import { InvalidArgumentError, Option } from 'commander';
import { InputError } from '../errors.js';

export interface JsonFlag {
  json?: boolean;
}

export function jsonOption(): Option {
  return new Option('--json', 'print the result as one JSON object');
}

export function configOption(whose = "the gateway's"): Option {
  return new Option('-c, --config <file>', `${whose} YAML config`).makeOptionMandatory();
}

/** Refuses to send both the JSON result and the file that `option` names to standard output. */
export function checkStandardOutput({ json }: JsonFlag, path: string | undefined, option = '-o'): void {
  if (json && path === '-') throw new InputError(`--json and ${option} - both need standard output. Write to a file.`);
}

/** Prints a command's result to stdout: as JSON if asked, else as text. */
export function printResult(flags: JsonFlag, result: object, text: string): void {
  console.log(flags.json ? JSON.stringify(result) : text);
}

/** A parser for an option that takes a number from `min` to `max`. */
export function numberFrom(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`It must be a number from ${min} to ${max}.`);
  };
}

/** A parser for an option that takes a whole number from `min` to `max`. */
export function integerFrom(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

/** A parser for an option that may be given several times. */
export function repeated<Value>(parse: (text: string) => Value): (text: string, earlier?: Value[]) => Value[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}
