import { expect, test } from 'vitest';
import { faultyLog } from '../../bench/faulty-logs.mjs';
import { faultyWell, throughFaults } from '../../bench/faulty-wells.mjs';
import { openLog } from '../../src/ingest/files/log.js';
import { replayLog } from '../../src/ingest/files/replay.js';
import { expectRop, only, roundDepths, Script, span } from '../drilling/script.js';
import { needRealData } from '../support/machine.js';
import { recordsOf } from '../support/pipeline.js';

const FOOT_M = 0.3048;
const SENSORS = ['wob', 'rpm', 'torque', 'flow_in', 'hookload', 'spp'];
const depthsOf = ({ rows }) => rows.map(({ depth }) => depth);
const typesOf = ({ events }) => events.map(({ type }) => type);
const lively = (second: number) => ({
  wob: 100 + Math.sin(second),
  hookload: 900 + Math.cos(second),
  torque: 12 + Math.sin(second / 2),
  spp: 15_000 + 20 * Math.sin(second / 3),
});

/** Twenty metres, each with its own WOB. */
function steppedWob() {
  const script = new Script(1, 1000);
  for (let metre = 0; metre <= 20; metre++) script.drill(metre < 20 ? 1 : 0.2, 60, { wob: 50 + 5 * metre });
  return script.samples;
}

async function recordsIn(path: string) {
  const records = [];
  for await (const batch of replayLog(await openLog(path))) records.push(...batch);
  const of = (kind: string, field = kind) =>
    records.filter((record) => record.kind === kind).map((record) => record[field]);
  return { samples: of('sample'), rows: of('row'), events: of('event'), states: of('state', 'span') };
}

test('mixtures of faults give right rows for 95% of metres, and no drilling break', () => {
  const wells = Array.from({ length: 40 }, (_, seed) => faultyWell(seed + 1, 30));
  for (const fault of ['wrongRop', 'wrongWob', 'falseBreaks']) expect(wells.flatMap((well) => well[fault])).toEqual([]);
  const total = (key: string) => wells.reduce((sum, well) => sum + well[key], 0);
  expect(total('given')).toBeGreaterThan(0.95 * total('metres'));
  expect(total('within10')).toBeGreaterThan(0.95 * total('metres'));
  expect(new Set(wells.map(({ faults }) => faults.link)).size).toBe(6);
});

test.for([true, false])(
  'in whole feet, ROP that falls from 45 to 5 m/h with little weight is 5 m/h (block: %s)',
  (block) => {
    const light = (second: number) => ({ wob: 5 + 3 * Math.sin(second / 15) });
    const { samples } = new Script().drill(10, 45, light).drill(9, 5, light).drill(0.1, 5, light);
    const channels = ['hole_depth', 'bit_depth', 'wob', 'rpm', 'flow_in', ...(block ? ['block_position'] : [])];
    const got = recordsOf(only(roundDepths(samples, FOOT_M), ...channels));
    expectRop(
      got.rows.filter(({ depth }) => depth > 1011),
      5,
      0.03,
    );
    expect(depthsOf(got).slice(-8)).toEqual(span(1012, 1019));
    expect(typesOf(got)).not.toContain('drilling_break');
  },
);

test.for([5, 25, 200])('packets with no times that are held for %s s and then delivered keep their ROP', (forS) => {
  const got = throughFaults(steppedWob(), {
    recorder: {},
    routes: [{ untimed: true, stalls: [{ fromS: 620, forS }] }],
  });
  expect([depthsOf(got), typesOf(got)]).toEqual([span(1001, 1020), []]);
  expectRop(got.rows, 60, 0.02);
});

test('packets with no times that always come ten at once keep their ROP', () => {
  const { rows } = throughFaults(steppedWob(), { recorder: {}, routes: [{ untimed: true, batchS: 10 }] });
  expect(depthsOf({ rows }).slice(-18)).toEqual(span(1003, 1020));
  expectRop(rows.slice(-18), 60, 0.02);
});

test('packets with no times keep their ROP when the link stalls again as it catches up', () => {
  const stalls = [
    { fromS: 650, forS: 25 },
    { fromS: 620, forS: 45 },
  ];
  expectRop(throughFaults(steppedWob(), { recorder: {}, routes: [{ untimed: true, stalls }] }).rows, 60, 0.02);
});

