export interface Tensor {
  dims: readonly number[];
  data: Float32Array;
}

export type Tensors = Record<string, Tensor>;

/**
 * Runs the ONNX files of one bundle, in this process or another.
 *
 * Every member has the same signature, with a free batch size B, and leaves out any input it has no use for.
 * Inputs: `window` [B, rows, width], `summary` [B, width] and `applied` [B, width].
 * Outputs: `ahead` [B, horizons], which never depends on `applied`; `expected` [B, 1]; and from networks that
 * have it, `attention` [B, rows].
 */
export interface ModelRunner {
  /** Inputs that the member does not take are ignored. Rejects when the runtime fails. */
  run(member: number, inputs: Tensors): Promise<Tensors>;
  close(): Promise<void>;
}
