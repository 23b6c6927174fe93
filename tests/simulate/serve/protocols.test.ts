import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { serveOpcua } from '../../../src/simulate/serve/opcua.js';
import { rigcast, startRigcast } from '../../support/cli.js';
import { watchSource } from '../../support/fieldbus.js';
import { drillingSamples } from '../../support/gateway.js';
import { startMosquitto } from '../../support/mosquitto.js';
import { needPython } from '../../support/python.js';
import { expectRowsOfPredict, runGatewayOn, WELL, wellToServe } from '../../support/replay.js';

async function simulate(...args: string[]) {
  const running = startRigcast(['simulate', ...args, '--speed', 'max']);
  await expect.poll(() => running.output.stdout).toMatch(/\n$/);
  return { ...running, source: parse(running.output.stdout).sources[0] };
}

test(`${WELL} from simulate --witsml gives the rows of predict, and convert gives the file`, async (context) => {
  const well = await wellToServe(context);
  const { source } = await simulate(well.path, '--witsml', '0');
  await expectRowsOfPredict(await runGatewayOn([source]), well);
  const named = ['--well', source.well, '--wellbore', source.wellbore, '--log', source.log];
  const [fetched, read] = await Promise.all([
    rigcast(['convert', source.url, ...named, '-o', '-']),
    rigcast(['convert', well.path, '-o', '-']),
  ]);
  expect(fetched.stdout.length > 1000 && fetched.stdout === read.stdout).toBe(true);
});

test('simulate --opcua gives its reader every sample, and then ends', async (context) => {
  const well = await wellToServe(context, 'simulated drilling');
  const { source, exited } = await simulate(well.path, '--opcua', '0');
  const seen = await watchSource(source);
  expect((await exited).code).toBe(0);
  await seen.untilCount(well.samples.length + 1);
  expect(seen.updates.slice(0, -1)).toMatchObject(well.samples);
});

test('simulate --sparkplug gives every sample, and then dies', async (context) => {
  const well = await wellToServe(context, 'simulated drilling');
  const { url } = await startMosquitto(context);
  const channels = Object.fromEntries(well.tags.map(({ channel, unit }) => [channel, { metric: channel, unit }]));
  const source = { type: 'sparkplug', url, group: 'rigs', node: 'sim', channels };
  const seen = await watchSource(source);
  await expect.poll(() => seen.source.health().connected).toBe(true);
  expect((await simulate(well.path, '--sparkplug', url)).source).toEqual({ ...source, rebirth: true });
  await seen.untilFault(/gone offline/);
  expect(seen.updates.slice(0, -1)).toMatchObject(well.samples);
});

test("asyncua's client can browse the simulated server and subscribe to it, but not write", async (context) => {
  const python = needPython(context, 'asyncua');
  const { source, close } = await serveOpcua(drillingSamples(1), { channels: ['wob'], speed: 100 });
  onTestFinished(close);
  const client = `
import asyncio, sys, asyncua
async def main():
    async with asyncua.Client(sys.argv[1]) as client:
        [rig] = await client.nodes.objects.get_children()
        [wob] = await rig.get_children()
        changes = asyncio.Queue()
        class Handler:
            def datachange_notification(self, node, value, data): changes.put_nowait(value)
        await (await client.create_subscription(100, Handler())).subscribe_data_change(wob)
        print((await wob.read_browse_name()).Name, await changes.get())
        try: await wob.write_value(1.0)
        except asyncua.ua.UaStatusCodeError as error: print(type(error).__name__)
asyncio.run(main())`;
  const { stdout } = await promisify(execFile)(python, ['-c', client, source.url]);
  expect(stdout).toBe(`wob ${drillingSamples(1)[0].wob}\nBadServiceUnsupported\n`);
});
