import { expect, onTestFinished, test, vi } from 'vitest';
import { RigTracker } from '../../src/drilling/rig-tracker.js';
import { InputWatch } from '../../src/gateway/input-watch.js';
import { counting, drillingSamples } from '../support/gateway.js';

function watching() {
  const events: string[] = [];
  const watch = new InputWatch(({ type }) => events.push(type));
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

test('metres that come faster than a bit can drill give no rows, one event, and a problem until they slow', () => {
  const { watch, problems } = watching();
  const tracker = new RigTracker();
  const [depths, events, seen] = [[], [], new Set()];
  let time = 0;
  for (const sample of drillingSamples(30)) {
    time += sample.hole_depth < 1010 ? 600 : 5000;
    const output = tracker.push({ ...sample, time });
    for (const event of output.events) {
      events.push(event.type);
      watch.event(event);
    }
    for (const { depth, rop } of output.rows) {
      expect(rop).toBeLessThan(80);
      depths.push(depth);
      watch.row();
    }
    for (const problem of problems()) seen.add(problem);
  }
  expect(depths).toEqual(counting(1011, 1030));
  expect(events).toEqual(['depth_too_fast']);
  expect([...seen]).toEqual([expect.stringContaining('time channel')]);
  expect(problems()).toEqual([]);
});
