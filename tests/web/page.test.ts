import { EventEmitter } from 'node:events';
import { rmSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HttpListener } from '../../src/transport/http.js';
import { httpSchemaAt } from '../../src/transport/http-config.js';
import { browserAsset } from '../../src/web/assets.js';
import { rigRoutes } from '../../src/web/rig-page/routes.js';
import { Script } from '../drilling/script.js';
import { illegible, MARKUP, openPage, PAPER, SCREENS } from '../support/browser.js';
import {
  drillingSamples,
  offlineForecasts,
  SENSOR_TOPIC,
  startGateway,
  watchRig,
  writeConfig,
} from '../support/gateway.js';
import { freePort, startMosquitto } from '../support/mosquitto.js';

async function startRig(context, { source = {}, ...settings } = {}) {
  const broker = await startMosquitto(context);
  const rig = await watchRig(broker.url);
  const sources = [{ type: 'mqtt', url: broker.url, topic: SENSOR_TOPIC, stale_s: 600, ...source }];
  const config = writeConfig(broker.url, { sources, http: { listen: await freePort() }, ...settings });
  const gateway = await startGateway(config);
  await rig.sourcesConnected();
  return { rig, config, gateway, url: await gateway.httpUrl() };
}

/** The page's routes over a rig that is made up, for what no samples could be relied on to give. */
async function serve(live: object, { token, store }: { token?: string; store?: object } = {}) {
  const view = {
    store: { stream: 'a', forecastRows: () => [], state: () => undefined, lastSampleId: () => 0, ...store },
    writer: Object.assign(new EventEmitter(), { durableSeq: { forecast: 1, event: 0 } }),
    sources: [],
    rig: {
      live: () => ({ stale: false, state: 'rotary_drilling', ...live }),
      status: () => ({ rig: 'rig-7', problems: [] }),
    },
  };
  const listen = await freePort();
  vi.stubEnv('PAGE_TOKEN', token);
  const config = httpSchemaAt('127.0.0.1:0').parse({ listen, token_env: token && 'PAGE_TOKEN' });
  const listener = new HttpListener(config, '.', rigRoutes(view), pino({ enabled: false }));
  onTestFinished(() => listener.close());
  return `http://127.0.0.1:${listen}/`;
}

const press = (page, name: string) => page.getByRole('button', { name, exact: true }).first().click();
const clock = (time: number | string) => new Date(time).toISOString().slice(11, 16);

/** Live sensors never hold still. */
const noise = (second: number) => {
  const wave = Math.sin(second);
  return { wob: 100 + wave, hookload: 900 - wave, torque: 12 + wave / 9, spp: 15_000 + 50 * wave };
};

