// SQLite's addon is the one part that must be built for the rig's processor and its major version of Node.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { readJson } from './dependencies.mjs';

const SQLITE = 'node_modules/better-sqlite3';
const SQLITE_ADDON = 'build/Release/better_sqlite3.node';
/** By the machine field of an ELF header: Node's name for the processor, and the kernel's. */
const PROCESSORS = { 62: { arch: 'x64', machine: 'x86_64' }, 183: { arch: 'arm64', machine: 'aarch64' } };
const ELF_MACHINE_AT = 18;

const processorOf = (binary) => PROCESSORS[readFileSync(binary).readUInt16LE(ELF_MACHINE_AT)];

/** Packs a checkout's addon into a folder. SQLite's install script can take it from there, and then compiles nothing. */
export function packSqlite(checkout, folder) {
  const sqlite = join(checkout, SQLITE);
  const { version } = readJson(join(sqlite, 'package.json'));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  mkdirSync(folder, { recursive: true });
  execFileSync('tar', ['-czf', join(folder, name), '-C', sqlite, SQLITE_ADDON]);
  return folder;
}

/** Reads a Node release without running it, since it may be for another processor. */
export function readNodeRelease(folder) {
  const [binary, headers, licence] = ['bin/node', 'include/node', 'LICENSE'].map((path) => join(folder, path));
  if (!existsSync(binary) || !existsSync(headers)) {
    throw new Error(`${folder} has no bin/node and include/node; give --node an unpacked release from nodejs.org`);
  }
  const processor = processorOf(binary);
  if (!processor) throw new Error(`${binary} is not for x64 or arm64 Linux`);
  const header = (name) => readFileSync(join(headers, name), 'utf8');
  const [major, minor, patch] = ['MAJOR', 'MINOR', 'PATCH'].map(
    (part) => new RegExp(`#define NODE_${part}_VERSION (\\d+)`).exec(header('node_version.h'))[1],
  );
  return {
    ...processor,
    folder,
    binary,
    major,
    version: `${major}.${minor}.${patch}`,
    licence: existsSync(licence) ? licence : null,
    isShared: /node_shared\w*['"]: ['"]true/.test(header('config.gypi')),
  };
}

/** Runs the package's own install script for the rig: it downloads a prebuilt addon, or else compiles one. */
function buildAddon(checkout, folder, node) {
  cpSync(join(checkout, SQLITE), folder, { recursive: true, dereference: true });
  rmSync(join(folder, 'build'), { recursive: true, force: true });
  const compilers = { CC: `${node.machine}-linux-gnu-gcc`, CXX: `${node.machine}-linux-gnu-g++` };
  const env = {
    ...(node.arch === process.arch ? {} : compilers),
    JOBS: 'max',
    ...process.env,
    PATH: [join(checkout, 'node_modules/.bin'), process.env.PATH].join(delimiter),
    npm_config_arch: node.arch,
    npm_config_target: node.version,
    npm_config_nodedir: node.folder,
  };
  console.error(`Getting SQLite for Node ${node.major} on ${node.arch}. If it must be compiled, that takes minutes.`);
  execFileSync('npm', ['run', '--silent', 'install'], { cwd: folder, env, stdio: ['ignore', 2, 2] });
}

export function addSqliteBinary(checkout, app, node) {
  const scratch = mkdtempSync(join(tmpdir(), 'rigcast-sqlite-'));
  try {
    const isLikeThis = node.arch === process.arch && process.versions.node.startsWith(`${node.major}.`);
    if (!isLikeThis) buildAddon(checkout, scratch, node);
    const addon = join(isLikeThis ? join(checkout, SQLITE) : scratch, SQLITE_ADDON);
    if (processorOf(addon)?.arch !== node.arch)
      throw new Error(`SQLite was not built for ${node.arch}; check CC and CXX`);
    cpSync(addon, join(app, SQLITE, SQLITE_ADDON));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
