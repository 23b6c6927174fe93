import { z } from 'zod';
import { adviceLimitsSchema } from '../drilling/advice-limits.js';
import type { NumericChannel } from '../drilling/channels.js';
import { canonicalValue, quantity } from '../drilling/quantity.js';

const motorSchema = z.strictObject({
  flow: quantity('flow_in', '600 gpm', [10, 12_000]).describe('A flow from its data sheet, such as `600 gpm`.'),
  rpm: z.number().min(1).max(3000).describe('Its speed at that flow.'),
  diff_pressure: quantity('diff_pressure', '900 psi', [100, 70_000]).describe(
    'A differential pressure from its data sheet, such as `900 psi`.',
  ),
  torque: quantity('torque', '9 kft.lbf', [0.05, 200]).describe('Its torque at that pressure, such as `9 kft.lbf`.'),
});

export type MotorSettings = z.infer<typeof motorSchema>;

/** A setting in its channel's canonical unit; null when it is not set. */
export function canonicalSetting(channel: NumericChannel, text: string | undefined): number | null {
  return text === undefined ? null : canonicalValue(channel, text);
}

export const forecastSettingsSchema = z
  .strictObject({
    adapt: z
      .boolean()
      .default(true)
      .describe('Keep learning from the well being drilled, and weigh the model by its recent error there.'),
    target_depth: quantity('hole_depth', '3200 m')
      .optional()
      .describe('The measured depth to give a time to, such as `3200 m` or `10500 ft`.'),
    stand_length: quantity('hole_depth', '93 ft', [5, 60])
      .optional()
      .describe('The pipe added at a connection, such as `93 ft`. It is used until connections have shown it.'),
    connection_minutes: z
      .number()
      .min(0)
      .max(240)
      .optional()
      .describe('The usual length of a connection. It is used until connections have been timed.'),
    ...adviceLimitsSchema.shape,
    motor: motorSchema.optional().describe('The mud motor, for downhole MSE.'),
  })
  .refine(({ min_wob = '', max_wob = '' }) => !(canonicalValue('wob', min_wob) >= canonicalValue('wob', max_wob)), {
    path: ['min_wob'],
    error: 'must be below the highest WOB',
  })
  .refine(({ min_rpm = 0, max_rpm = Number.POSITIVE_INFINITY }) => min_rpm < max_rpm, {
    path: ['min_rpm'],
    error: 'must be below the highest RPM',
  });

export type ForecastSettings = z.infer<typeof forecastSettingsSchema>;
