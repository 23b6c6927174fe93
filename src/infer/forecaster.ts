import { deserialize, serialize } from 'node:v8';
import type { DepthRow } from '../drilling/depth-row.js';
import type { FeatureStreamState } from '../features/feature-stream.js';
import { HORIZONS_M } from '../features/horizons.js';
import { extend } from '../features/trail.js';
import { Adaptation, type AdaptationState } from './adaptation.js';
import type { Bundle } from './bundle.js';
import { BUILT_IN_MODEL, type Forecast, type RowResult } from './forecast.js';
import { type MemberForecast, Members } from './members.js';
import type { ModelRunner } from './runner.js';
import { type ForecastSettings, forecastSettingsSchema } from './settings.js';

export interface Model {
  bundle: Pick<Bundle, 'id' | 'manifest'>;
  runner: ModelRunner;
}

/** Raise this with any change to the state's shape. An older snapshot is refused, and rebuilt from stored rows. */
const SNAPSHOT_VERSION = 1;
/** A new model is warmed on this many past rows, which is past the longest window. */
const WARM_ROWS = 250;

/** The state that moves when a row is pushed, before the model has answered. */
interface Intake {
  recent: DepthRow[];
  features: { model: string; streams: FeatureStreamState[] } | null;
}

interface Snapshot {
  version: number;
  intake: Intake;
  adaptation: AdaptationState;
}

function restore(bytes: Uint8Array): Snapshot {
  // Typed arrays come back as views of the bytes they were read from, and are then changed in place.
  const snapshot: Snapshot = deserialize(Uint8Array.from(bytes));
  if (snapshot.version !== SNAPSHOT_VERSION) throw new Error(`snapshot version ${snapshot.version} cannot be read`);
  return snapshot;
}

/** Four figures are more than any sensor gives, and keep messages short on a slow link. */
function rounded(rop: number): number {
  return Number(rop.toPrecision(4));
}

/** Turns depth rows into forecasts. `predict`, `evaluate` and the gateway all run this one class. */
export class Forecaster {
  private readonly intake: Intake;
  private readonly adaptation: Adaptation;
  private model: { id: string; members: Members } | null = null;
  private queue: Promise<unknown> = Promise.resolve();

  /** Throws if the snapshot cannot be read. */
  constructor(settings: Partial<ForecastSettings> = {}, snapshot?: Uint8Array) {
    const { adapt } = forecastSettingsSchema.parse(settings);
    const saved = snapshot && restore(snapshot);
    this.intake = saved?.intake ?? { recent: [], features: null };
    this.adaptation = new Adaptation(adapt, saved?.adaptation);
  }

  /** Takes effect from the next row pushed, with no new warm-up. */
  setModel(model: Model | null): void {
    if (!model) {
      this.model = null;
      return;
    }
    const { id, manifest } = model.bundle;
    const saved = this.intake.features?.model === id ? this.intake.features.streams : undefined;
    const members = new Members(manifest.members, model.runner, saved);
    if (!saved) for (const row of this.intake.recent) members.warm(row);
    this.intake.features = { model: id, streams: members.state };
    this.model = { id, members };
  }

  /**
   * Many rows may be pushed without waiting, and they resolve in order. When the model's runner fails, the built-in
   * forecaster stands in for that row, and the forecast says so.
   */
  push(row: DepthRow): Promise<RowResult> {
    const { model, intake } = this;
    extend(intake.recent, row, WARM_ROWS);
    if (!model) intake.features = null;
    const asked = model?.members.push(row).catch(() => null);
    return this.inTurn(async () => this.complete(row, model?.id ?? BUILT_IN_MODEL, (await asked) ?? null));
  }

  /** The state after every row pushed so far. */
  snapshot(): Promise<Uint8Array> {
    const intake = structuredClone(this.intake);
    return this.inTurn(async () =>
      serialize({ version: SNAPSHOT_VERSION, intake, adaptation: this.adaptation.state } satisfies Snapshot),
    );
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    return result;
  }

  private complete(row: DepthRow, model: string, members: MemberForecast[] | null): RowResult {
    const { ahead, expected } = this.adaptation.push(row, model, members);
    const forecast: Forecast = {
      time: row.time === null ? null : new Date(row.time).toISOString(),
      run: row.run,
      depth_m: row.depth,
      model: members ? model : BUILT_IN_MODEL,
      measured_m_h: rounded(row.rop),
      expected_m_h: expected && rounded(expected.rop),
      ahead: ahead.map(({ rop, low, high }, i) => ({
        length_m: HORIZONS_M[i],
        rop_m_h: rounded(rop),
        low_m_h: rounded(low),
        high_m_h: rounded(high),
      })),
      score: { scored_m: 0, error_ratio: HORIZONS_M.map(() => null) },
      eta: { stand: null, target: null },
      mse: null,
      drivers: [],
      attention: null,
      advice: {
        status: 'cannot_tell',
        reason: 'no_evidence',
        message: 'No advice.',
        present: null,
        step: null,
        gain: null,
        founder_wob_kn: null,
      },
    };
    return { row, forecast, grid: null, events: [] };
  }
}
