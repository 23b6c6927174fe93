import { type Browser, chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished, type TestContext } from 'vitest';
import { needProgram } from './machine.js';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** Opens a page in Chromium. The test fails if the page throws, breaks its policy or asks another host for anything. */
export async function openPage(context: TestContext, url: string) {
  browser ??= chromium.launch({ executablePath: needProgram(context, 'chromium'), args: QUIET, timeout: 0 });
  const page = await (await browser).newPage({ viewport: { width: 1180, height: 820 } });
  page.setDefaultTimeout(60_000);
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => /Content Security|Trusted/i.test(line.text()) && faults.push(line.text()));
  page.on('request', (request) => new URL(request.url()).host === new URL(url).host || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  const text = async (selector: string) =>
    (await page.locator(selector).allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim();
  return { page, text, shows: (selector: string) => expect.poll(() => text(selector), { interval: 200 }) };
}

/** Text that would make an element, and run a script, if it were ever taken for markup. */
export const MARKUP = '</script><img src=x onerror=alert(1)>';
