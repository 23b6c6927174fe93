import { expect, onTestFinished, test, vi } from 'vitest';
import { InputWatch } from '../../src/gateway/input-watch.js';

function watching() {
  const events: string[] = [];
  const watch = new InputWatch(300, ({ type }) => events.push(type));
  return { watch, events, problems: () => watch.problems.filter(Boolean) };
}

test('a redelivery raises nothing, and old samples that go on raise one event', () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { watch, events } = watching();
  for (let time = 0; time <= 2000; time++) watch.sample(time, 2000);
  for (let second = 0; second < 30; second++) {
    watch.sample(second, 2000);
    expect(events).toEqual(second < 10 ? [] : ['samples_ignored']);
    vi.advanceTimersByTime(1000);
  }
});

test('rows at the highest ROP are a problem only while they follow one another', () => {
  const { watch, events, problems } = watching();
  for (const rop of [300, 300, 40, 300, 300]) watch.row(rop);
  expect(events).toEqual([]);
  for (const rop of [300, 300]) watch.row(rop);
  expect(events).toEqual(['depth_too_fast']);
  expect(problems()).toEqual([expect.stringContaining('time channel')]);
  watch.row(40);
  expect(problems()).toEqual([]);
});
