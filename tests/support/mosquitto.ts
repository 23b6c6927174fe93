import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, type TestContext } from 'vitest';
import { needProgram, scratchFolder } from './machine.js';

const SHIPPED_CONFIG = new URL('../../systemd/mosquitto-rigcast.conf', import.meta.url);

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export function isListening(port: number) {
  return new Promise<boolean>((resolve) => {
    const socket = connect(port, '127.0.0.1', () => {
      socket.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
}

/** Starts Mosquitto with the shipped settings on a free loopback port. It is stopped when the test ends. */
export async function startMosquitto(context: TestContext, listenerLines = ['allow_anonymous true']) {
  const program = needProgram(context, 'mosquitto');
  const folder = scratchFolder();
  const port = await freePort();
  const config = join(folder, 'mosquitto.conf');
  const own = [`user ${userInfo().username}`, `persistence_location ${folder}/`, `listener ${port} 127.0.0.1`];
  writeFileSync(config, [readFileSync(SHIPPED_CONFIG, 'utf8'), ...own, ...listenerLines, ''].join('\n'));

  let child: ChildProcess | undefined;
  async function start() {
    child = spawn(program, ['-c', config], { stdio: 'ignore' });
    await expect.poll(() => isListening(port)).toBe(true);
  }
  async function stop() {
    if (child?.kill()) await once(child, 'exit');
    child = undefined;
  }
  onTestFinished(stop);
  await start();
  return { port, url: `mqtt://127.0.0.1:${port}`, start, stop };
}
