// The other side of `openProgramInWorker`: answers each message of inputs with outputs, and ends at null.
import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { openProgram } from './program.js';

const port = parentPort as MessagePort;
const program = await openProgram(workerData);
port.postMessage('ready');
for await (const [inputs] of on(port, 'message')) {
  if (!inputs) break;
  port.postMessage(await program.run(inputs));
}
await program.close();
