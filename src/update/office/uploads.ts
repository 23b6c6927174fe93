import { chunkCount, splitBundle } from '../chunks.js';
import { hasExpired, type SignedBundle } from '../release.js';
import { chunkTopic, uploadTopic } from '../topics.js';
import type { Office, RigNews, Upload } from './office.js';

/** Messages in flight. Mosquitto allows an MQTT 5 client 20. */
const WINDOW = 16;

async function putChunks(office: Office, sha256: string, chunks: readonly Buffer[]): Promise<void> {
  for (let start = 0; start < chunks.length; start += WINDOW) {
    const batch = chunks.slice(start, start + WINDOW);
    await Promise.all(batch.map((chunk, i) => office.put(chunkTopic(sha256, start + i), chunk)));
  }
}

/** Until `heldUntil`, nobody clears the bundle's chunks, even if no release names it. */
export function noteUpload(office: Office, bundle: SignedBundle, heldUntil: number): Promise<void> {
  const note: Upload = { chunks: chunkCount(bundle.bytes), held_until: heldUntil };
  return office.put(uploadTopic(bundle.sha256), JSON.stringify(note));
}

/** The note goes first, so that the chunks of an upload that is broken off are found and cleared. */
export async function upload(
  office: Office,
  bundle: SignedBundle,
  bytes: Uint8Array,
  heldUntil: number,
): Promise<void> {
  await noteUpload(office, bundle, heldUntil);
  await putChunks(office, bundle.sha256, splitBundle(bytes));
}

function stillNeeds({ release, update }: RigNews, sha256: string): boolean {
  if (release?.order.action !== 'install' || release.order.bundle.sha256 !== sha256 || hasExpired(release))
    return false;
  if (!update || update.highest < release.number) return true;
  return update.release === release.number && ['downloading', 'stalled', 'checking'].includes(update.state);
}

/** Clears from the broker each bundle that no rig has yet to fetch, and returns how many. */
export async function clearUploads(office: Office): Promise<number> {
  let cleared = 0;
  for (const [sha256, { chunks, held_until }] of [...office.uploads]) {
    if (held_until > Date.now() || [...office.rigs.values()].some((news) => stillNeeds(news, sha256))) continue;
    await putChunks(office, sha256, new Array(chunks).fill(Buffer.alloc(0)));
    await office.put(uploadTopic(sha256), '');
    cleared++;
  }
  return cleared;
}
