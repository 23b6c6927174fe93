// Shared by the benchmarks that run a Python library on the same numbers.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Runs a script of this folder on one thread, in a folder that holds `files`, and parses the JSON that it prints. */
export function runPython(script, files, ...args) {
  const cwd = mkdtempSync(join(tmpdir(), 'rigcast-bench-'));
  try {
    for (const [name, bytes] of Object.entries(files)) writeFileSync(join(cwd, name), bytes);
    const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1', ORT_DISABLE_TELEMETRY: '1' };
    const path = fileURLToPath(new URL(script, import.meta.url));
    const stdio = ['ignore', 'pipe', 'inherit'];
    return JSON.parse(
      execFileSync(process.env.PYTHON ?? 'python3', [path, ...args], { cwd, env, stdio, maxBuffer: 2 ** 28 }),
    );
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** CPU time, which other load on the machine disturbs less than it does the clock. It includes compiling. */
export async function timed(work) {
  const before = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(before);
  return { result, seconds: (user + system) / 1e6 };
}
