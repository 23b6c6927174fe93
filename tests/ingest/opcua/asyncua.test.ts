import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, onTestFinished, type TestContext, test } from 'vitest';
import { makeCertificate } from '../../support/certificate.js';
import { rigcast } from '../../support/cli.js';
import { startServer, watchSource } from '../../support/fieldbus.js';
import { scratchFolder } from '../../support/machine.js';
import { freePort } from '../../support/mosquitto.js';
import { needPython } from '../../support/python.js';
import { checkLive, expectRowsOfPredict, runGatewayOn, WELL, wellToServe } from '../../support/replay.js';

const SERVER = fileURLToPath(new URL('asyncua-server.py', import.meta.url));
const URI = 'urn:maker:rig';
const HOUR_AGO = Date.now() - 3_600_000;
const AT_REST = { Depth: { value: 1000, time: HOUR_AGO }, WOB: { value: 20, time: HOUR_AGO } };
const CHANNELS = {
  hole_depth: { node: `nsu=${URI};s=Depth`, unit: 'm' },
  wob: { node: `nsu=${URI};s=WOB`, unit: 'kdaN' },
};

const dataDir = mkdtempSync(join(tmpdir(), 'rigcast-test-'));
let forker: ChildProcess | undefined;
let identity: ReturnType<typeof makeCertificate>;
afterAll(() => {
  forker?.kill();
  rmSync(dataDir, { recursive: true });
});

async function startAsyncua(context: TestContext, settings: object = {}) {
  forker ??= spawn(needPython(context, 'asyncua'), [SERVER], { stdio: ['pipe', 'ignore', 'inherit'] });
  identity ??= makeCertificate(context, dataDir);
  const control = await startServer(() => {});
  const { cert, key, fingerprint } = identity;
  const usual = { cert, key, namespaces: [URI], policies: ['Basic256Sha256_SignAndEncrypt'], tags: AT_REST };
  const all = { port: await freePort(), control: control.port, ...usual, ...settings };
  forker.stdin.write(`${JSON.stringify(all)}\n`);
  await expect.poll(() => control.sockets.length).toBe(1);
  const [socket] = control.sockets;
  const pid = Number(await once(socket, 'data'));
  const signal = (name: string) => socket.destroyed || process.kill(pid, name);
  onTestFinished(() => void signal('SIGCONT'));
  return {
    port: all.port,
    source: { type: 'opcua', url: `opc.tcp://127.0.0.1:${all.port}`, trust: fingerprint, channels: CHANNELS },
    send: (...command: unknown[]) => socket.write(`${JSON.stringify(command)}\n`),
    signal,
  };
}

const watch = (source: object) => watchSource({ interval_ms: 50, stale_s: 0.6, ...source }, { dataDir });
const timed = (values: object) => ({ time: expect.any(Number), ...values });

test(`${WELL} from asyncua, encrypted and with a password, gives the rows of predict`, async (context) => {
  const well = await wellToServe(context);
  const [first, ...rest] = well.samples;
  const tags = well.tags.map(({ channel, unit }) => [
    channel,
    { type: unit ? 'Double' : 'String', value: first[channel], time: first.time },
  ]);
  const server = await startAsyncua(context, { user: ['driller', 'pass word'], tags: Object.fromEntries(tags) });
  const folder = scratchFolder();
  writeFileSync(join(folder, 'password'), 'pass word\n');
  const channels = Object.fromEntries(
    well.tags.map(({ channel, unit }) => [channel, { node: `ns=2;s=${channel}`, unit }]),
  );
  const source = { ...server.source, username: 'driller', password_file: 'password', interval_ms: 20, channels };
  server.send('replay', rest);
  await expectRowsOfPredict(await runGatewayOn([source], {}, folder), well);
  expect(statSync(join(folder, 'data/opcua/client.pem')).mode & 0o077).toBe(0);
});

test('steady values are given again on the present time, and come back after a kill and a silence', async (context) => {
  const server = await startAsyncua(context);
  const seen = await watch({ ...server.source, silence_s: 1.5 });
  await seen.untilCount(3);
  expect(seen.updates.slice(0, 3)).toEqual(Array(3).fill(timed({ hole_depth: 1000, wob: 200 })));
  expect(seen.updates[0].time).toBeGreaterThan(HOUR_AGO + 3_590_000);
  expect(seen.updates[2].time).toBeGreaterThan(seen.updates[1].time);

  server.signal('SIGKILL');
  await seen.untilLatest({ hole_depth: null, wob: null });
  await seen.untilFault(/connection was refused/);
  // Its namespace has another number now, and one node comes late.
  const again = await startAsyncua(context, {
    port: server.port,
    namespaces: ['urn:other', URI],
    tags: { Depth: { value: 1001 } },
  });
  await seen.untilLatest(timed({ hole_depth: 1001, wob: null }));
  await seen.untilFault(/wob \(nsu=urn:maker:rig;s=WOB\) is unavailable: it is not served \(BadNodeIdUnknown\)/);
  again.send('add', 'WOB', { value: 21 });
  await seen.untilLatest(timed({ hole_depth: 1001, wob: 210 }));

  again.signal('SIGSTOP');
  await seen.untilFault(/no answer for 1.5 s/);
  expect(seen.updates.at(-1)).toEqual({ hole_depth: null, wob: null });
  expect(seen.source.health().connected).toBe(false);
  again.signal('SIGCONT');
  await seen.untilLatest(timed({ hole_depth: 1001, wob: 210 }));
  expect(seen.source.health()).toMatchObject({ connected: true, error: null });
});

