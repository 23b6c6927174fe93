import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DisplayUnits } from '../../src/drilling/display-units.js';
import { HORIZONS_M } from '../../src/features/horizons.js';
import { Rig } from '../../src/web/browser/page/rig.js';
import { curvesOf } from '../../src/web/charts/track-curves.js';
import { marksOf } from '../../src/web/marks.js';
import { wellTracks } from '../../src/web/well-tracks.js';

const units = new DisplayUnits('metric');

/** Each forecast's value is the depth at which it was made. */
const metre = (depth: number, run = 1, rop = 20) => ({
  run,
  depth,
  rop,
  ahead: HORIZONS_M.map(() => [depth, depth - 0.5, depth + 0.5]),
});
const event = (type: string, depth_m: number, detail = {}) => ({ type, time: null, depth_m, message: '', detail });

test('a forecast is drawn at the bottom of the stretch that it was for, beside that ROP, and never across runs', () => {
  const step = fc.record({ skip: fc.constantFrom(1, 1, 1, 1, 2, 15), rop: fc.integer({ min: 1, max: 200 }) });
  const steps = fc.array(step, { minLength: 40, maxLength: 90 });
  fc.assert(
    fc.property(steps, fc.nat(3), fc.nat(90), (drawn, horizon, firstRunRows) => {
      let depth = 1000;
      const metres = drawn.map(({ skip, rop }, at) => {
        depth += skip;
        return metre(depth, at < firstRunRows ? 1 : 2, rop);
      });
      const chart = wellTracks(metres, { units, horizon, withOutlook: false });
      const [, forecast, drilled] = chart.tracks[0].curves;
      for (const { depth: bottom, run } of metres) {
        const [at, top] = [chart.index.indexOf(bottom), bottom - HORIZONS_M[horizon]];
        expect(forecast.values[at]).toBe(metres.some((one) => one.depth === top && one.run === run) ? top : null);
        const stretch = metres.filter((one) => one.depth > top && one.depth <= bottom);
        const hours = stretch.reduce((sum, { rop }) => sum + 1 / rop, 0);
        if (forecast.values[at] !== null && stretch.length === HORIZONS_M[horizon]) {
          expect(drilled.values[at]).toBeCloseTo(stretch.length / hours);
        }
      }
    }),
    { numRuns: 40 },
  );
});

test('a curve is broken across each gap, however much hole is in view', () => {
  for (const length of [10, 300]) {
    const metres = Array.from({ length: 6 * length }, (_, at) => metre(1000 + at + 40 * Math.floor(at / length)));
    const { index, tracks } = wellTracks(metres, { units, horizon: 0, withOutlook: false });
    const { paths } = curvesOf({ ...tracks[0], curves: tracks[0].curves.slice(0, 1) }, index, [1000, 3000]);
    expect(paths.at(-1).props.d.match(/M/g)).toHaveLength(6);
  }
});

test('only the latest forecast runs on ahead of the bit', () => {
  const { index, tracks } = wellTracks([metre(1001), metre(1002)], { units, horizon: 0, withOutlook: true });
  const [measured, , , outlook] = tracks[0].curves;
  expect(index).toEqual([1001, 1002, 1003, 1007, 1012, 1032]);
  expect(measured.values).toEqual([20, 20, null, null, null, null]);
  expect(outlook.band.high).toEqual([null, ...Array(5).fill(1002.5)]);
});

test("a sidetrack replaces the old hole and its marks, and the gateway's own events are not marked", () => {
  const rig = new Rig();
  const connection = (depth: number) => event('connection', depth, { duration_s: 300 });
  rig.take.metres({ seq: 5, metres: [metre(100), metre(200), metre(300), metre(151, 2), metre(152, 2)] });
  const later = [event('new_run', 150), event('model_changed', 151), event('sensor_frozen', 152, { channel: 'wob' })];
  rig.take.events({ seq: 5, events: [connection(100), connection(200), ...later] });
  expect(rig.metres.map(({ depth }) => depth)).toEqual([100, 151, 152]);
  expect(marksOf(rig.metres, rig.holeEvents, units)).toEqual([
    { kind: 'bit', at: 150, label: 'Run 2' },
    { kind: 'connection', at: 100, label: 'Conn. 5.0 min' },
    { kind: 'alert', at: 152, label: 'Sensor frozen: WOB' },
  ]);
  rig.take.start({ stream: 'another store', resumed: false });
  expect([rig.metres, rig.holeEvents]).toEqual([[], []]);
});
