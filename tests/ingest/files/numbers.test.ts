import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DECIMAL_MARKS, parseNumber, provenMark } from '../../../src/ingest/files/numbers.js';
import { lines, read } from './logs.js';

const LOCALES = { point: ['en-US', 'de-CH'], comma: ['de-DE', 'fr-FR'] };

/** Numbers of every size, as a spreadsheet in some country writes them, and padded or quoted. */
const spelling = fc
  .record({
    whole: fc.oneof(...[0, 9, 999, 99_999_999].map((most) => fc.nat(most))),
    thousandths: fc.nat(999),
    sign: fc.constantFrom(1, -1),
    minimumFractionDigits: fc.constantFrom(0, 3, 4),
    useGrouping: fc.boolean(),
    mark: fc.constantFrom(...DECIMAL_MARKS),
    country: fc.nat(1),
    wrapping: fc.constantFrom('#', ' #', '#  ', ' "#"'),
  })
  .map(({ whole, thousandths, sign, mark, country, wrapping, ...format }) => {
    const value = (sign * (1000 * whole + thousandths)) / 1000;
    return { value, mark, cell: wrapping.replace('#', value.toLocaleString(LOCALES[mark][country], format)) };
  });

test('a number reads the same however it is written, and never proves the wrong decimal mark', () => {
  fc.assert(
    fc.property(spelling, ({ value, mark, cell }) => {
      expect(parseNumber(cell, mark)).toBe(value);
      expect(provenMark([cell]) ?? mark).toBe(mark);
    }),
    { numRuns: 3000 },
  );
});

test.each([
  ['spaces after commas', (text) => text.replaceAll(';', ', ')],
  ['decimal commas', (text) => text.replaceAll('0.', '0,')],
])('a column of thousandths is not read as thousands, with %s', async (_, resave) => {
  const text = `Depth (m);ROP (m/h);Torque (kN.m)\n${lines(3, (at) => `100${at};20;0.13${at}`)}`;
  expect((await read(resave(text))).map(({ torque }) => torque)).toEqual([0.13, 0.131, 0.132]);
});
