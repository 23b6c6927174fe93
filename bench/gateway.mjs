// The gateway beside the Python peer, under the outside load driver, taking turns on one broker setup. Linux only.
//   node bench/gateway.mjs --model M.rigcast [--rounds 3] [--modes burst,paced]
import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { answers, freePort, MAIN, Program, pssMb, until } from './test-rig.mjs';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({ options: { model: text(), rounds: text('3'), modes: text('burst,paced') } });
const shared = (path) => join(process.env.RIGCAST_SHARED ?? '../shared', path);
const python = process.env.PYTHON ?? 'python3';
/** The peer says nothing when it is ready, so both get this long. */
const START_MS = 3000;

const folder = mkdtempSync(join(tmpdir(), 'rigcast-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
const peerModel = join(folder, 'peer.onnx');
execFileSync(python, [shared('peers/train_torch.py'), '--export', peerModel], { stdio: 'pipe' });

const GATEWAYS = {
  python: (port, data) => new Program(python, [shared('peers/gateway.py'), port, peerModel, join(data, 'peer.db')]),
  rigcast(port, data) {
    const url = `mqtt://127.0.0.1:${port}`;
    const sources = [{ type: 'mqtt', url, topic: 'sensors/bench' }];
    const config = { rig: 'bench', model: values.model && resolve(values.model), sources, publish: { url } };
    writeFileSync(join(data, 'rigcast.yaml'), JSON.stringify(config));
    return new Program(process.execPath, [MAIN, 'run', '-c', join(data, 'rigcast.yaml')]);
  },
};

async function measure(name, mode) {
  const [port, data] = [await freePort(), mkdtempSync(join(folder, 'run-'))];
  const settings = readFileSync(shared('tools/mosquitto-bench.conf'), 'utf8');
  writeFileSync(join(data, 'mosquitto.conf'), settings.replace(/^listener \d+/m, `listener ${port}`));
  const broker = new Program('mosquitto', ['-c', join(data, 'mosquitto.conf')]);
  broker.start();
  await until('the broker', () => answers(port));
  const gateway = GATEWAYS[name](String(port), data);
  gateway.start();
  await sleep(START_MS);
  const { stdout } = await promisify(execFile)(process.execPath, [shared('tools/gateway-load.mjs'), port, mode]);
  const result = { ...JSON.parse(stdout), pss_mb: Math.round(pssMb(gateway.child.pid)) };
  await gateway.stop();
  await broker.stop();
  console.error(name, mode, JSON.stringify(result));
  return result;
}

const median = (figures) => figures.toSorted((a, b) => a - b)[figures.length >> 1];
const FIGURES = { burst: ['samples_per_s'], paced: ['latency_p50_ms', 'latency_p95_ms', 'pss_mb'] };
const table = {};
for (const mode of values.modes.split(',')) {
  const runs = { python: [], rigcast: [] };
  for (let round = 0; round < Number(values.rounds); round++) {
    for (const name of Object.keys(runs)) runs[name].push(await measure(name, mode));
  }
  for (const figure of FIGURES[mode]) {
    const [peer, ours] = Object.values(runs).map((results) => median(results.map((result) => result[figure])));
    table[`${mode} ${figure}`] = { python: peer, rigcast: ours, ratio: Number((ours / peer).toFixed(2)) };
  }
}
console.table(table);
