// Opens the rig page in Chromium on a long simulated well, and measures what it costs both sides. Linux only.
//   node bench/page.mjs [--metres 9000] [--seconds 30] [--model M.rigcast] [--screenshot FILE.png]
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright-core';
import { SimulatedRig } from '../dist/simulate/rig/simulated-rig.js';
import { report, TestRig, until } from './test-rig.mjs';

const text = (fallback) => ({ type: 'string', default: fallback });
const options = { metres: text('9000'), seconds: text('30'), model: text(), screenshot: text() };
const { values } = parseArgs({ options });
const [metres, seconds] = [Number(values.metres), Number(values.seconds)];
const SAMPLES_A_SECOND = 10;
const TOP_M = 100;
const LOADS = 5;
const QUIET = 'gpu quic background-networking component-update sync'.split(' ').map((name) => `--disable-${name}`);

/** A process's CPU time over all its threads, with that of its children. */
function cpuMs(pid) {
  const read = (task, name) => readFileSync(`/proc/${pid}/task/${task}/${name}`, 'utf8').split(' ').filter(Boolean);
  const own = readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + read(task, 'schedstat')[0] / 1e6, 0);
  return read(pid, 'children').reduce((sum, child) => sum + cpuMs(child), own);
}

const median = (list) => Math.round(list.toSorted((a, b) => a - b)[list.length >> 1]);

const rig = await new TestRig().open({ model: values.model });
await rig.startGateway();
const gatewayCpuMs = () => cpuMs(rig.gateway.child.pid);
const simulated = new SimulatedRig({ seed: 1, startDepth: TOP_M, stepS: 30, trips: false });
let last;
const feed = {
  next() {
    last = simulated.next();
    return last;
  },
};
do await rig.drill(feed, 200);
while (last.hole_depth < TOP_M + metres);
await until('the forecasts', () => rig.heard.forecast.at(-1)?.depth_m >= TOP_M + metres - 1);

/** Drills on at 30 m/h by the wall clock, and gives the gateway's share of a core. */
async function percentOfCore() {
  const [start, before] = [performance.now(), gatewayCpuMs()];
  for (let sent = 1; sent <= seconds * SAMPLES_A_SECOND; sent++) {
    const depth = last.hole_depth + 30 / 3600 / SAMPLES_A_SECOND;
    last = { ...last, time: last.time + 1000 / SAMPLES_A_SECOND, hole_depth: depth, bit_depth: depth };
    await rig.feed([last]);
    await sleep(start + (1000 * sent) / SAMPLES_A_SECOND - performance.now());
  }
  return Number(((100 * (gatewayCpuMs() - before)) / (performance.now() - start)).toFixed(2));
}

const url = `http://127.0.0.1:${rig.httpPort}/`;
const executablePath = process.env.CHROMIUM ?? '/usr/bin/chromium';
const browser = await chromium.launch({ executablePath, args: [...QUIET, '--no-first-run'] });
const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
const asked = new Set();
page.on('request', (request) => asked.add(request.url().split('?')[0]));
const devtools = await page.context().newCDPSession(page);
await devtools.send('Network.enable');
const system = await browser.newBrowserCDPSession();
const browserProcesses = async () => (await system.send('SystemInfo.getProcessInfo')).processInfo;
let receivedBytes = 0;
devtools.on('Network.dataReceived', ({ encodedDataLength }) => {
  receivedBytes += encodedDataLength;
});

// From the start of navigation to the frame after the whole well has been drawn.
await page.addInitScript(() => {
  window.drawn = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      const button = [...document.querySelectorAll('button')].find((one) => one.textContent === 'Whole well');
      if (!button) return;
      observer.disconnect();
      button.click();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(document, { childList: true, subtree: true });
  });
});
const loads = [];
for (let load = 0; load < LOADS; load++) {
  await page.goto('about:blank');
  await rig.feed([{ ...last, time: ++last.time }]);
  const spent = new Map((await browserProcesses()).map(({ id, cpuTime }) => [id, cpuTime]));
  const before = gatewayCpuMs();
  receivedBytes = 0;
  await page.goto(url);
  const wall = await page.evaluate(() => window.drawn);
  const processes = await browserProcesses();
  const browserCpu = 1000 * processes.reduce((sum, { id, cpuTime }) => sum + cpuTime - (spent.get(id) ?? 0), 0);
  loads.push({ wall, browserCpu, gatewayCpu: gatewayCpuMs() - before, bytes: receivedBytes });
}
if (values.screenshot) await page.screenshot({ path: values.screenshot });
await page.getByText('Follow the bit').click();
const open = await percentOfCore();
await browser.close();
const closed = await percentOfCore();

const files = [...asked].filter((address) => address.startsWith(url) && !address.endsWith('/stream'));
const bodies = await Promise.all(files.map(async (address) => (await fetch(address)).arrayBuffer()));
const figures = {
  metres: rig.heard.forecast.length,
  page_gzipped_kb: bodies.reduce((sum, body) => sum + gzipSync(body).length, 0) / 1000,
  page_and_history_kb: median(loads.map(({ bytes }) => bytes / 1000)),
  drawn_ms: median(loads.map(({ wall }) => wall)),
  browser_cpu_ms: median(loads.map(({ browserCpu }) => browserCpu)),
  gateway_cpu_ms: median(loads.map(({ gatewayCpu }) => gatewayCpu)),
  core_pct_page_open: open,
  core_pct_page_closed: closed,
};
await rig.close();
report(figures, {
  small: figures.page_gzipped_kb < 200,
  no_other_host: [...asked].every((address) => address.startsWith(url)),
  quick: figures.drawn_ms < 1000,
  light: open < 2,
});
