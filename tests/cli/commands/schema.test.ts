import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { jsonSchemaText } from '../../../src/gateway/json-schemas.js';
import { simulateWell } from '../../../src/simulate/rig/simulated-rig.js';
import { rigcast } from '../../support/cli.js';
import { startGateway, watchRig, writeConfig } from '../../support/gateway.js';
import { startMosquitto } from '../../support/mosquitto.js';

const DOCS = new URL('../../../docs/', import.meta.url);

function faultsBy(name) {
  const validate = new Ajv({ strictTypes: false }).compile(JSON.parse(jsonSchemaText(name)));
  return (value) => (validate(value) ? [] : validate.errors);
}

test('`schema` prints a schema, or lists the names', async () => {
  expect(await rigcast(['schema', 'event'])).toEqual({ code: 0, stdout: jsonSchemaText('event'), stderr: '' });
  expect(await rigcast(['schema', 'events'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('config, forecast'),
  });
});

test("every message of a running gateway, and its last will, fits its topic's schema", async (context) => {
  const broker = await startMosquitto(context);
  const rig = await watchRig(broker.url);
  const gateway = await startGateway(writeConfig(broker.url));
  await rig.sourcesConnected();
  await rig.feed([...simulateWell({ seed: 5, metres: 40, stepS: 10 })]);
  await expect.poll(() => rig.event.some(({ type }) => type === 'connection')).toBe(true);
  await expect.poll(() => rig.live.at(-1)?.forecast && rig.forecast.length).toBeGreaterThan(30);
  await gateway.stop('SIGKILL');
  await expect.poll(() => rig.status.at(-1).online).toBe(false);

  for (const topic of ['forecast', 'event', 'live', 'status']) {
    const faults = faultsBy(topic);
    expect(rig[topic].flatMap(faults)).toEqual([]);
    expect(faults({ ...rig[topic][0], added_later: 1 })).toEqual([]);
    expect(faults({ ...rig[topic][0], rig: undefined })).not.toEqual([]);
  }
});

test('the config schema takes every whole config in the docs, and refuses slips', () => {
  const faults = faultsBy('config');
  const configs = readdirSync(DOCS)
    .filter((name) => name.endsWith('.md'))
    .flatMap((name) => [
      ...readFileSync(new URL(name, DOCS), 'utf8').matchAll(/```yaml\n((?:rig|sources):[\s\S]*?)```/g),
    ])
    .map(([, yaml]) => ({ rig: 'rig-7', ...parse(yaml) }))
    .filter(({ sources }) => sources);
  expect(configs.length).toBeGreaterThan(3);
  expect(configs.flatMap(faults)).toEqual([]);
  for (const slip of [{ modle: 'a' }, { sources: [] }, { sources: [{ type: 'opc' }] }, { inference: { threads: 0 } }]) {
    expect(faults({ ...configs[0], ...slip })).not.toEqual([]);
  }
});
