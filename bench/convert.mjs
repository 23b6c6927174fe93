#!/usr/bin/env node
// Times `rigcast convert` on a large time log, beside pandas reading and rewriting the same file.
//
//   node bench/convert.mjs [MEGABYTES]
//
// The log is a real one, volve/drilling_4s_b.csv under RIGCAST_SHARED/data, repeated with its clock running on.
// PYTHON must have pandas. GNU time measures both programs.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const SOURCE = join(process.env.RIGCAST_SHARED ?? '../shared', 'data/volve/drilling_4s_b.csv');
const PANDAS = 'import sys, pandas; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)';
const STEP_MS = 4000;

function writeLog(path, bytes) {
  const [header, ...lines] = readFileSync(SOURCE, 'utf8').trim().split(/\r?\n/);
  const readings = lines.map((line) => line.slice(line.indexOf(',')));
  let rows = 0;
  const stamp = () => new Date(Date.UTC(2020, 0) + STEP_MS * rows++).toISOString().slice(0, 19).replace('T', ' ');
  writeFileSync(path, `${header}\n`);
  while (statSync(path).size < bytes) appendFileSync(path, readings.map((cells) => `${stamp()}${cells}\n`).join(''));
  return rows;
}

function measure(name, command) {
  const { status, stderr, error } = spawnSync('time', ['-f', '%e %U %S %M', ...command], { encoding: 'utf8' });
  if (status !== 0) throw error ?? new Error(`${name} failed:\n${stderr}`);
  const [wall, user, system, peakKib] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
  return { name, wall_s: wall, cpu_s: Number((user + system).toFixed(2)), peak_mb: Math.round(peakKib * 1.024e-3) };
}

const folder = mkdtempSync(join(tmpdir(), 'rigcast-bench-'));
try {
  const [input, output] = [join(folder, 'log.csv'), join(folder, 'out.csv')];
  const rows = writeLog(input, Number(process.argv[2] ?? 1000) * 1e6);
  console.log(`${rows} rows, ${Math.round(statSync(input).size / 1e6)} MB`);
  console.table([
    measure('rigcast convert', [process.execPath, MAIN, 'convert', input, '-o', output]),
    measure('rigcast convert --by depth', [process.execPath, MAIN, 'convert', input, '-o', output, '--by', 'depth']),
    measure('pandas', [process.env.PYTHON ?? 'python3', '-c', PANDAS, input, output]),
  ]);
} finally {
  rmSync(folder, { recursive: true });
}
