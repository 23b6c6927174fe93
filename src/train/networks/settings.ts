import { z } from 'zod';
import { InputError } from '../../errors.js';

export const NETWORK_NAMES = [
  'ann',
  'lstm',
  'gru',
  'bilstm',
  'att-lstm',
  'att-gru',
  'cnn1d-lstm',
  'cbt-lstm',
  'cnn-lstm-tpa',
  'cnn-bilstm-selfattention',
  'cnn-bilstm',
] as const;
export type NetworkName = (typeof NETWORK_NAMES)[number];

export const ENGINE_NAMES = ['auto', 'cpu', 'cuda', 'tfjs-gpu'] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

const upTo = (most: number): z.ZodInt => z.int().min(1).max(most);
const share = z.number().min(0).lt(1);

/** The upper limits are far above what the papers search, and stop a slip of the keyboard from filling the memory. */
const schema = z.object({
  /** The most passes over the examples. */
  epochs: upTo(100_000).default(30),
  /** Training stops after this many epochs with no better validation loss. */
  patience: upTo(100_000).default(6),
  batch: upTo(8192).default(64),
  threads: upTo(256).default(1),
  engine: z.enum(ENGINE_NAMES).default('auto'),
  learningRate: z.number().positive().max(1).default(0.001),
  /** Decoupled from the gradient, as in AdamW. */
  weightDecay: z.number().min(0).max(100).default(0.01),
  /**
   * A penalty on the heads' squared weights, against the error summed over all examples. Neighbouring rows
   * are much alike, so without it a few wells are learnt by heart within two epochs.
   */
  ridge: z.number().min(0).default(4000),
  /** The model is a moving average of the weights over about this many epochs. Zero takes the latest weights. */
  averageEpochs: z.number().min(0).default(1),
  /** In each recurrent direction and each dense layer. */
  units: upTo(1024).default(64),
  /** After the first of two recurrent layers. */
  dropout1: share.default(0.2),
  /** Before a dense layer of the head. */
  dropout2: share.default(0.2),
  /** A convolution kernel's extent along depth. */
  kernelRows: upTo(9).default(2),
  /** Its extent across features. */
  kernelColumns: upTo(9).default(1),
  /** Kernels in each convolution. */
  kernels: upTo(512).default(64),
  /** The upper bound of lambda, the trainable weight of the three mechanism terms. */
  mechanismWeight: z.number().min(0).default(0.02),
  /** The weight of the monotonicity penalty. */
  risingWeight: z.number().min(0).default(2),
});

export type NetworkSettings = z.infer<typeof schema>;

/** Fills in the defaults, and refuses a setting that is out of range. */
export function networkSettings(given: Partial<NetworkSettings>): NetworkSettings {
  const { data, error } = schema.safeParse(given);
  if (data) return data;
  throw new InputError(error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '));
}

export const NETWORK_DEFAULTS = networkSettings({});
