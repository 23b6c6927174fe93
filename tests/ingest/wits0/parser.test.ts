import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatPacket, WitsParser } from '../../../src/ingest/wits0/parser.js';

const parse = (...chunks: string[]) => {
  const parser = new WitsParser();
  return { packets: chunks.flatMap((chunk) => parser.push(chunk)).map(Object.fromEntries), rejected: parser.rejected };
};

const packet = fc.dictionary(fc.stringMatching(/^\d{4}$/), fc.stringMatching(/^[-\w./]{0,12}$/), {
  noNullPrototype: true,
});
const noise = fc
  .array(
    fc.oneof(
      fc.constantFrom('&&', '!!', '&', '!', '\r', '\n', ' ', '0108', 'x'.repeat(1100)),
      fc.string({ unit: 'binary' }),
    ),
  )
  .map((parts) => parts.join(''));
const cut = (text: string, places: number[]) => {
  const ends = [0, ...places.map((place) => place % (text.length + 1)).sort((a, b) => a - b), text.length];
  return ends.slice(1).map((end, i) => text.slice(ends[i], end));
};

test('reads packets back, whatever the line ends and wherever the chunks are cut', () => {
  fc.assert(
    fc.property(
      fc.array(packet),
      fc.constantFrom('\r\n', '\n', '\r'),
      fc.array(fc.nat()),
      (packets, lineEnd, places) => {
        const text = packets.map((items) => formatPacket(Object.entries(items)).replaceAll('\r\n', lineEnd)).join('');
        expect(parse(...cut(text, places))).toEqual({ packets, rejected: 0 });
      },
    ),
  );
});

test('garbled serial bytes: after any noise, the next packet is read whole', () => {
  fc.assert(
    fc.property(noise, packet, fc.array(fc.nat()), (before, items, places) => {
      const { packets } = parse(...cut(before + formatPacket(Object.entries(items)), places));
      expect(packets.at(-1)).toEqual(items);
    }),
    { numRuns: 500 },
  );
});

test('drops a packet that was joined half way or never closed, and a line that is no item', () => {
  expect(parse('01085\n!!\n&&\n01101\n&&\n0110 2\n#?\n0101WELL 7\n0113\n!!&&\n01103\n!!')).toEqual({
    packets: [{ '0110': '2', '0101': 'WELL 7', '0113': '' }, { '0110': '3' }],
    rejected: 2,
  });
});

test('a line with no end is not kept, and never becomes a value', () => {
  const parser = new WitsParser();
  parser.push('&&\n0110');
  for (let i = 0; i < 500; i++) parser.push('1'.repeat(10_000));
  expect(JSON.stringify(parser).length).toBeLessThan(2000);
  expect(parser.push('\n01085\n!!\n')).toEqual([new Map([['0108', '5']])]);
});
