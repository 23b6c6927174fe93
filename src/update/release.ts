import { type KeyObject, sign, verify } from 'node:crypto';
import { z } from 'zod';
import { PLAN_LIMITS, planIdSchema } from '../drilling/plan.js';
import { messageOf } from '../errors.js';
import { MAX_BUNDLE_BYTES } from '../infer/manifest.js';
import { sha256, splitFile } from './chunks.js';
import { keyId, readPublicKey } from './keys.js';

const RELEASE_FORMAT = 1;
/** Signed with the text, so that a signature made for another purpose or format never passes. */
const SIGNING_PREFIX = `rigcast release ${RELEASE_FORMAT}\n`;
export const MAX_RELEASE_RIGS = 200;
export const MAX_RELEASE_BYTES = 16_384;

const hash = z.string().regex(/^[0-9a-f]{64}$/);
export const modelIdSchema = z.string().regex(/^[a-z0-9-]{1,80}$/);

export const fileIdSchema = z.object({ id: modelIdSchema, sha256: hash });

/** What a release says of the file that it carries, so that each chunk can be proved as it arrives. */
const signedFileSchema = fileIdSchema.extend({ bytes: z.int().min(1).max(MAX_BUNDLE_BYTES), first_chunk: hash });

const signedBundleSchema = signedFileSchema.extend({
  /** From the manifest, so that a rig which lacks one can refuse before the transfer. */
  required_channels: z.array(z.string().max(32)).max(32),
});

const orderSchema = z.discriminatedUnion('action', [
  z.object({ action: z.literal('install'), bundle: signedBundleSchema, trial: z.boolean() }),
  /** A null `model` is the one before the rig's present one. */
  z.object({ action: z.literal('rollback'), model: modelIdSchema.nullable() }),
  z.object({
    action: z.literal('plan'),
    file: signedFileSchema.extend({ id: planIdSchema, bytes: z.int().min(1).max(PLAN_LIMITS.bytes) }),
  }),
]);

const releaseSchema = z.object({
  number: z.int().min(1),
  rigs: z.array(z.string().max(64)).max(MAX_RELEASE_RIGS),
  expires: z.iso.datetime(),
  order: orderSchema,
  /** Whether the file's chunks are on the broker under the rig's own name. Otherwise they are in one shared place. */
  own_chunks: z.boolean().optional(),
});

const envelopeSchema = z.object({
  format: z.literal(RELEASE_FORMAT),
  key: z.string().regex(/^[0-9a-f]{16}$/),
  release: z.string(),
  signature: z.string(),
});

export type FileId = z.infer<typeof fileIdSchema>;
export type SignedFile = z.infer<typeof signedFileSchema>;
export type Order = z.infer<typeof orderSchema>;
export type Release = z.infer<typeof releaseSchema>;

/** The parts of a release. Nothing in it can be believed until `verifyRelease` has passed it. */
export type Claim = Omit<z.infer<typeof envelopeSchema>, 'release'> & { signed: string; release: Release };

export function describeFile(bytes: Uint8Array, id: string): SignedFile {
  return { id, sha256: sha256(bytes), bytes: bytes.length, first_chunk: sha256(splitFile(bytes)[0]) };
}

/** The file that an order carries, if it has one. */
export function fileOf(order: Order): SignedFile | null {
  if (order.action === 'plan') return order.file;
  return order.action === 'install' ? order.bundle : null;
}

/** The id of the model or plan that an order names. */
export function modelOf(order: Order): string | null {
  return order.action === 'rollback' ? order.model : (fileOf(order)?.id ?? null);
}

/** One line of JSON. */
export function signRelease(release: Release, privateKey: KeyObject): string {
  const text = JSON.stringify(release);
  const signature = sign(null, Buffer.from(SIGNING_PREFIX + text), privateKey).toString('base64');
  return JSON.stringify({ format: RELEASE_FORMAT, key: keyId(privateKey), release: text, signature });
}

/** The value of some JSON, or undefined if it is not JSON or does not fit. */
export function parseJson<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

export function readRelease(text: string): Claim {
  if (text.length > MAX_RELEASE_BYTES) throw new Error(`it is over a release's limit of ${MAX_RELEASE_BYTES} bytes`);
  const format = parseJson(text, z.object({ format: z.int() }))?.format ?? 0;
  if (format > RELEASE_FORMAT) {
    throw new Error(`it has format ${format}, and this rigcast reads ${RELEASE_FORMAT}; upgrade rigcast`);
  }
  const envelope = parseJson(text, envelopeSchema);
  const release = envelope && parseJson(envelope.release, releaseSchema);
  if (!release) throw new Error('it is not a release, or is a damaged one');
  return { ...envelope, signed: envelope.release, release };
}

/** What a release says of itself, if it can be read at all. */
export function claimedRelease(text: string): Release | null {
  try {
    return readRelease(text).release;
  } catch {
    return null;
  }
}

export function hasExpired({ expires }: Pick<Release, 'expires'>): boolean {
  return Date.now() > Date.parse(expires);
}

/** A release cannot be installed as the rig stands now, for a reason that may pass, such as a wrong clock. */
export class Postponed extends Error {}

export function expiryOf({ expires }: Release): Postponed {
  return new Postponed(`it expired at ${expires}, and the rig's clock read ${new Date().toISOString()}`);
}

/** The files are read each time, so that one can be mended or replaced without a restart. */
function findKey(id: string, paths: readonly string[]): KeyObject {
  if (paths.length === 0) throw new Error('this rig has no trusted keys: set updates.trusted_keys');
  const reasons = [`its signature is by key ${id}, which is not among this rig's trusted keys`];
  for (const path of paths) {
    try {
      const key = readPublicKey(path);
      if (keyId(key) === id) return key;
    } catch (error) {
      reasons.push(messageOf(error));
    }
  }
  // One of the files that could not be read may be the key.
  throw new (reasons.length > 1 ? Postponed : Error)(reasons.join('; '));
}

/** Throws, with the reason, unless one of these keys signed the release, for this rig, and it has not expired. */
export function verifyRelease(
  { key, signed, signature, release }: Claim,
  keyPaths: readonly string[],
  rig: string,
): void {
  if (!verify(null, Buffer.from(SIGNING_PREFIX + signed), findKey(key, keyPaths), Buffer.from(signature, 'base64'))) {
    throw new Error('its signature does not match: it was changed after it was signed');
  }
  if (!release.rigs.includes(rig)) throw new Error(`it is for another rig (${release.rigs.slice(0, 3).join(', ')})`);
  if (hasExpired(release)) throw expiryOf(release);
}
