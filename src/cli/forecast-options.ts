import type { Command } from 'commander';
import type { z } from 'zod';
import { type ForecastSettings, forecastSettingsSchema } from '../advice/settings.js';
import { type ConstantsConfig, constantsSchema } from '../drilling/constants.js';
import type { Thresholds } from '../drilling/thresholds.js';
import { InputError } from '../errors.js';
import { configOption, numberFrom } from './options.js';

export interface ForecastFlags {
  config?: string;
  adapt: boolean;
  plan?: string;
  targetDepth?: string;
  standLength?: string;
  connectionMinutes?: number;
  minWob?: string;
  maxWob?: string;
  minRpm?: number;
  maxRpm?: number;
  maxRop?: string;
  maxTorque?: string;
  maxDiffPressure?: string;
  bitSize?: string;
}

/** What a replay takes from the rig's config and the flags. */
export interface Replay {
  forecast: ForecastSettings;
  constants: ConstantsConfig;
  thresholds?: Partial<Thresholds>;
  model?: string;
  plan?: string;
}

/** The settings that a plan may carry too. */
export function addRigOptions(command: Command): Command {
  return command
    .option('--stand-length <length>', "the pipe added at a connection, such as '93 ft'")
    .option('--connection-minutes <n>', 'the usual length of a connection', numberFrom(0, 240))
    .option('--min-wob <weight>', "the least WOB to advise, such as '10 klbf'")
    .option('--max-wob <weight>', "the most WOB to advise, such as '35 klbf' or '16 tonne'")
    .option('--min-rpm <n>', 'the least RPM to advise', numberFrom(1, 600))
    .option('--max-rpm <n>', 'the most RPM to advise', numberFrom(1, 600))
    .option('--max-rop <rate>', "the highest ROP cap to advise, such as '200 ft/h'")
    .option('--max-torque <torque>', "the most torque to advise, such as '25 kft.lbf'")
    .option('--max-diff-pressure <pressure>', "the most differential pressure to advise, such as '700 psi'");
}

export function addForecastOptions(command: Command): Command {
  command
    .addOption(configOption().makeOptionMandatory(false))
    .option('--no-adapt', "give the model's own forecasts, with no learning from this well")
    .option('--plan <file>', "a plan to follow, from `rigcast plan` (default: the config's)")
    .option('--target-depth <depth>', "the depth to give a time to, such as '10500 ft'");
  return addRigOptions(command).option('--bit-size <size>', "for MSE, where the log has none, such as '12 1/4 in'");
}

/** Lays flags over the config's settings. A flag has its key's name, with dashes. */
function overlay<Schema extends z.ZodType>(
  schema: Schema,
  settings: object | undefined,
  flags: object,
): z.infer<Schema> {
  const given = Object.entries(flags).filter(([, value]) => value !== undefined);
  const result = schema.safeParse({ ...settings, ...Object.fromEntries(given) });
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `--${String(path[0]).replaceAll('_', '-')} ${message}`);
  throw new InputError(faults.join('\n'));
}

export async function replayFrom(flags: ForecastFlags): Promise<Replay> {
  const config =
    flags.config === undefined
      ? undefined
      : (await import('../gateway/config/load.js')).loadConfig(flags.config).config;
  const forecast = overlay(forecastSettingsSchema, config?.forecast, {
    adapt: flags.adapt ? undefined : false,
    target_depth: flags.targetDepth,
    stand_length: flags.standLength,
    connection_minutes: flags.connectionMinutes,
    min_wob: flags.minWob,
    max_wob: flags.maxWob,
    min_rpm: flags.minRpm,
    max_rpm: flags.maxRpm,
    max_rop: flags.maxRop,
    max_torque: flags.maxTorque,
    max_diff_pressure: flags.maxDiffPressure,
  });
  const constants = overlay(constantsSchema, config?.constants, { bit_size: flags.bitSize });
  return {
    forecast,
    constants,
    thresholds: config?.thresholds,
    model: config?.model,
    plan: flags.plan ?? config?.plan,
  };
}
