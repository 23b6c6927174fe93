import type { Recipe } from './recipe.js';

/** No model is believed past this factor from the trailing level, as a log. */
const MAX_LOG_RATIO = 4;

/** What a model learns to give for an ROP. `level` is that of the target's outlook. */
export function encodeRop({ raw_target: raw }: Recipe, rop: number, level: number): number {
  if (!raw) return Math.log(rop / level);
  return raw.log ? Math.log(rop / raw.unit_m_h) : rop / raw.unit_m_h;
}

/** The ROP in m/h that a model's output stands for. It is above zero, whatever the model gave. */
export function decodeRop({ raw_target: raw }: Recipe, output: number, level: number): number {
  if (!Number.isFinite(output)) throw new Error(`the model gave ${output}`);
  const logOutput = !raw || raw.log ? output : Math.log(Math.max(0, output));
  const logRatio = raw ? logOutput + Math.log(raw.unit_m_h / level) : logOutput;
  return level * Math.exp(Math.max(-MAX_LOG_RATIO, Math.min(MAX_LOG_RATIO, logRatio)));
}
