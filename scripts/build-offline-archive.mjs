// Makes an archive that installs the gateway on a rig with no internet. Run it in a checkout, after `npm ci`.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { program } from 'commander';
import { copyDependencies, isRunTime, readJson } from './offline/dependencies.mjs';
import { addSqliteBinary, readNodeRelease } from './offline/native.mjs';

const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));

function stage(folder, node, withNode) {
  const app = join(folder, 'app');
  const copy = (from, to, filter) => cpSync(join(CHECKOUT, from), to, { recursive: true, filter });
  copy('dist', join(app, 'dist'), isRunTime);
  for (const name of ['package.json', 'LICENSE', 'docs', 'systemd']) copy(name, join(app, name));
  copy('scripts/offline/rigcast', join(app, 'bin/rigcast'));
  copy('scripts/offline/install.sh', join(folder, 'install.sh'));
  copyDependencies(CHECKOUT, app, node.arch);
  addSqliteBinary(CHECKOUT, app, node);
  if (withNode) {
    cpSync(node.binary, join(app, 'bin/node'), { dereference: true });
    if (node.licence) cpSync(node.licence, join(app, 'LICENSE.node'));
  }
  writeFileSync(join(app, 'target'), `${node.machine} ${node.major}\n`);
}

function build({ node: nodeFolder, withoutNode, output }) {
  if (process.platform !== 'linux') throw new Error('the archive is made on Linux');
  if (!existsSync(join(CHECKOUT, 'dist/schemas'))) throw new Error('there is no build; run `npm ci` first');
  const node = readNodeRelease(resolve(nodeFolder));
  if (node.isShared && !withoutNode) {
    throw new Error(`the Node in ${nodeFolder} needs system libraries; give --node a release from nodejs.org`);
  }
  const { version } = readJson(join(CHECKOUT, 'package.json'));
  const name = `rigcast-${version}-linux-${node.arch}${withoutNode ? `-for-node${node.major}` : ''}`;
  const archive = resolve(output, `${name}.tar.xz`);
  const scratch = mkdtempSync(join(tmpdir(), 'rigcast-archive-'));
  try {
    stage(join(scratch, name), node, !withoutNode);
    mkdirSync(output, { recursive: true });
    // The branch filter gains a tenth on machine code. The rig's xz may be too old for the arm64 one.
    const XZ_OPT = process.env.XZ_OPT ?? `${node.arch === 'x64' ? '--x86 ' : ''}--lzma2=preset=9`;
    const sameForAll = ['--sort=name', '--owner=0', '--group=0', '--mode=u+w,go-w,a+rX'];
    execFileSync('tar', ['-cJf', `${archive}.part`, ...sameForAll, '-C', scratch, name], {
      env: { ...process.env, XZ_OPT },
      stdio: 'inherit',
    });
    renameSync(`${archive}.part`, archive);
    console.log(archive);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
    rmSync(`${archive}.part`, { force: true });
  }
}

program
  .option('--node <folder>', "an unpacked Node release for the rig's processor", dirname(dirname(process.execPath)))
  .option('--without-node', 'leave Node out, for a rig that has the same major version')
  .option('-o, --output <folder>', 'where to write the archive', '.')
  .parse();
try {
  build(program.opts());
} catch (error) {
  console.error(`build-offline-archive: ${error.message}`);
  process.exitCode = 1;
}
