import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { InputError } from '../../../src/errors.js';
import { defaultDataDir, loadConfig } from '../../../src/gateway/config/load.js';
import { rigcast, rigcastJson } from '../../support/cli.js';
import { scratchFolder } from '../../support/machine.js';

const LEAST = `rig: rig-7
sources:
  - type: mqtt
    url: mqtt://127.0.0.1:1883
    topic: sensors/rig-7
`;
const MODBUS = `${LEAST}  - type: modbus
    url: tcp://127.0.0.1:5020
    channels:
`;

function write(text: string, folder = scratchFolder()) {
  const path = join(folder, 'rig.yaml');
  writeFileSync(path, text);
  return path;
}

test('a rig and a source are enough, and paths start from the file', () => {
  const path = write(`\ufeff${LEAST}model: models/a.rigcast\n`.replaceAll('\n', '\r\n'));
  const { config } = loadConfig(path);
  expect(config).toMatchObject({ data_dir: join(path, '../data'), model: join(path, '../models/a.rigcast') });
  expect([config.publish, config.http]).toEqual([undefined, undefined]);
});

test("the store defaults to systemd's state directory, which a shell finds too", () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(defaultDataDir('/etc/rigcast')).toBe('/var/lib/rigcast');
  vi.stubEnv('STATE_DIRECTORY', '/var/lib/rig-a:/var/lib/other');
  expect(loadConfig(write(LEAST)).config.data_dir).toBe('/var/lib/rig-a');
  expect(loadConfig(write(`${LEAST}data_dir: /mnt/store\n`)).config.data_dir).toBe('/mnt/store');
});

test.for([
  ['{}', '127.0.0.1', 8080],
  ['{ listen: 9000 }', '127.0.0.1', 9000],
  ['{ listen: 0.0.0.0:80, token_env: PAGE_TOKEN }', '0.0.0.0', 80],
  ['{ listen: "[::1]:81" }', '::1', 81],
])('http: %s listens on %s', ([http, host, port]) => {
  expect(loadConfig(write(`${LEAST}http: ${http}`)).config.http.listen).toEqual({ host, port });
});

test.for([
  [`${LEAST}pubish:\n  url: mqtt://x`, ':6: pubish: unknown key; did you mean publish?'],
  [`${LEAST}Model: a`, ':6: Model: unknown key; did you mean model?'],
  [
    `${LEAST}    password: hunter2`,
    ':6: sources[0].password: unknown key; did you mean password_file or password_env?',
  ],
  [`${LEAST}store:\n  colour: red`, ':7: store.colour: unknown key; the keys here are max_mb, retention_days'],
  [`${LEAST}store:\n  max_mb: lots`, ':7: store.max_mb: expected number'],
  [`${LEAST}publish:\n  username: a`, ':6: publish.url: is required'],
  [`${LEAST}publish:\n  url: http://a:hunter2@x`, ':7: publish.url: must be like mqtt://'],
  [`${LEAST}publish:`, ':6: publish: has no value'],
  [`${LEAST}http:\n  listen: 99999`, ':7: http.listen: must be a port'],
  [`${LEAST}thresholds:\n  gap_s: 0`, ':7: thresholds.gap_s: Too small'],
  [`${LEAST}  - type: modbas`, ":6: sources[1].type: Expected 'mqtt'"],
  [`${LEAST}updates:\n  trusted_keys: office.pub`, ':7: updates.trusted_keys: must be a list'],
  [`${LEAST}    channels:\n      wbo: { unit: klbf }`, ':7: sources[0].channels.wbo: unknown key; did you mean wob?'],
  [
    `${MODBUS}      wob: { adress: 8, unit: klbf }`,
    ':9: sources[1].channels.wob.adress: unknown key; did you mean address?',
  ],
  [LEAST.replace('rig-7', 'rig/7'), ':1: rig: must be 1 to 64 letters'],
  [LEAST.replace('rig-7', '"+"'), ':1: rig: must be 1 to 64 letters'],
  [LEAST.replace('rig-7', '007'), ':1: rig: must be text'],
  [`${LEAST}rig: again`, ':6: not valid YAML'],
  [`${LEAST}\tmodel: a`, ':6: not valid YAML'],
  [`${LEAST}model: *hunter2`, 'not valid YAML'],
  ['', ':1: sources: is required'],
])('a mistake is named with its line: %#', ([text, message]) => {
  const load = () => loadConfig(write(text));
  expect(load).toThrow(message);
  expect(load).not.toThrow('hunter2');
});

test('any edit of a config is accepted or refused as input', () => {
  const folder = scratchFolder();
  const text = `${MODBUS}      wob: { address: 8, type: float32, unit: klbf }\nhttp: { listen: 80 }\n`;
  const insertion = fc.oneof(fc.string({ maxLength: 4 }), fc.constantFrom('\n', '- ', ': ', '[', '&a ', '*a', 'null'));
  fc.assert(
    fc.property(fc.nat(text.length), fc.nat(12), insertion, (at, length, inserted) => {
      try {
        loadConfig(write(text.slice(0, at) + inserted + text.slice(at + length), folder));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
  );
});

test('`check` passes a good config, and fails one whose model or secret is missing', async () => {
  const check = (text: string) => rigcast(['check', '-c', write(text)]);
  const [good, model, secret] = await Promise.all([
    rigcastJson(['check', '-c', write(LEAST)]),
    check(`${LEAST}model: gone.rigcast`),
    check(`${LEAST}publish: { url: mqtt://x, username: a, password_file: gone }`),
  ]);
  expect(good).toMatchObject({ ok: true, rig: 'rig-7', model: 'built-in', publish: null });
  expect(model).toMatchObject({ code: 2, stderr: expect.stringMatching(/:6: model: .*gone.rigcast: no such file/) });
  expect(secret).toMatchObject({ code: 2, stderr: expect.stringMatching(/:6: publish: .*cannot read password_file/) });
});
