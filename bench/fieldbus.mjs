// The CPU time that the Modbus and WITS0 sources spend on a sample, reading `rigcast simulate` at full speed.
// Usage: node bench/fieldbus.mjs [METRES]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { createSource, sourceSchema } from '../dist/ingest/sources/types.js';

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const metres = process.argv[2] ?? '200';

for (const protocol of ['modbus', 'wits0']) {
  const args = [MAIN, 'simulate', `--${protocol}`, '0', '--speed', 'max', '--metres', metres, '--json'];
  const simulator = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  const [line] = await once(createInterface(simulator.stdout), 'line');
  const config = sourceSchema.parse(JSON.parse(line).config.sources[0]);
  const source = await createSource(config, { rig: 'bench', configDir: '.', probe: false });
  const [cpuBefore, began] = [process.cpuUsage(), performance.now()];
  source.start({ take() {}, whenStored: (done) => done(), fault() {} });
  await once(simulator, 'exit');
  const { user, system } = process.cpuUsage(cpuBefore);
  const seconds = (performance.now() - began) / 1000;
  await source.stop();
  const { updates } = source.health();
  const cpuUs = ((user + system) / updates).toFixed(0);
  console.log(`${protocol}: ${updates} samples, ${(updates / seconds).toFixed(0)} a second, ${cpuUs} µs of CPU each`);
}
