import type { DepthRow } from '../drilling/depth-row.js';
import type { RigEvent } from '../drilling/event.js';
import type { Bundle } from '../infer/bundle.js';
import type { Model } from '../infer/forecaster.js';
import type { ModelRunner } from '../infer/runner.js';
import type { UpdatesConfig } from './config.js';
import type { Link } from './link.js';

/** A model's failure on the CPU. A GPU's is not held against it. */
export interface Fault {
  /** By `performance.now()`. */
  at: number;
  reason: string;
}

/** A model in a process of its own. */
export interface RunningModel extends Model {
  runner: ModelRunner & {
    /** Resolves once it has given its golden outputs, has failed to, or has been closed. */
    ready: Promise<void>;
    status: { healthy: boolean; reason: string | null };
    close(): Promise<void>;
  };
  /** The latest, oldest first. */
  faults: readonly Fault[];
}

export interface StoredRow {
  seq: number;
  row: DepthRow;
}

/** What a gateway lends to its updates. */
export interface Host {
  rig: string;
  /** With its paths made absolute. */
  config: UpdatesConfig;
  /** The folder for received bundles and the record of them. */
  folder: string;
  /** The path of the config's `model`. */
  configuredModel: string | undefined;
  models: {
    active: RunningModel | null;
    load(bundle: Bundle): Promise<RunningModel>;
    loadConfigured(): Promise<RunningModel | null>;
    swap(model: RunningModel | null): Promise<void>;
  };
  link(): Link | undefined;
  lastRowSeq(): number;
  rows(afterSeq: number, limit: number): StoredRow[];
  /** The channels that the rig gives; null while that cannot be known. */
  channels(): Set<string> | null;
  isDrilling(): boolean;
  notify(notice: Pick<RigEvent, 'type' | 'message' | 'detail'>): void;
}
