// Installs rigcast outside the checkout as docs/install.md says, with the Node and npm on PATH, and uses it there.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Argument, program } from 'commander';
import { packSqlite } from './offline/native.mjs';

const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));
const MODEL = 'model.rigcast';
const DEADLINE_MS = 300_000;

const [kind, given] = program
  .addArgument(new Argument('<kind>').choices(['tarball', 'git', 'offline']))
  .argument('[file]', 'a tarball or an offline archive to install, in place of one made now')
  .option('--prebuilt <folder>', "SQLite addons under their download names (default: the checkout's addon)")
  .parse().args;
const scratch = mkdtempSync(join(tmpdir(), 'rigcast-install-'));

function run(command, args, { cwd = scratch, env } = {}) {
  console.error(`$ ${basename(command)} ${args.join(' ')}`);
  const options = { cwd, env: { ...process.env, ...env }, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  return execFileSync(command, args, options).trim();
}

function installWithNpm(source) {
  const line = readFileSync(join(CHECKOUT, 'docs/install.md'), 'utf8').match(/^npm pack .* SOURCE && .*$/m)[0];
  const env = {
    npm_config_prefix: join(scratch, 'global'),
    npm_config_better_sqlite3_local_prebuilds: resolve(program.opts().prebuilt ?? packSqlite(CHECKOUT, scratch)),
    SOURCE: source,
  };
  run('sh', ['-c', line.replace('SOURCE', '"$SOURCE"')], { env });
  return join(scratch, 'global/bin/rigcast');
}

function train(rigcast) {
  const wells = [1, 2, 3].map((seed) => {
    run(rigcast, ['simulate', '-o', `${seed}.csv`, '--seed', seed, '--field', 1, '--metres', 200, '--step', 10]);
    return `${seed}.csv`;
  });
  run(rigcast, ['train', ...wells, '-o', MODEL, '--epochs', 2]);
}

const trainedForecasts = (rigcast, config, env) =>
  spawnSync(rigcast, ['export', '-c', config, '--forecasts', '-o', '-'], { env, encoding: 'utf8' })
    .stdout.split('\n')
    .filter((line) => line.includes('blend-')).length;

/** Runs the gateway on a simulated rig until it has stored forecasts by the trained model. */
async function runGateway(rigcast, config, env = process.env) {
  const stdio = ['ignore', 'pipe', 'inherit'];
  const serving = ['simulate', '--modbus', '127.0.0.1:0', '--speed', 'max', '--metres', 60, '--step', 10, '--json'];
  const children = [spawn(rigcast, serving, { stdio })];
  try {
    const [line] = await once(createInterface(children[0].stdout), 'line');
    writeFileSync(config, JSON.stringify({ ...JSON.parse(line).config, model: join(scratch, MODEL) }));
    const gateway = spawn(rigcast, ['run', '-c', config], { env, stdio });
    children.push(gateway);
    const deadline = Date.now() + DEADLINE_MS;
    do {
      await sleep(1000);
      assert(gateway.exitCode === null && Date.now() < deadline, 'the gateway gave no forecast by the model');
    } while (trainedForecasts(rigcast, config, env) === 0);
    gateway.kill();
    assert.deepEqual(await once(gateway, 'exit'), [0, null]);
  } finally {
    for (const child of children) child.kill();
  }
}

/** The OPC UA library is loaded only on demand, and by the paths of its files. */
async function browseSimulator(rigcast) {
  const simulator = spawn(rigcast, ['simulate', '--opcua', '127.0.0.1:0', '--json'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const [line] = await once(createInterface(simulator.stdout), 'line', { signal: AbortSignal.timeout(DEADLINE_MS) });
    assert.match(
      run(rigcast, ['browse', JSON.parse(line).config.sources[0].url, '--security', 'none']),
      /hole_depth: /,
    );
  } finally {
    simulator.kill();
  }
}

async function checkPackage(source) {
  const rigcast = installWithNpm(source);
  console.error(run(rigcast, ['doctor']));
  assert.equal(JSON.parse(run(rigcast, ['demo', '--metres', 5, '--speed', 100_000, '--json'])).forecasts, 5);
  await browseSimulator(rigcast);
  train(rigcast);
  await runGateway(rigcast, join(scratch, 'rig.yaml'));
  const library = `import { openModel } from 'rigcast';
    import { createRequire } from 'node:module';
    console.log((await openModel(process.argv[1])).id, createRequire(import.meta.url)('rigcast/schemas/config.json').title)`;
  const args = ['--input-type=module', '-e', library, join(scratch, MODEL)];
  assert.match(run('node', args, { cwd: join(scratch, 'global/lib') }), /^blend-\w+ rigcast gateway config$/);
}

/** Installs into a scratch root, which needs root's rights. The archive cannot train, so the checkout does. */
async function checkArchive(archive) {
  run('tar', ['-xf', archive]);
  const root = join(scratch, 'root');
  const install = () => run(join(scratch, basename(archive, '.tar.xz'), 'install.sh'), ['--root', root]);
  const [rigcast, config] = [join(root, 'usr/local/bin/rigcast'), join(root, 'etc/rigcast/rigcast.yaml')];
  console.error(install());
  assert.match(readFileSync(join(root, 'etc/passwd'), 'utf8'), /^rigcast:/m);
  assert(existsSync(join(root, 'etc/systemd/system/rigcast.service')));
  for (const file of readdirSync(join(root, 'opt/rigcast/current/dist/cli/commands'))) {
    const { status, stderr } = spawnSync(rigcast, [basename(file, '.js'), '--help'], { encoding: 'utf8' });
    assert(status === 0 || stderr.includes('cannot train'), stderr);
  }

  await browseSimulator(rigcast);
  train(join(CHECKOUT, 'dist/cli/main.js'));
  run(rigcast, ['predict', '1.csv', '-m', MODEL, '-o', 'forecasts.csv']);
  const env = { ...process.env, STATE_DIRECTORY: join(root, 'var/lib/rigcast') };
  mkdirSync(env.STATE_DIRECTORY, { recursive: true });
  await runGateway(rigcast, config, env);
  assert(statSync(join(env.STATE_DIRECTORY, 'rigcast.db')).size > 0);

  const kept = () => [readFileSync(config, 'utf8'), trainedForecasts(rigcast, config, env)];
  const before = kept();
  install();
  install();
  assert.deepEqual(kept(), before);
  assert.equal(readdirSync(join(root, 'opt/rigcast/releases')).length, 2);
}

const pack = () => join(scratch, run('npm', ['pack', '--silent', '--pack-destination', scratch], { cwd: CHECKOUT }));
const buildArchive = () => run('node', [join(CHECKOUT, 'scripts/build-offline-archive.mjs')]);

try {
  if (kind === 'offline') await checkArchive(given ? resolve(given) : buildArchive());
  else if (kind === 'git') await checkPackage(`git+${pathToFileURL(resolve(CHECKOUT))}`);
  else await checkPackage(given ? resolve(given) : pack());
  console.log(`The ${kind} install works.`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
