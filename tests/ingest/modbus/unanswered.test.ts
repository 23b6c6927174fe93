import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Span } from '../../../src/ingest/modbus/registers.js';
import { Unanswered } from '../../../src/ingest/modbus/unanswered.js';

const step = fc.record({
  count: fc.constantFrom(1, 2, 4, 6),
  fate: fc.constantFrom('answered', 'answered', 'refused', 'lost'),
  /** How many replies the device gets out before the next request. */
  replies: fc.nat(3),
});

test('whatever a device loses, refuses or delays, a request goes out only when no reply could be taken for its own', () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
      const unanswered = new Unanswered();
      const queue: { request: Span; fate: string }[] = [];
      const send = (wanted: Span, fate: string, replies: number) => {
        const doubted = unanswered.inDoubt(wanted);
        if (!doubted) expect(queue.filter(({ request }) => request.count === wanted.count)).toEqual([]);
        const request = doubted ? unanswered.markerFor(wanted) : wanted;
        unanswered.asked(request);
        if (fate !== 'lost') queue.push({ request, fate });
        for (const done of queue.splice(0, replies)) {
          if (done.fate === 'refused') unanswered.refused(1);
          else unanswered.answered(done.request);
        }
        return doubted;
      };
      const span = (count: number): Span => ({ unitId: 1, table: 'holding', address: 0, count });
      for (const { count, fate, replies } of steps) send(span(count), fate, replies);

      // Once the device is well, reading resumes within a few requests.
      const doubts = [1, 2, 3, 4, 5, 6].map(() => send(span(2), 'answered', Number.POSITIVE_INFINITY));
      expect(doubts.at(-1)).toBe(false);
    }),
    { numRuns: 300 },
  );
});
