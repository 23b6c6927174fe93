import { expect, test } from 'vitest';
import { extend, quantileOfSorted, slideSorted, tailQuantile } from '../../src/features/trail.js';
import { Random } from '../../src/learn/random.js';

test.each([1, 2, 7, 32, 33, 100])('the order and quantiles of the last %i values are those of a plain sort', (rows) => {
  const random = new Random(rows);
  const [trail, sorted]: number[][] = [[], []];
  for (let i = 0; i < 400; i++) {
    extend(trail, i % 3 === 0 ? random.below(4) : random.normal(), rows + 1);
    slideSorted(sorted, trail, rows);
    const wanted = trail.slice(-rows).sort((a, b) => a - b);
    const share = random.next();
    expect(sorted).toEqual(wanted);
    expect(tailQuantile(trail, rows, share)).toBe(quantileOfSorted(wanted, share));
  }
});