test('a hole depth every 5 s and a bit depth from a clock 3 s behind give every metre', () => {
  const routes = [{ channels: ['hole_depth'], every: 5 }, { skewS: -3 }];
  const got = throughFaults(steppedWob(), { recorder: {}, routes });
  expect([depthsOf(got), typesOf(got)]).toEqual([span(1001, 1020), []]);
  expectRop(got.rows, 60);
});

test.for([true, false])(
  'a hole depth every 30 s, among other readings each second, gives every metre (block: %s)',
  (block) => {
    const script = new Script().drill(3.5, 60);
    for (const waitS of [1, 8, 15, 22])
      script.circulate(waitS).ream(-3).slips(480, 9).circulate(60).ream(3).drill(9, 60);
    const channels = ['hole_depth', 'bit_depth', ...SENSORS, ...(block ? ['block_position'] : [])];
    const routes = [{ channels: ['hole_depth'], every: 30 }, {}];
    const got = throughFaults(script.samples, { recorder: { channels, depthStepM: 0.01 }, routes });
    expect(got.rows.length).toBeGreaterThanOrEqual(37);
    expect(typesOf(got)).toEqual(span(1, 4).map(() => 'connection'));
    expectRop(got.rows, 60, 0.1);
  },
);

test('a depth that goes on growing just after the weight came off keeps the connection out of the WOB', () => {
  const { samples } = new Script().drill(2.5).connection().drill(1.6);
  const routes = [{ channels: ['hole_depth'] }, { skewS: -5, source: 1 }];
  const { rows } = throughFaults(samples, { recorder: { channels: ['hole_depth', ...SENSORS] }, routes });
  expect(rows.map(({ readings }) => readings.wob)).toEqual(span(1, 4).map(() => expect.closeTo(100, -1)));
});

test.for([
  ['depth', [{ batchS: 60 }, { channels: SENSORS, batchS: 60 }]],
  ['WOB', [{ channels: SENSORS, batchS: 60 }, { batchS: 60 }]],
])('batches of a minute on two topics, %s first, give each metre its own WOB', ([, routes]) => {
  const { rows } = throughFaults(steppedWob(), { recorder: {}, routes });
  expect(rows.slice(1).map(({ readings }) => Math.round(readings.wob))).toEqual(
    span(1, 19).map((metre) => 50 + 5 * metre),
  );
});

test('sensors that send only changes keep steady RPM and flow, show a slide, and leave no gap', () => {
  const { samples } = new Script().drill(9.5).connection().drill(5, 15, { rpm: 0 }).connection().drill(5.6);
  const got = throughFaults(samples, { recorder: { deadband: 0, depthStepM: FOOT_M / 10 }, routes: [{}] });
  expect(depthsOf(got)).toEqual(span(1001, 1020));
  expect(got.rows.filter(({ readings }) => readings.flow_in !== 3000 || readings.rpm === undefined)).toEqual([]);
  expect(got.rows.filter(({ slideShare }) => slideShare > 0.99).map(({ depth }) => depth)).toEqual(span(1011, 1014));
  expect(typesOf(got)).toEqual(['connection', 'connection']);
});

test.for([60, 900])(
  'a depth that reads 28 m too deep for %s s, and is put right, does not stop the forecasts',
  (forS) => {
    const { samples } = new Script().drill(25);
    const got = throughFaults(samples, {
      recorder: { tallyErrors: [{ atM: 1005.5, errorM: 28, forS }] },
      routes: [{}],
    });
    expect(depthsOf(got).slice(-11)).toEqual(span(1015, 1025));
    if (forS === 60) expect([depthsOf(got), typesOf(got)]).toEqual([span(1001, 1025), []]);
    expectRop(got.rows, 30, 0.02);
  },
);

test.for([1, 20])('%s samples stamped 12 h ahead cost no forecast, and nor does a sidetrack after them', (count) => {
  const { samples } = new Script().drill(10).correctDepth(-200).drill(20).connection().drill(30);
  const wrong = samples.map((sample, at) =>
    at >= 500 && at < 500 + count ? { ...sample, time: sample.time + 43_200_000 } : sample,
  );
  const got = recordsOf(wrong);
  expect(depthsOf(got)).toEqual([...span(1001, 1010), ...span(811, 860)]);
  expect(got.samples.length).toBe(samples.length - Number(count === 1));
  expect(got.pipeline.problems).toEqual([]);
});