test('the tracks follow the rig, are dated, pin, scroll, and can be read on any screen', async (context) => {
  const settings = { constants: { bit_size: '12.25 in' }, forecast: { target_depth: '12000 m' } };
  const { rig, url } = await startRig(context, { source: { name: MARKUP }, ...settings });
  const { page, shows, text } = await openPage(context, `${url}/?units=metric`, { hasTouch: true });
  await shows('#alarm').toMatch(/^no rig data/i);

  const samples = drillingSamples(150).map((one) => {
    const depth = one.hole_depth + 8000;
    return { ...one, hole_depth: depth, bit_depth: depth, formation: depth < 9140 ? 'Shale' : MARKUP };
  });
  const last = samples.at(-1);
  await rig.feed([samples.slice(0, 100)]);
  await shows('.depth .value').toBe(`9,00${(samples[99].hole_depth - 9000).toFixed(1)} m`);
  await rig.feed([samples.slice(100, 900), samples.slice(900)]);
  await rig.reached(9150);
  const { rop_m_h, low_m_h, high_m_h } = rig.forecast.at(-1).ahead[2];
  await shows('.forecast').toBe(
    `Forecast, next 10 m ${rop_m_h.toFixed(1)} m/h ${low_m_h.toFixed(1)} to ${high_m_h.toFixed(1)}`,
  );
  await shows('.state').toBe(`Rig state Rotary drilling ${MARKUP}`);
  await shows('.track-head').toContain(`WOB kN ${last.wob.toFixed(last.wob < 100 ? 1 : 0)}`);
  await shows('#alarm').toBe('');
  await shows('.label').toBe(`Shale ${MARKUP} Bit`);
  const reached = (depth: number) => rig.forecast.find(({ depth_m }) => depth_m === depth);
  await shows('.tick:visible').toContain(`9,100 ${clock(reached(9100).time)}`);

  await page.locator('.track .track-body').first().tap();
  const depth = Number((await text('.index .reading:visible')).replace(',', '').split(' ')[0]);
  await rig.feed([{ ...last, time: last.time + 5000, wob: 77 }]);
  await shows('.track-head').toContain('WOB kN 77.0');
  await shows('.index .reading:visible').toBe(`${depth.toLocaleString('en')} m ${clock(reached(depth).time)} 1 Jan`);
  await shows('.reading').toMatch(/Each 1 m [\d.]+ m\/h .* WOB [\d.]+ kN RPM 1\d\d Torque [\d.]+ kN.m/);
  await press(page, 'Unpin');

  await page.getByRole('button', { name: 'Oilfield' }).press('Enter');
  await shows(':focus').toBe('Oilfield');
  await page.reload();
  await shows('.depth .value').toBe(`30,0${(last.hole_depth / 0.3048 - 30_000).toFixed(1)} ft`);
  await shows('.forecast').toContain(`next 30 ft ${(rop_m_h / 0.3048).toFixed(0)} ft/h`);
  await shows('#log-tools .own').toBe('Forecast 3 ft 15 ft 30 ft 100 ft');
  await shows('.track-head').toContain('WOB klbf 17.3');
  expect(await text('.tick:visible')).not.toContain('29,600');
  await page.locator('.track .track-body').first().hover();
  await page.mouse.wheel(0, -5000);
  await shows('.tick:visible').toContain('29,600');
  await press(page, 'Follow the bit');

  await page.evaluate(() => Object.assign(document.body.style, { fontFamily: 'DejaVu Sans' }));
  const cutShort = () =>
    page.$$eval('.tile > *', (lines) =>
      lines.flatMap((each) => (each.scrollWidth > each.clientWidth ? each.textContent : [])),
    );
  for (const [at, screen] of Object.values(SCREENS).entries()) {
    await page.setViewportSize(screen);
    await press(page, at % 2 ? 'Light' : 'Dark');
    await press(page, at < 2 ? 'Oilfield' : 'Metric');
    expect((await cutShort()).filter((line) => line !== MARKUP)).toEqual([]);
    expect(await illegible(page)).toEqual([]);
    await press(page, 'Time');
    await shows('#by-time .label').toBe('Rotary drilling');
    expect(await illegible(page)).toEqual([]);
    await press(page, 'Depth');
  }
  await page.emulateMedia({ media: 'print' });
  await page.setViewportSize(PAPER);
  expect([await text('button:visible'), await illegible(page)]).toEqual(['', []]);
  await page.emulateMedia({ media: null });
  await page.setViewportSize(SCREENS.phone);
  const track = page.locator('#by-depth .track .track-body').first();
  await track.scrollIntoViewIfNeeded();
  const [before, devtools] = [await page.evaluate(() => scrollY), await page.context().newCDPSession(page)];
  const { x, y } = await track.boundingBox();
  for (const [type, up] of [['touchStart', 0], ['touchMove', 50], ['touchMove', 150], ['touchCancel']])
    await devtools.send('Input.dispatchTouchEvent', {
      type,
      touchPoints: up >= 0 ? [{ x: x + 20, y: y + 200 - up }] : [],
    });
  await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(before);

  await press(page, 'Health');
  await shows('.source h3').toContain(`${MARKUP} Connected`);
  await shows('.readings tr:has-text("formation")').toContain(`"${MARKUP}" ${MARKUP}`);
  await shows('.readings tr:has-text("wob")').toContain('77 kN 77 kN');
  expect((await illegible(page)).filter((fault) => !fault.startsWith('broken'))).toEqual([]);
  expect(await page.locator('img').count()).toBe(0);
});

