import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../../src/errors.js';
import { inspectLog } from '../../../src/ingest/files/inspection.js';
import { inspectionText } from '../../../src/ingest/files/inspection-text.js';
import { openUncheckedLog } from '../../../src/ingest/files/log.js';
import { recognise } from '../../../src/ingest/files/recognise.js';
import { fileOf, LAS, recordsOf, WITS } from './logs.js';

const RUNS = Number(process.env.FUZZ_RUNS ?? 120);
const PIECES = [
  '~',
  '~A',
  '~C',
  '.',
  '..',
  ':',
  ',',
  ';',
  '\t',
  '\n',
  '\r',
  ' ',
  '"',
  '(',
  ')',
  '[',
  '-',
  '/',
  '*',
  '&&',
  '!!',
  '<',
  '>',
  '0',
  '99999999',
  '1e999',
  'YES',
  'Time',
  'Depth',
  'run',
  'm',
  '钻时',
  '\0',
  '__proto__',
  'constructor',
];
const piece = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...PIECES) },
  fc.string({ unit: 'binary', maxLength: 3 }),
);
const edits = fc.array(
  fc.tuple(
    fc.nat(9999).map((n) => n * 7919),
    fc.nat(6),
    piece,
  ),
  { minLength: 1, maxLength: 6 },
);

test.for(
  Object.entries({
    LAS,
    WITS0: WITS + WITS.replace('140500', '140501'),
    CSV: 'Well 7\nDate,Time,Depth,ROP (m/h),WOB kN\n,,m,,\n31/01/2024,10:00:00,1000.5,20,"1,5"\n31/01/2024,10:00:04,1001,21,2\n',
    WITSML:
      '<logs><log><logCurveInfo><mnemonic>Time</mnemonic><unit>s</unit></logCurveInfo><logData><data>1</data></logData></log></logs>',
  }),
)('damaged %s gives finite records or an InputError', async ([, sound]) => {
  const path = fileOf('');
  const property = fc.asyncProperty(edits, async (changes) => {
    const damage = (text: string, [at, cut, put]: [number, number, string]) =>
      text.slice(0, at % (text.length + 1)) + put + text.slice((at % (text.length + 1)) + cut);
    writeFileSync(path, changes.reduce(damage, sound));
    try {
      const log = await openUncheckedLog(path, { units: 'metric' });
      inspectionText(await inspectLog(log), '');
      const values = (await recordsOf(log)).flatMap(Object.values);
      expect(values.filter((value) => typeof value !== 'string' && !Number.isFinite(value))).toEqual([]);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  });
  await fc.assert(property, { numRuns: RUNS });
});

test('a header is read alike whatever its letter case and padding', () => {
  const header = fc.array(
    fc.constantFrom(
      'Depth',
      'rop',
      'Bit',
      'Flow',
      'In',
      'avg',
      'm',
      '/h',
      ' ',
      '_',
      '(',
      ')',
      '[',
      ']',
      '钻压',
      'kN',
      '.',
    ),
    { maxLength: 9 },
  );
  const property = fc.property(header, (parts) => {
    const text = parts.join('');
    expect(recognise({ header: ` ${text.toUpperCase()} ` })?.channel).toBe(recognise({ header: text })?.channel);
  });
  fc.assert(property, { numRuns: 5 * RUNS });
});