test.for([[['bit_depth', 'block_position']], [['bit_depth']], [['block_position']], [[]]])(
  'a depth that is set back, and stands until it has caught up, adds no time (with %j)',
  ([positions]) => {
    const script = new Script().drill(2.4);
    const { hole } = script;
    const samples = script.drill(3.3).samples.map((sample) => {
      const set = sample.hole_depth > hole ? sample.hole_depth - 0.5 : sample.hole_depth;
      return { ...sample, bit_depth: set, hole_depth: Math.max(set, Math.min(hole, sample.hole_depth)) };
    });
    const got = recordsOf(only(samples, 'hole_depth', 'wob', 'rpm', ...positions));
    expectRop(got.rows, 30, 0.02);
    expect(depthsOf(got)).toEqual(span(1001, 1005).filter((depth) => positions.length > 0 || depth !== 1003));
  },
);

test('a lift of one metre that only the block shows is no drilling time, and its WOB is left out', () => {
  const script = new Script().drill(3.4, 30, { wob: 12 }).ream(-1).circulate(200).ream(1).drill(2, 30, { wob: 12 });
  const { rows } = recordsOf(only(roundDepths(script.samples, FOOT_M), 'hole_depth', 'block_position', 'wob', 'rpm'));
  expectRop(rows.slice(1), 30, 0.05);
  expect(rows.map(({ readings }) => readings.wob)).toEqual(Array(5).fill(expect.closeTo(12, 0)));
});

test('a WOB that is sent on change is kept when it steadies after an even ramp', () => {
  const script = new Script().drill(2, 30, { wob: 40 }).drill(0.25, 30, (second) => ({ wob: 40 + 4 * second }));
  const got = throughFaults(script.drill(4, 30, { wob: 160 }).samples, { recorder: { deadband: 0.02 }, routes: [{}] });
  expect(got.rows.slice(-3).map(({ readings }) => readings.wob)).toEqual([160, 160, 160]);
});

test('a stop is no drilling time, though the depth flickers in its last digit and the WOB is badly zeroed', () => {
  const script = new Script(30, 500.02)
    .drill(2, 1.2)
    .circulate(7200, (second) => ({ wob: 80, hole_depth: 502.02 + (second % 60 ? 5e-14 : 0) }));
  for (const channels of [['hole_depth'], ['hole_depth', 'wob']]) {
    const { rows } = recordsOf(only(script.drill(1.1, 1.2).samples, ...channels));
    expectRop(rows, 1.2, 0.02);
    expect(rows[2].connectionS).toBeCloseTo(7200, -2);
  }
});

test.for([0.5, 4])('drilling that goes on at 600 m/h gives forecasts, from depth alone at %s s', (stepS) => {
  const got = recordsOf(only(new Script(stepS).drill(3, 60).drill(30.2, 600).samples, 'hole_depth'));
  expect(depthsOf(got)).toEqual(span(1001, 1033));
  expectRop(got.rows.slice(6), 600);
});

test('the fastest real hole gives its forecasts when it arrives live', async (context) => {
  const { rows } = await recordsIn(needRealData(context, 'forge/well_16B.csv'));
  const fast = rows.filter(({ rop }) => rop > 300);
  const from = rows.indexOf(fast[0]) - 5;
  const hole = rows.slice(Math.max(0, from), rows.indexOf(fast.at(-1)) + 1).slice(0, 400);
  const script = new Script();
  for (const { rop } of hole) script.drill(1, rop);
  const got = recordsOf(only(script.samples, 'hole_depth', 'wob'));
  expect(hole.filter(({ rop }) => rop > 300).length).toBeGreaterThan(10);
  expect(got.rows.length).toBe(hole.length);
});

test.for([28, 9.5])(
  'a connection that adds %s m is one event with three phases, though the bit touches bottom',
  (pipeM) => {
    const script = new Script()
      .drill(3.3)
      .circulate(90, { wob: 60 })
      .ream(-3)
      .circulate(600)
      .ream(3)
      .drill(0.1)
      .ream(-3);
    const { events } = recordsOf(script.slips(300, pipeM).circulate(60).ream(3).drill(2).samples);
    const [duration_s, weight_to_slips_s, slips_to_slips_s, slips_to_weight_s] = [1092, 702, 300, 90].map((seconds) =>
      expect.closeTo(seconds, -1.5),
    );
    expect(events).toMatchObject([
      { type: 'connection', detail: { duration_s, weight_to_slips_s, slips_to_slips_s, slips_to_weight_s } },
    ]);
  },
);

