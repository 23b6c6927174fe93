import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Well } from '../../src/train/well.js';

/** Writes a well as a depth log with one reading a metre, and gives its path. */
export function writeWell(folder: string, { name, rows }: Well) {
  const lines = rows.map(({ depth, rop, readings: { wob, rpm } }) => [depth - 0.5, rop, wob, rpm].join());
  const path = join(folder, `${name}.csv`);
  writeFileSync(path, ['hole_depth [m],rop [m/h],wob [kN],rpm [rpm]', ...lines, ''].join('\n'));
  return path;
}
