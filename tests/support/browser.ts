import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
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

export const SCREENS = {
  desk: { width: 1920, height: 1080 },
  tablet: { width: 1180, height: 820 },
  upright: { width: 820, height: 1180 },
  phone: { width: 390, height: 844 },
};

/** What A4 has inside its margins, in pixels. */
export const PAPER = { width: 703, height: 1016 };

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** Opens a page in Chromium. The test fails if the page throws, breaks its policy or asks another host for anything. */
export async function openPage(context: TestContext, url: string, options: BrowserContextOptions = {}) {
  browser ??= chromium.launch({ executablePath: needProgram(context, 'chromium'), args: QUIET, timeout: 0 });
  const page = await (await browser).newPage({ viewport: SCREENS.tablet, timezoneId: 'UTC', ...options });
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

/** Every piece of text that is hard to read: tiny, faint, broken in mid-word, off the screen, or over other text or a curve. */
export function illegible(page: Page) {
  return page.evaluate(() => {
    const faults: string[] = [];
    const paint = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
    const luminance = (...layers: string[]) => {
      for (const layer of layers) Object.assign(paint, { fillStyle: layer }).fillRect(0, 0, 1, 1);
      const [red, green, blue] = Array.from(paint.getImageData(0, 0, 1, 1).data, (level) =>
        level <= 10 ? level / 3294 : ((level / 255 + 0.055) / 1.055) ** 2.4,
      );
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const backgrounds = (element: Element | null): string[] =>
      element ? [...backgrounds(element.parentElement), getComputedStyle(element).backgroundColor] : ['white'];
    // The boxes of letters are taller than the letters.
    const overlap = (a: DOMRect, b: DOMRect) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.4 * Math.min(a.height, b.height);
    const taken = Array.from(document.querySelectorAll('.track svg'), (svg) => [
      'a curve',
      svg.getBoundingClientRect(),
    ]);
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    while (texts.nextNode()) {
      const { parentElement: parent, data } = texts.currentNode as Text;
      if (!parent.checkVisibility() || data.trim() === '') continue;
      const { color, fontSize, textOverflow } = getComputedStyle(parent);
      const contrast = luminance(color) / luminance(...backgrounds(parent));
      if (Math.max(contrast, 1 / contrast) < 4.5) faults.push(`faint: ${data}`);
      if (Number.parseFloat(fontSize) < 11) faults.push(`tiny: ${data}`);
      for (const { 0: word, index } of data.matchAll(/[\w,.]+/g)) {
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + word.length);
        const box = range.getBoundingClientRect();
        if (textOverflow === 'ellipsis' && box.right > parent.getBoundingClientRect().right) continue;
        if (box.height > 2 * Number.parseFloat(fontSize) && box.width > 2 * Number.parseFloat(fontSize))
          faults.push(`broken: ${word}`);
        if (box.right > innerWidth + 1 && !parent.closest('.scroller[data-cut]'))
          faults.push(`off the screen: ${word}`);
        if (parent.closest('.track-head, .track-body, .xy')) {
          const under = taken.find(([, other]) => overlap(box, other));
          if (under) faults.push(`${word}, in "${parent.parentElement.textContent}", is over ${under[0]}`);
          taken.push([word, box]);
        }
      }
    }
    return faults;
  });
}
