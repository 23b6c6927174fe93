import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { DisplayUnits } from '../../src/drilling/display-units.js';
import { conclusionOf } from '../../src/study/conclusion.js';
import { studyDocument } from '../../src/study/report/report.js';
import type { Study } from '../../src/study/results.js';
import { renderDocument } from '../../src/web/document.js';
import { illegible, MARKUP, openPage } from '../support/browser.js';
import { scratchFolder } from '../support/machine.js';

const WELLS = ['north', 'south', 'east', MARKUP];
const BLEND = [0.8, 0.8, 0.8, 0.8];
const metrics = (mae: number) => ({ mae, rmse: 2 * mae, mape: 10, r2: 0.5 });

/** Made-up results. Under the papers' protocol, the models come in the opposite order to that on unseen wells. */
function studyOf(sharesByModel: Record<string, number[]>, changes: Partial<Study> = {}) {
  const models = Object.entries(sharesByModel).map(([model, shares]) => {
    const target = { cases: 100, model: { ...metrics(shares[0]), ratio: shares[0] }, persistence: metrics(1) };
    const papers = { model: metrics(2 - shares[0]), persistence: metrics(0.1) };
    return {
      label: model,
      model,
      papers: model === 'blend' ? { not_run: 'neither paper tests such a model.' } : papers,
      unseen: { wells: WELLS.slice(0, shares.length), shares, targets: { '10m': target, expected: target } },
    };
  });
  const settings = { seed: 1, folds: 10, epochs: 30, trials: 20, units: 64, kernels: 64, window_rows: 20 };
  const rest = { wells: [], overlaps: [], main_well: 'west', unseen: 'wells', pending: [], quick: false };
  return { format: 1, settings, ...rest, experiments: { models }, ...changes } as Study;
}

test.for([
  [{ blend: BLEND, gru: [0.7, 0.7, 0.7, 0.81] }, {}, /^Choose gru\. .*0\.72\d .* on 3 of the 4 wells/],
  [{ blend: BLEND, gru: [0.7, 0.7, 0.7, 0.7], ann: [0.1, 0.9, 0.85, 0.85] }, {}, /^Choose gru/],
  [{ blend: BLEND, gru: [0.5, 0.81, 0.81, 0.79] }, {}, /^There is no clear winner; keep .* only 2 of the 4/],
  [{ blend: BLEND, gru: [0.795, 0.795, 0.795, 0.795] }, {}, /^There is no clear winner.*Another seed/],
  [{ blend: [0.8, 0.8], gru: [0.5, 0.5] }, {}, /^There is no clear winner.*3 unseen wells/],
  [{ blend: BLEND, gru: [0.9, 0.9, 0.9, 0.9] }, {}, /^No other model did better; keep the default, blend/],
  [{ blend: [1.2, 1.2, 1.2], gru: [1.1, 1.1, 1.1] }, {}, /^No model beat persistence/],
  [{ blend: BLEND, gru: [0.5, 0.5, 0.5, 0.5] }, { quick: true }, /^A quick study is too small/],
  [{}, { experiments: {} }, /did not compare the models.*--only models/],
  [{}, { experiments: {}, pending: ['models'] }, /not been compared yet/],
  [{}, {}, /could not be compared/],
])('the conclusion from %j %j', ([shares, changes, wanted]) => {
  const { headline, reasons } = conclusionOf(studyOf(shares, changes));
  expect([headline, ...reasons].join(' ')).toMatch(wanted);
});

test('the report leads with the choice, and ranks each protocol apart, naming its wells', async (context) => {
  const study = studyOf({ ann: [0.9, 0.9, 0.9, 0.9], blend: BLEND, gru: [0.7, 0.7, 0.7, 0.7] });
  const path = join(scratchFolder(), 'study.html');
  writeFileSync(path, renderDocument(studyDocument(study, new DisplayUnits('oilfield'))));
  const { page, text } = await openPage(context, pathToFileURL(path).href);
  await page.setViewportSize({ width: 390, height: 700 });
  const headline = page.locator('section h3').first();
  expect(await headline.innerText()).toBe('Choose gru.');
  expect((await headline.boundingBox())?.y).toBeLessThan(600);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);
  await expect.poll(() => page.locator('#section-2 .scroller').first().getAttribute('data-cut')).toBe('');
  expect(await illegible(page)).toEqual([]);

  const column = (table: number, at: number) =>
    page.locator('#section-2 table').nth(table).locator(`td:nth-child(${at})`).allInnerTexts();
  expect(await column(0, 1)).toEqual(['gru', 'blend', 'ann', 'persistence']);
  expect(await column(0, 2)).toEqual(['0.700', '0.800', '0.900', '1.000']);
  expect(await column(0, 3)).toEqual(['2.30', '2.62', '2.95', '3.28']);
  expect(await text('body')).not.toMatch(/\bm\b|metre/);
  expect(await column(1, 1)).toEqual(['ann', 'gru', 'persistence']);
  const said = await text('#section-2 p');
  expect(said).toContain(`scored on ${WELLS.join(', ')}, with the mechanism constraints`);
  expect(said).toContain('within west, without the mechanism constraints');
});
