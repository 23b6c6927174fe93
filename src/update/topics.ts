/** Apart from `rigcast/`, so that those who read everything the rigs publish are not sent models. */
const ROOT = 'rigcast-updates';

export function releaseTopic(rig: string): string {
  return `${ROOT}/release/${rig}`;
}

export function chunkTopic(sha256: string, index: number): string {
  return `${ROOT}/chunk/${sha256}/${index}`;
}

/** Where the office notes that a bundle's chunks are on the broker, so that it can later clear them. */
export function uploadTopic(sha256: string): string {
  return `${ROOT}/upload/${sha256}`;
}
