/**
 * The recent error of each of several experts, as a share of a yardstick's error on the same cases. That lets an
 * expert who joined late, or sat some cases out, be compared with the rest.
 */
export type ExpertRecords = Record<string, { error: number; yardstick: number; cases: number }>;

export interface WeightingSettings {
  /** The share of its weight that the past keeps at each case. */
  memory: number;
  /** An expert whose error is higher by 1 / `sharpness` of the yardstick's gets 1 / e of the weight. */
  sharpness: number;
  /** The number of cases at which a record is given half its due. */
  trustCases: number;
}

export function recordError(
  records: ExpertRecords,
  expert: string,
  error: number,
  yardstick: number,
  { memory }: WeightingSettings,
): void {
  records[expert] ??= { error: 0, yardstick: 0, cases: 0 };
  const record = records[expert];
  record.error = memory * record.error + error;
  record.yardstick = memory * record.yardstick + yardstick;
  record.cases++;
}

/** How far an expert's error is above the yardstick's, as a share, shrunk towards zero while its record is short. */
export function excessError(records: ExpertRecords, expert: string, { trustCases }: WeightingSettings): number {
  const { error = 0, yardstick = 0, cases = 0 } = records[expert] ?? {};
  return (((error + 1e-9) / (yardstick + 1e-9) - 1) * cases) / (cases + trustCases);
}

/** Weights that sum to one: each expert's prior, discounted by its recent error. */
export function expertWeights(
  records: ExpertRecords,
  experts: readonly { name: string; prior: number }[],
  settings: WeightingSettings,
): number[] {
  const logWeights = experts.map(
    ({ name, prior }) => Math.log(prior) - settings.sharpness * excessError(records, name, settings),
  );
  const best = Math.max(...logWeights);
  const weights = logWeights.map((logWeight) => Math.exp(logWeight - best));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}
