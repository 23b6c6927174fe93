import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { InputError, messageOf } from '../errors.js';
import { BUNDLE_FORMAT, type Manifest, manifestSchema } from './manifest.js';

export const MANIFEST_FILE = 'manifest.json';
export const MAX_BUNDLE_BYTES = 64 * 2 ** 20;
const MAX_UNZIPPED_BYTES = 256 * 2 ** 20;
const MAX_MANIFEST_BYTES = 16 * 2 ** 20;
const MAX_FILES = 64;

export interface Bundle {
  /** The model's name and a short hash of the file. */
  id: string;
  manifest: Manifest;
  /** One ONNX file for each member. */
  onnx: Uint8Array[];
}

function checkSize(bytes: number, limit: number, what: string): void {
  if (bytes > limit) throw new InputError(`${what} is over the limit of ${limit / 2 ** 20} MiB`);
}

/** Everything is unzipped to memory, so no name in a bundle ever becomes a path. */
function unzip(bytes: Uint8Array): Record<string, Uint8Array | undefined> {
  let files = 0;
  let unzipped = 0;
  try {
    return unzipSync(bytes, {
      filter({ name, size, originalSize }): boolean {
        if (++files > MAX_FILES) throw new InputError(`the bundle holds more than ${MAX_FILES} files`);
        unzipped += Math.max(size, originalSize);
        checkSize(unzipped, MAX_UNZIPPED_BYTES, "the bundle's unzipped size");
        if (name === MANIFEST_FILE) checkSize(originalSize, MAX_MANIFEST_BYTES, "the bundle's manifest");
        return name === MANIFEST_FILE || name.endsWith('.onnx');
      },
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`not a model bundle, or a damaged one (${messageOf(error)}); \`rigcast train\` writes them`);
  }
}

function parseManifest(bytes: Uint8Array | undefined): Manifest {
  if (!bytes) throw new InputError(`not a model bundle: it has no ${MANIFEST_FILE}`);
  let json: { format?: unknown } | null;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new InputError(`the bundle's manifest is not JSON: ${messageOf(error)}`);
  }
  if (typeof json?.format === 'number' && json.format > BUNDLE_FORMAT) {
    throw new InputError(
      `the bundle has format ${json.format}, and this rigcast reads ${BUNDLE_FORMAT}; upgrade rigcast`,
    );
  }
  const { data, error } = manifestSchema.safeParse(json);
  if (data) return data;
  const [{ path, message }] = error.issues;
  throw new InputError(`the bundle's manifest is refused at ${path.join('.')}: ${message}`);
}

export function readBundle(bytes: Uint8Array): Bundle {
  checkSize(bytes.length, MAX_BUNDLE_BYTES, 'the bundle');
  const files = unzip(bytes);
  const manifest = parseManifest(files[MANIFEST_FILE]);
  const onnx = manifest.members.map(({ file }) => {
    const member = files[file];
    if (!member) throw new InputError(`the bundle lacks ${file}, which its manifest lists`);
    return member;
  });
  return { id: `${manifest.name}-${createHash('sha256').update(bytes).digest('hex').slice(0, 8)}`, manifest, onnx };
}

export function readBundleFile(path: string): Bundle {
  try {
    checkSize(statSync(path).size, MAX_BUNDLE_BYTES, 'the bundle');
    return readBundle(readFileSync(path));
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new InputError(`model ${path}: ${missing ? 'no such file' : messageOf(error)}`);
  }
}
