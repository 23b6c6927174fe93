import { z } from 'zod';
import { quantity } from './quantity.js';

const rpm = z.number().min(1).max(600);
/** A limit's unit is repeated in every message that gives advice. */
const MAX_CHARACTERS = 40;
const limit: typeof quantity = (channel, example, range) => quantity(channel, example, range).max(MAX_CHARACTERS);
const wob = (example: string): z.ZodString => limit('wob', example, [1, 1500]);

/** The limits that advice keeps to. A rig's config and a well's plan both take them, each in the engineer's unit. */
export const adviceLimitsSchema = z.object({
  min_wob: wob('10 klbf').optional().describe('Advice never goes below this WOB, such as `10 klbf`.'),
  max_wob: wob('35 klbf')
    .optional()
    .describe('Advice never goes above this WOB, such as `35 klbf` or `16 tonne`, and is worded in its unit.'),
  min_rpm: rpm.optional().describe('Advice never goes below this surface RPM.'),
  max_rpm: rpm.optional().describe('Advice never goes above this surface RPM.'),
  max_rop: limit('rop', '200 ft/h', [1, 1500])
    .optional()
    .describe('Advice never raises the ROP cap above this, such as `200 ft/h`.'),
  max_torque: limit('torque', '25 kft.lbf', [0.1, 200])
    .optional()
    .describe('Advice never goes above this surface torque, such as `25 kft.lbf`.'),
  max_diff_pressure: limit('diff_pressure', '700 psi', [50, 70_000])
    .optional()
    .describe('Advice never goes above this differential pressure, such as `700 psi`.'),
});

export type AdviceLimits = z.infer<typeof adviceLimitsSchema>;
