import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { InputError, messageOf } from '../errors.js';
import { sha256 } from './chunks.js';

const PASSPHRASE_VARIABLE = 'RIGCAST_KEY_PASSPHRASE';

/** A short name for either half of a key pair. */
export function keyId(key: KeyObject): string {
  const publicKey = key.type === 'public' ? key : createPublicKey(key);
  return sha256(publicKey.export({ type: 'spki', format: 'der' })).slice(0, 16);
}

async function create(path: string, pem: string | Buffer, mode: number): Promise<void> {
  const file = await open(path, 'wx', mode).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
    throw new InputError(`${path} exists, and a key is never overwritten. Choose another name.`);
  });
  try {
    await file.writeFile(pem);
    await file.sync();
  } catch (error) {
    await rm(path);
    throw error;
  } finally {
    await file.close();
  }
}

/** Writes both halves of a new Ed25519 key or neither, and returns its id. */
export async function writeKeyPair(privatePath: string, publicPath: string): Promise<string> {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const passphrase = process.env[PASSPHRASE_VARIABLE];
  const encryption = passphrase ? { cipher: 'aes-256-cbc', passphrase } : {};
  await create(privatePath, privateKey.export({ type: 'pkcs8', format: 'pem', ...encryption }), 0o600);
  try {
    await create(publicPath, publicKey.export({ type: 'spki', format: 'pem' }), 0o644);
  } catch (error) {
    await rm(privatePath);
    throw error;
  }
  return keyId(publicKey);
}

function readKey(path: string, parse: (pem: string) => KeyObject): KeyObject {
  try {
    const pem = readFileSync(path, 'utf8');
    if (!pem.includes('KEY-----')) throw new Error('it is not a PEM key; `rigcast keygen` writes them');
    const key = parse(pem);
    if (key.asymmetricKeyType !== 'ed25519') throw new Error(`it is ${key.asymmetricKeyType}, and must be Ed25519`);
    return key;
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new InputError(`key ${path}: ${missing ? 'no such file' : messageOf(error)}`);
  }
}

export function readPrivateKey(path: string): KeyObject {
  return readKey(path, (pem) => {
    if (!pem.includes('PRIVATE KEY')) throw new Error('it is the public half; signing needs the .key file');
    try {
      return createPrivateKey({ key: pem, passphrase: process.env[PASSPHRASE_VARIABLE] ?? '' });
    } catch (error) {
      throw pem.includes('ENCRYPTED')
        ? new Error(`it is encrypted; put its passphrase in ${PASSPHRASE_VARIABLE}`)
        : error;
    }
  });
}

export function readPublicKey(path: string): KeyObject {
  return readKey(path, (pem) => {
    if (pem.includes('PRIVATE KEY'))
      throw new Error('it is the private half, which must not be on a rig; use the .pub file');
    return createPublicKey(pem);
  });
}