test('a break, a connection and a trip each take the page, and only an acknowledgement ends the break', async (context) => {
  const { rig, config, gateway, url } = await startRig(context, { forecast: { target_depth: '2000 m' } });
  const { page, shows, text } = await openPage(context, url);
  const script = new Script(10);
  const send = () => rig.feed([script.samples.splice(0)]);

  script
    .drill(25, 30, noise)
    .drill(3, 120, noise)
    .drill(0.3, 30, (second) => ({ ...noise(second), torque: 9999 }));
  await send();
  await shows('.alert:nth-child(2)').toContain('Torque reads 9,999 kN.m');
  const heard = () => rig.event.find(({ type }) => type === 'drilling_break');
  await expect.poll(heard).toBeDefined();
  const { time } = heard();
  const theBreak = new RegExp(`^${clock(time)} Drilling break: ROP is [\\d.]+ m/h`);
  await shows('.alert.fresh').toMatch(theBreak);

  script.drill(20, 30, noise).ream(-3).slips(120, 28);
  await send();
  await shows('.state, .running').toMatch(/^Rig state Connection Slips to slips Connection time 2:30 min$/);
  await shows('.stand, .verdict:visible').toBe('To stand end –');
  await shows('.forecast.aged').toMatch(/Made \d min ago/);
  script.circulate(60);
  await send();
  await shows('.state, .running').toMatch(/Connection Slips to weight Connection time 3:30 min/);

  script.ream(3).drill(2, 30, noise);
  await send();
  await shows('.state').toContain('Rotary drilling');
  for (let stand = 0; stand < 20; stand++) script.trip(-28).slips(120, 0);
  await send();
  await shows('#figures').toMatch(/^Bit depth 490.3 m Rig state Trip out In slips Off bottom 560 m Hookload 250 kN/);
  expect(await text('#drilling')).not.toMatch(/Forecast|stand end|advice/);
  await shows('#by-time .legend').toContain('In slips');
  script.circulate(1200);
  await send();
  await shows('#by-time .strip .label').toMatch(/Circulating$/);
  await shows('.alert:not(.fresh)').toMatch(/^\S+ Drilling break.* 2 h \d\d min ago, at 1,02\d m/);
  await press(page, 'Depth');
  await shows('#by-depth .label').toMatch(/Drilling break.*Conn. 4.0 min.*Bottom/);

  await rig.feed([{ time: script.time + 10_000, hole_depth: null, bit_depth: null }]);
  await page.reload();
  await shows('#alarm').toMatch(/^no rig data/i);
  await shows('#alerts').toMatch(theBreak);
  await press(page, 'Acknowledge');
  await shows('#alerts').toBe('');
  await gateway.stop();
  await (await startGateway(config)).httpUrl();
  await page.reload();
  await shows('h1').toBe('rig-7');
  await shows('#alerts').toBe('');
});

test('readings that cannot be believed are flagged, red and explained, and never shown as live', async (context) => {
  const { rig, url } = await startRig(context);
  const { page, shows, text } = await openPage(context, url);
  const script = new Script(10);
  const drill = (metres: number, faults = {}) => {
    script.drill(metres, 30, (second) => ({ ...noise(second), ...faults }));
    return rig.feed([script.samples.splice(0)]);
  };

  await drill(4);
  // These are two Modbus addresses that are off by one, and kPa that were taken for bar.
  await drill(0.3, { wob: 3.1e39, torque: -9.79e-218, spp: 1_500_000 });
  await shows('#problems').toBe('3 problems: see Health');
  await shows('.present').toBe('Bad 120 Bad 3,000 –');
  await shows('#alerts').toContain('WOB reads 3.1e+39 kN');
  await page.click('#problems a');
  await press(page, 'Oilfield');
  await shows('.readings .bad:not(.cause) td:first-child').toBe('wob torque spp');
  expect((await text('.cause')).match(/Check its address, its byte order and its unit/g)).toHaveLength(3);
  await shows('.problems').toContain('SPP reads 217,557 psi');

  await drill(3, { spp: 150 });
  await shows('.readings .bad').toMatch(
    /^spp .* SPP reads 21.8 psi, which is too little to drill with. Check its unit/,
  );

  await press(page, 'Depth');
  await drill(2);
  await drill(6, { wob: 88 });
  await shows('.present').toMatch(/^Frozen 120 [\d.]+ 793/);
  await drill(4);
  const stuck = { ...noise(0), hole_depth: script.hole, bit_depth: script.bit, block_position: script.block };
  await drill(1, stuck);
  await shows('#alarm').toMatch(/^bad rig data Every reading has stuck/i);
  expect(await text('.tile .value, .present')).not.toMatch(/\d/);

  await drill(1);
  script.drill(1, 30, noise);
  await rig.feed([script.samples.map((sample) => ({ ...sample, hole_depth: sample.hole_depth / 0.3048 }))]);
  await shows('#alarm').toMatch(/^bad rig data .* One is in feet and the other in metres/i);
  await press(page, 'Health');
  await shows('.readings .bad:not(.cause) td:first-child').toBe('hole_depth bit_depth');
});

test('stale data, a frozen gateway and a restart each blank the figures, and the page recovers', async (context) => {
  const { rig, config, gateway, url } = await startRig(context, { source: { stale_s: 3 } });
  const { page, shows, text } = await openPage(context, url);
  const samples = drillingSamples(500);
  const drillUntilShown = () =>
    expect
      .poll(() => rig.feed(samples.splice(0, 10)).then(() => text('#link, .forecast .value')), { interval: 200 })
      .toMatch(/^Live.* [\d.]+ m\/h$/);
  const expectBlank = async (alarm: RegExp) => {
    await shows('#alarm').toMatch(alarm);
    expect(await text('.tile .value, .present, .verdict, #score td')).not.toMatch(/\d/);
  };

  await drillUntilShown();
  await expectBlank(/^no rig data No depth has arrived for \d+ s/i);
  await drillUntilShown();

  gateway.child.kill('SIGSTOP');
  await expectBlank(/^no connection/i);
  gateway.child.kill('SIGCONT');
  await drillUntilShown();

  await gateway.stop('SIGKILL');
  await expectBlank(/^no connection/i);
  rmSync(config.dataDir, { recursive: true });
  await startGateway(config);
  await drillUntilShown();
  expect(await page.locator('#alarm').isVisible()).toBe(false);
});

