import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

type Options = { cwd?: string; env?: Record<string, string>; input?: string | Uint8Array };

function launch(args: string[], { cwd, env, input }: Options) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const exited = once(child, 'close').then(([code]) => ({ code, ...output }));
  return { child, output, exited };
}

/** Runs `rigcast` to its end. */
export const rigcast = (args: string[], options: Options = {}) => launch(args, options).exited;

/** Runs `rigcast … --json`, which must succeed, and returns what it printed. */
export async function rigcastJson(args: string[], options: Options = {}) {
  const { code, stdout, stderr } = await rigcast([...args, '--json'], options);
  if (code !== 0) throw new Error(`rigcast ${args.join(' ')} exited with ${code}:\n${stderr}`);
  return JSON.parse(stdout);
}

/** Starts a long-running `rigcast`, which is killed when the test ends. */
export function startRigcast(args: string[], options: Options = {}) {
  const running = launch(args, options);
  onTestFinished(async () => {
    running.child.kill('SIGKILL');
    await running.exited;
  });
  return running;
}