test('slips are seen while the bit depth jitters, and `live` gives the phase', () => {
  const script = new Script().drill(2).ream(-1);
  const { bit } = script;
  const { pipeline } = recordsOf(
    script.slips(200, 0, (second) => ({ bit_depth: bit + 0.5 * Math.sin(second / 3) })).samples,
  );
  expect(pipeline.now(1)).toMatchObject({ state: 'in_slips', connection: { phase: 'slips_to_slips', seconds: 210 } });
});

test('the slips are out once the hook has the weight again, though the bit has not moved', () => {
  const script = new Script().drill(2).ream(-1).slips(200, 28);
  const { pipeline } = recordsOf(script.circulate(60, { rpm: 0, flow_in: 0, spp: 0 }).samples);
  expect(pipeline.now(1).state).toBe('idle');
});

test.for<[string, (script: Script) => unknown, string, string[]]>([
  ['sensor_out_of_range', (script) => script.drill(1, 30, { wob: -9.79e-218 }), 'byte order', ['wob']],
  ['sensor_out_of_range', (script) => script.drill(1, 30, { spp: 1.5e6 }), 'unit', ['spp']],
  ['sensor_frozen', (script) => script.drill(6, 30, (second) => ({ ...lively(second), wob: 97 })), 'address', ['wob']],
  ['readings_frozen', (script) => script.circulate(100, { wob: 100 }), 'PLC', ['wob', 'hole_depth']],
  [
    'depth_units_differ',
    (script) => script.drill(2, 30, () => ({ bit_depth: script.bit / FOOT_M })),
    'feet',
    ['hole_depth', 'bit_depth'],
  ],
  ['depth_too_fast', (script) => script.drill(40, 3000), 'time channel', []],
  [
    'no_forecasts',
    (script) => span(1, 9).map(() => script.unseen((rig) => rig.circulate(300).drill(0.9)).drill(0.05)),
    'Check',
    [],
  ],
])('%s stands as a problem that says what to do, until it clears', ([type, fault, advice, nulls]) => {
  const script = new Script().drill(2, 30, lively);
  fault(script);
  const during = recordsOf(script.samples);
  expect(during.pipeline.problems.map((problem) => problem.type)).toEqual([type]);
  expect(during.events.find((event) => event.type === type).message).toContain(advice);
  const { channels } = during.pipeline.now(1);
  expect(nulls.map((channel) => channels[channel])).toEqual(nulls.map(() => null));
  const after = recordsOf(script.drill(4, 30, lively).samples);
  expect([after.pipeline.problems, after.rows.at(-1).depth]).toEqual([[], Math.floor(script.hole)]);
  expect(after.events.filter(({ detail }) => detail.was === type)).toHaveLength(1);
});

test('a real connection with a long circulation takes 47 minutes, and real slips are seen through a jittering bit', async (context) => {
  const { events, states } = await recordsIn(needRealData(context, 'volve/drilling_4s_c.csv'));
  const connections = events.filter(({ type }) => type === 'connection');
  expect(connections.map(({ depth_m }) => Math.round(depth_m))).toEqual([1383, 1424, 1464, 1505, 1545]);
  expect(connections[4].detail.duration_s / 60).toBeCloseTo(47, 0);
  const minutes = (state: string) =>
    states
      .filter((each) => each.state === state && Math.round(each.top) === 1383)
      .reduce((sum, { from, to }) => sum + (to - from) / 60_000, 0);
  expect(minutes('in_slips')).toBeGreaterThan(11);
  expect(minutes('tripping')).toBeLessThan(1);
});

test('no stop in 19 real days at 30 s passes for drilling, and no correction for fast drilling', async (context) => {
  const { rows } = await recordsIn(needRealData(context, 'volve/F-9A_time_30s.csv'));
  expect(rows.length).toBeGreaterThan(770);
  expect(rows.filter(({ rop }) => rop < 0.5 || rop > 200)).toEqual([]);
});

test.for(['volve/drilling_4s_a.csv', 'volve/drilling_4s_b.csv', 'volve/drilling_4s_c.csv', 'pason/time_1s.csv'])(
  '%s agrees with itself through mixtures of faults',
  async (file, context) => {
    const { samples } = await recordsIn(needRealData(context, file));
    for (const run of [1, 9].map(faultyLog(samples))) {
      expect.soft(run).toMatchObject({ wrongRop: [], wrongWob: [], falseBreaks: [] });
      expect.soft(run.given).toBeGreaterThan(0.95 * run.metres - 2);
    }
  },
);
