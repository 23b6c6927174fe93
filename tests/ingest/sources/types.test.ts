import { expect, test } from 'vitest';
import { createSources, sourceSchema } from '../../../src/ingest/sources/types.js';

const context = { rig: 'rig-7', configDir: '.', probe: false };
const mqtt = { type: 'mqtt', url: 'mqtt://127.0.0.1', topic: 'sensors' };
const create = (configs: object[]) => createSources(sourceSchema.array().parse(configs), context);

test('every type takes `stale_s`, and is made from its config', async () => {
  const configs = [
    mqtt,
    { type: 'modbus', url: 'tcp://127.0.0.1:5020', channels: { wob: { address: 8, type: 'float32', unit: 'klbf' } } },
    { type: 'wits0', url: 'tcp://127.0.0.1:5030', units: 'metric' },
  ];
  const sources = await create(configs.map((config) => ({ ...config, name: config.type, stale_s: 5 })));
  expect(sources.map(({ name }) => name)).toEqual(['mqtt', 'modbus', 'wits0']);
});

test('two sources that would share a session are refused', async () => {
  await expect(create([mqtt, mqtt])).rejects.toThrow('give each its own `name`');
  await expect(create([mqtt, { ...mqtt, url: 'mqtt://localhost' }])).rejects.toThrow('give each its own `name`');
});
