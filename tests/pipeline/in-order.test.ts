import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { InOrder } from '../../src/pipeline/in-order.js';

test("an event waits with its sample's forecast, so that no commit comes between it and the checkpoint", async () => {
  const [order, given] = [new InOrder(), []];
  let answer: (forecast: string) => void;
  order.together(() => {
    order.add(() => given.push('event'));
    order.add((forecast) => given.push(forecast), new Promise((resolve) => (answer = resolve)));
    order.add(() => given.push('checkpoint'));
  });
  await nextTurn();
  expect(given).toEqual([]);
  answer('forecast');
  await order.done;
  expect(given).toEqual(['event', 'forecast', 'checkpoint']);
});