test('reads each kind of value, and takes one that is not good for none', async (context) => {
  const tags = {
    hole_depth: { value: 1000.5, type: 'Float' },
    wob: { value: -5, type: 'Int64' },
    spp: { value: 2 ** 33, type: 'UInt64' },
    rpm: { value: 1205, type: 'Int16' },
    torque: { value: [1.5, 2.5] },
    hookload: { value: -999.25 },
    formation: { value: ' Hugin ', type: 'String' },
  };
  const server = await startAsyncua(context, { tags, policies: ['Aes128Sha256RsaOaep_Sign'] });
  const units = { hole_depth: 'm', wob: 'kN', spp: 'kPa', rpm: 'rpm', torque: 'kN.m', hookload: 'kN' };
  const channels = Object.keys(tags).map((name) => [
    name,
    { node: `ns=2;s=${name}`, unit: units[name], ...(name === 'rpm' && { scale: 0.1 }) },
  ]);
  const seen = await watch({ ...server.source, security: 'sign', channels: Object.fromEntries(channels) });
  const values = {
    hole_depth: 1000.5,
    wob: -5,
    spp: 2 ** 33,
    rpm: 120.5,
    torque: null,
    hookload: null,
    formation: 'Hugin',
  };
  await seen.untilLatest(timed(values));
  await seen.untilFault(/torque \(ns=2;s=torque\) is unavailable: it does not hold a single number/);
  server.send('write', 'wob', 7, null, 'BadSensorFailure');
  server.send('write', 'rpm', 7, null, 'UncertainLastUsableValue');
  await seen.untilLatest(timed({ ...values, wob: null, rpm: null }));
  await seen.untilFault(/wob \(ns=2;s=wob\) is unavailable: it has the status BadSensorFailure/);
});

test('each refusal says what to do, and a certificate signs a user in', async (context) => {
  const user = makeCertificate(context);
  const policies = ['Aes256Sha256RsaPss_SignAndEncrypt'];
  const { source } = await startAsyncua(context, { policies, user_certificate: user.der.toString('hex') });
  const closed = await startAsyncua(context, { refuses_clients: true });
  const old = await startAsyncua(context, { policies: ['NoSecurity', 'Basic128Rsa15_SignAndEncrypt'] });
  const sha1 = identity.fingerprint.replaceAll(':', '').toLowerCase();
  for (const [settings, fault] of [
    [{ trust: undefined }, `certificate is not trusted. Its thumbprint is ${sha1}.* \`trust: ${sha1}\``],
    [{ trust: user.fingerprint }, 'certificate is not the one that is trusted'],
    [{}, 'refused the sign-in.*needs a user'],
    [{ url: source.url.replace('//', '//driller:secret@') }, "refused the sign-in.*Check the user's name"],
    [{ security: 'none' }, 'It offers: encrypt with Aes256_Sha256_RsaPss. Use `security: encrypt`'],
    [old.source, 'It offers: none, encrypt with Basic128Rsa15. Switch on Basic256Sha256'],
    [closed.source, "refused this client's certificate.*opcua/client.der"],
  ] as const) {
    const seen = await watch({ ...source, ...settings });
    await seen.untilFault(new RegExp(fault));
    await seen.source.stop();
    expect(seen.updates).toEqual([]);
    expect(seen.faults.join()).not.toContain('secret');
  }
  const seen = await watch({ ...source, cert_file: user.cert, key_file: user.key });
  await seen.untilLatest(timed({ hole_depth: 1000, wob: 200 }));
});

test('browse prints values, units and a config that check --live can use, and leaves the home folder alone', async (context) => {
  const tags = { HoleDepth: { value: 1000, unit: 'ft' }, WOB: { value: 20 }, Pits: { value: 80, unit: 'm3' } };
  const { url, trust } = (await startAsyncua(context, { tags })).source;
  const [cwd, home] = [scratchFolder(), scratchFolder()];
  const options = { cwd, env: { HOME: home, XDG_CONFIG_HOME: home } };
  const refused = await rigcast(['browse', url], options);
  expect(refused).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/trust it with --trust [\da-f]{40}/),
  });
  const { stdout } = await rigcast(['browse', url, '--trust', trust], options);
  expect(stdout).toMatch(/^# nsu=urn:maker:rig;s=Pits +Rig\/Pits +80 +m3 +Good +-$/m);
  expect(stdout).toContain('Replace UNIT with the unit of wob.');
  const config = { path: join(cwd, 'rig.yaml') };
  writeFileSync(config.path, stdout.replace('unit: UNIT', 'unit: kdaN'));
  expect(await checkLive(config)).toEqual({ hole_depth: 304.8, wob: 200 });
  expect([readdirSync(home), readdirSync(join(cwd, 'data/opcua'))]).toEqual([[], ['client.der', 'client.pem']]);
});
