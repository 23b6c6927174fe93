import { z } from 'zod';

export const forecastSettingsSchema = z.strictObject({
  adapt: z
    .boolean()
    .default(true)
    .describe('Keep learning from the well being drilled, and weigh the model by its recent error there.'),
});

export type ForecastSettings = z.infer<typeof forecastSettingsSchema>;
