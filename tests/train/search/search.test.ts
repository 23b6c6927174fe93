import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SEARCH_METHODS, search } from '../../../src/train/search/search.js';
import { PAPER_SPACE, type Point } from '../../../src/train/search/space.js';

const WANTED = { batch: 64, learningRate: 0.005, dropout1: 0.2, dropout2: 0.4 };
const bowl = async (point: Point) =>
  Object.entries(WANTED).reduce((sum, [name, wanted]) => sum + Math.log(Number(point[name]) / wanted) ** 2, 0);

test("the paper's grid has 625 points, and its swarm finds the best of them in far fewer trials", async () => {
  const [grid, swarm] = await Promise.all(
    (['grid', 'pso'] as const).map((method) => search(PAPER_SPACE, bowl, { method })),
  );
  expect(grid.trials).toHaveLength(625);
  expect([grid.best.point, swarm.best.point]).toEqual([WANTED, WANTED]);
  expect(swarm.trials.length).toBeLessThan(625 / 2);
});

test('over ranges, a swarm ends nearer the minimum than as many random trials', async () => {
  const share = { low: 0.01, high: 0.9 };
  const space = {
    batch: { low: 8, high: 512, log: true, whole: true },
    learningRate: { low: 1e-4, high: 1, log: true },
    dropout1: share,
    dropout2: share,
  };
  const swarm = await search(space, bowl, { method: 'pso' });
  const random = await search(space, bowl, { method: 'random', trials: swarm.trials.length });
  expect(swarm.best.score).toBeLessThan(random.best.score / 10);
  expect(random.trials.every(({ point }) => Number.isInteger(point.batch))).toBe(true);
});

test.for(SEARCH_METHODS)('%s tries no point twice, and the same points however many run at once', async (method) => {
  let [running, busiest, calls] = [0, 0, 0];
  const uneven = async (point: Point) => {
    busiest = Math.max(busiest, ++running);
    for (let turn = calls++ % 3; turn >= 0; turn--) await nextTurn();
    running--;
    return bowl(point);
  };
  const together = await search(PAPER_SPACE, uneven, { method, trials: 60, concurrency: 4 });
  expect(together).toEqual(await search(PAPER_SPACE, bowl, { method, trials: 60 }));
  expect([busiest, calls, new Set(together.trials.map(({ point }) => JSON.stringify(point))).size]).toEqual([
    4, 60, 60,
  ]);
});

test('a trial that gives NaN never wins', async () => {
  const { best } = await search({ x: [1, 2, 3] }, async ({ x }) => (x === 1 ? Number.NaN : Number(x)), {
    method: 'grid',
  });
  expect(best).toEqual({ point: { x: 2 }, score: 2 });
});
