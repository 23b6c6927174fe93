import { constants, deflateSync, inflateSync } from 'node:zlib';

/**
 * The merge's checkpoint is written with every sample, and the tracker's with every row. From about 16 channels on, the
 * first is longer as text than SQLite's page, which doubles what a commit writes to the rig's flash. A small window is
 * quick to set up.
 */
export function packCheckpoint(text: string): Buffer {
  return deflateSync(text, { level: constants.Z_BEST_SPEED, windowBits: 11, memLevel: 4 });
}

/** A store may also hold one as text. One that cannot be unpacked is empty, so that it is rebuilt as unreadable. */
export function unpackCheckpoint(stored: unknown): string | undefined {
  try {
    return stored instanceof Uint8Array ? inflateSync(stored).toString() : stored?.toString();
  } catch {
    return '';
  }
}
