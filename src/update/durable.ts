import { mkdir, open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';

/** Opens a file or folder, writes to it if there is anything to write, and syncs it. */
async function synced(path: string, flags: string, bytes?: Uint8Array | string): Promise<void> {
  const file = await open(path, flags);
  try {
    if (bytes !== undefined) await file.writeFile(bytes);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** After a power cut at any point, the file is wholly the old one or wholly the new. */
export async function replaceFile(path: string, bytes: Uint8Array | string): Promise<void> {
  const folder = dirname(path);
  if (await mkdir(folder, { recursive: true })) await synced(dirname(folder), 'r');
  await synced(`${path}.new`, 'w', bytes);
  await rename(`${path}.new`, path);
  await synced(folder, 'r');
}

export function appendToFile(path: string, bytes: Uint8Array): Promise<void> {
  return synced(path, 'a', bytes);
}