test('a browser signs in with a pasted token, keeps its choices, and never has a token in its address', async (context) => {
  const token = 'a-token-of-this-test+1';
  const url = await serve({ channels: { hole_depth: 1004 } }, { token });
  const { page, shows } = await openPage(context, `${url}?units=oilfield&token=not-the-token-at-all#/time`);
  const signIn = async (text: string) => {
    await page.getByLabel('Token').fill(text);
    await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
  };
  expect(page.url()).not.toContain('token');
  await signIn('nor-is-this-the-token');
  await shows('[role=alert]').toBe('That is not the token.');
  expect(page.url()).not.toContain('token');
  expect(await page.$eval('form', (form) => getComputedStyle(form).display)).toBe('grid');
  await signIn(`${token} `);
  await shows('.depth .value').toBe('3,294.0 ft');
  expect(page.url()).toBe(`${url}?units=oilfield#/time`);
});

test('advice and the time left say what the forecast says, until the bit is elsewhere', async (context) => {
  const gain = { pct: 8, low_pct: 2, high_pct: 14 };
  const forecast = {
    ...(await offlineForecasts(drillingSamples(3))).at(-1),
    eta: {
      stand: { depth_m: 1007, minutes: 40, low_minutes: 20, high_minutes: 80 },
      target: { depth_m: 2003, minutes: 870, low_minutes: 540, high_minutes: 1200 },
    },
    score: {
      scored_m: 50,
      error_ratio: [1.05, 1, 0.8, null],
      rule_ratio: [1.1, 1, 0.9, null],
      model_ratio: [1, 1, 1.3, 1],
      model_weight: [0, 0, 0.04, 0],
    },
    advice: {
      status: 'recommend',
      reason: 'wob_gain',
      limiter: 'wob',
      held_at: 100,
      change: { control: 'wob', from: 100, to: 115 },
      gain,
      room: [{ control: 'wob', now: 100, limit: 150 }],
      stick_slip: null,
    },
  };
  const channels = { hole_depth: 1004 };
  const { shows } = await openPage(context, await serve({ channels, forecast }));

  await shows('.verdict').toBe('Set WOB to 115 kN');
  await shows('#advice > p').toBe('The test points to ROP +8% (+2% to +14%) against 100 kN.');
  await shows('#advice li').toBe(
    'WOB is held at 100 kN WOB has 50.0 kN of room Stick-slip cannot be told from these samples',
  );
  await shows('.stand').toBe('To stand end, 1,007 m 30 min 15 to 60 min');
  await shows('.target').toBe('To target, 2,003 m 14 h 9.0 to 20 h');
  await shows('#score tr').toContain('Last ROP +5% 0% −20% – Best rule +10% 0% −10% –');
  await shows('#score p.more').toMatch(
    /alone has 30% more error than the last ROP over 10 m. Its say in the forecast is 4%/,
  );

  channels.hole_depth = 1500;
  await shows('.forecast').toBe('Forecast, next 10 m – Waiting for new hole');
  await shows('.verdict').toBe('No advice');
});

test('a slow store shows its latest samples meanwhile, and a connection holds until the bit is seen to drill', async (context) => {
  const sample = (time: number) => ({ id: 1000, sample: { time, hookload: 900 } });
  const now = Date.UTC(2026, 0, 1, 12);
  let slow = true;
  const store = {
    lastSampleId: () => 200_000,
    spans: () => [],
    spansFrom: () => [],
    *samples(afterId: number) {
      // The hours before the latest samples have no end until the test says so.
      while (afterId < 190_000 && slow) yield sample(now - 60_000);
      yield sample(now);
    },
  };
  const at = (seconds: number) => new Date(now + 1000 * seconds).toISOString();
  const connection = { phase: 'slips_to_weight', seconds: 600 };
  const live = { time: at(0), state: 'reaming', connection, channels: { hole_depth: 1004, hookload: 900 } };
  const { shows, text } = await openPage(context, `${await serve(live, { store })}#/time`);
  await shows('#log-tools .own, #by-time .track-head').toMatch(/^The last hours are being read.* Hook kN 900/);

  slow = false;
  Object.assign(live, { time: at(8), connection: null, channels: { hole_depth: 1004.1 } });
  await shows('.depth .value, #log-tools .own').toBe('1,004.1 m');
  expect(await text('.state .value')).toBe('Connection');
  live.time = at(40);
  await shows('.state .value').toBe('Not drilling');
});

test('the page is under 200 kB gzipped', () => {
  const sizes = ['page.html', 'page.js', 'page.css', 'icon.svg'].map((name) => gzipSync(browserAsset(name)).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(200_000);
});
