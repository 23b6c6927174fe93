import { constants, deflateSync, inflateSync } from 'node:zlib';

/** What SQLite keeps in one page, with the row's key. */
const PAGE_BYTES = 4000;

/**
 * The merge's checkpoint is written with every sample, and the tracker's with every row. From about 32 channels on, the
 * first is longer as text than SQLite's page, which doubles what a commit writes to the rig's flash. A shorter one is left
 * as it is, since packing takes an eighth of a gateway's CPU time. A small window and buffer are quick to set up.
 */
export function packCheckpoint(text: string): Buffer | string {
  if (text.length <= PAGE_BYTES) return text;
  return deflateSync(text, { level: constants.Z_BEST_SPEED, windowBits: 11, memLevel: 4, chunkSize: 2048 });
}

/** One that cannot be unpacked is empty, so that it is rebuilt as unreadable. */
export function unpackCheckpoint(stored: unknown): string | undefined {
  try {
    return stored instanceof Uint8Array ? inflateSync(stored).toString() : stored?.toString();
  } catch {
    return '';
  }
}
