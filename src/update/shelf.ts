import { readdir, readFile, rm, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { sha256 } from './chunks.js';
import { replaceFile } from './durable.js';
import type { Held, SignedBundle } from './release.js';

/** Left free for the store, which begins to drop samples at half of this. */
const KEPT_FREE_BYTES = 64_000_000;
const OWN_FILE = /^([0-9a-f]{64})\./;

/** The bytes of a file, or null if it is missing or is not that bundle. */
export async function readMatching(path: string, bundle: Held): Promise<Buffer | null> {
  const bytes = await readFile(path).catch(() => null);
  return bytes && sha256(bytes) === bundle.sha256 ? bytes : null;
}

/** The bundles on a rig's disk, whole and partial. Each is named by its hash, and by nothing that is in it. */
export class Shelf {
  constructor(private readonly folder: string) {}

  partPath({ sha256 }: Held): string {
    return join(this.folder, `${sha256}.part`);
  }

  read(bundle: Held): Promise<Buffer | null> {
    return readMatching(this.pathOf(bundle), bundle);
  }

  async put(bundle: SignedBundle, bytes: Uint8Array): Promise<void> {
    if (sha256(bytes) !== bundle.sha256) throw new Error('the bundle does not match the hash that was signed');
    await replaceFile(this.pathOf(bundle), bytes);
    await rm(this.partPath(bundle), { force: true });
  }

  /** Whether the disk can take the bundle's chunks, and then the bundle. */
  async hasRoomFor({ bytes }: SignedBundle): Promise<boolean> {
    const { bavail, bsize } = await statfs(this.folder);
    return bavail * bsize > 2 * bytes + KEPT_FREE_BYTES;
  }

  async keepOnly(bundles: readonly Held[]): Promise<void> {
    for (const name of await readdir(this.folder)) {
      const hash = OWN_FILE.exec(name)?.[1];
      if (hash && !bundles.some(({ sha256 }) => sha256 === hash)) await rm(join(this.folder, name), { force: true });
    }
  }

  private pathOf({ sha256 }: Held): string {
    return join(this.folder, `${sha256}.rigcast`);
  }
}
