// Simulated wells, each with a random mixture of a recorder's and a link's faults, and how the pipeline's rows compare
// with their truth. The tests and bench/faults.mjs share it.
import { Random } from '../dist/learn/random.js';
import { Pipeline } from '../dist/pipeline/pipeline.js';
import { deliver } from '../dist/simulate/rig/link.js';
import { record } from '../dist/simulate/rig/recorder.js';
import { SimulatedRig } from '../dist/simulate/rig/simulated-rig.js';

const FOOT_M = 0.3048;
const SENSORS = ['wob', 'rpm', 'torque', 'flow_in', 'hookload', 'spp'];
const TICK_MS = 200;
/** The bit is known to be drilling again once it has made this much hole, which is 0.1 ft. */
const RESUME_M = FOOT_M / 10;

/** Draws the faults for samples `stepS` apart, of a hole from `top` that is `metres` long and takes `seconds`. */
export function drawFaults(random, { stepS, top, metres, seconds }) {
  const chance = (share) => random.next() < share;
  const pick = (...items) => items[random.below(items.length)];
  const depth = () => top + random.between(0.15, 0.8) * metres;
  const stall = (forS) => ({ fromS: random.between(0.1, 0.7) * seconds, forS, perS: pick(2000, 20 / stepS) });
  const recorder = {
    depthStepM: pick(undefined, undefined, 0.01, FOOT_M / 10, FOOT_M),
    channels: [
      'hole_depth',
      'rop',
      ...SENSORS,
      ...(chance(0.8) ? ['bit_depth'] : []),
      ...(chance(0.7) ? ['block_position'] : []),
    ],
    ropLagS: pick(undefined, 120),
    tallyErrors: chance(0.15) ? [{ atM: depth(), errorM: pick(28, 9.5), forS: 60 }] : [],
  };
  const link = pick('plain', 'untimed', 'skew', 'two sources', 'batches', 'on change');
  if (link === 'on change') recorder.deadband = 0.02;
  if (link !== 'untimed' && chance(0.2)) recorder.wrongStamps = [{ atM: depth(), aheadS: 43_200 }];
  const routes = {
    plain: () => [{ stalls: [stall(pick(25, 600))] }],
    untimed: () => [{ untimed: true, stalls: [stall(25), stall(pick(5, 25, 90))] }],
    skew: () => [
      { channels: ['hole_depth'], every: Math.max(1, Math.floor(pick(5, 5, 10, 30) / stepS)) },
      { skewS: pick(-3, 3), source: pick(0, 1) },
    ],
    'two sources': () => {
      const outage = stall(3600);
      return [
        { stalls: [{ ...outage, perS: 2000 }] },
        { source: 1, channels: SENSORS, stalls: [{ ...outage, forS: 3600 + pick(0, 4) }] },
      ];
    },
    batches: () => [{ batchS: 60 }, { channels: SENSORS, batchS: 60 }].sort(() => pick(-1, 1)),
    'on change': () => [{}],
  }[link]();
  return { link, recorder, routes };
}

/** Gives the deliveries to a pipeline as a gateway would, with the wall clock's ticks between them. */
export function throughPipeline(deliveries, settings = {}) {
  const got = { rows: [], events: [] };
  const sources = Array.from({ length: 1 + Math.max(...new Set(deliveries.map(({ source }) => source))) }, () => ({
    resumes: true,
  }));
  const pipeline = new Pipeline({ sources, ...settings }, ({ row, event }) => {
    if (row) got.rows.push(row);
    if (event) got.events.push(event);
  });
  let ticked = deliveries[0].arrival;
  for (const { arrival, source, reading } of deliveries) {
    // In a silence, ticks that are ever further apart do as well, and cost less.
    for (let stepMs = TICK_MS; ticked + stepMs <= arrival; stepMs *= 1.5) {
      ticked += stepMs;
      pipeline.tick(ticked);
    }
    ticked = Math.max(ticked, arrival - TICK_MS);
    pipeline.take(reading, source, arrival);
  }
  void pipeline.end();
  return got;
}

export function undisturbed(samples) {
  return throughPipeline(samples.map((reading) => ({ arrival: reading.time, source: 0, reading })));
}

export function throughFaults(samples, { recorder, routes }) {
  return throughPipeline(deliver(record(samples, recorder), routes));
}

const betweenDepthsM = (faults, stepS, rop) => (rop * stepS * (faults.routes[0].every ?? 1)) / 3600;

/**
 * How far a row's ROP may be out: 10%, or what the sampling allows if that is more. Each end of a metre is known only
 * to a step of the depth, and to the hole made between two depths where ROP changes meanwhile.
 */
export function allowance(faults, stepS, rop) {
  return Math.max(0.1, (faults.recorder.depthStepM ?? 0) + 2 * betweenDepthsM(faults, stepS, rop));
}

/**
 * Compares rows with `truth`, which has each metre's `rop` and `wob` by the depth of its bottom. `startShare` is the
 * share of a metre's time that went on its first 0.1 ft after a stop, which a row leaves out. `stepShare` gives
 * the share that the sampling leaves in doubt: the slowest step of the depth at an end, and one sample for each stop.
 */
export function judge({ rows, events }, truth, calm, faults, stepS) {
  const tally = { metres: truth.size, given: 0, within10: 0, slowEnds: 0, wrongRop: [], wrongWob: [], falseBreaks: [] };
  const seen = new Set();
  for (const { depth, rop, readings } of rows) {
    const near = [-1, 0, 1].flatMap((offset) => truth.get(depth + offset) ?? []);
    const own = truth.get(depth);
    if (!own) continue;
    if (!seen.has(depth)) tally.given++;
    seen.add(depth);
    const fastest = Math.max(rop, own.rop);
    const allowed = allowance(faults, stepS, fastest) + (own.startShare ?? 0);
    const error = Math.abs(Math.log(rop / own.rop));
    if (error <= 0.1) tally.within10++;
    if (error > allowed) {
      const stepShare = own.stepShare?.(faults.recorder.depthStepM ?? 0, stepS) ?? 0;
      if (1 - Math.exp(-error) <= stepShare) tally.slowEnds++;
      else tally.wrongRop.push({ depth, rop, truth: own.rop, allowed });
    }
    // Another metre's WOB may count for as much of the row as its ends are uncertain, and few samples are noisy.
    const spread = Math.max(...near.map(({ wob }) => Math.abs(wob - own.wob)), own.wobSpread ?? 0);
    // A channel from another clock is joined by its last reading, which may be a sample old, from the metre above.
    const heldOver = Math.min(1, betweenDepthsM(faults, stepS, fastest)) * (truth.get(depth - 1)?.wobSpread ?? 0);
    const wobAllowed =
      0.08 * Math.abs(own.wob) + 3 + Math.min(1, 2 * allowed) * spread + (faults.link === 'skew' ? heldOver : 0);
    const mayLack =
      own.wob === undefined ||
      own.wobMayLack ||
      allowed > 0.5 ||
      faults.recorder.tallyErrors.some(({ atM }) => depth > atM && depth < atM + 4) ||
      depth <= Math.min(...truth.keys()) + 2;
    if (readings.wob === undefined ? !mayLack : Math.abs(readings.wob - own.wob) > wobAllowed) {
      tally.wrongWob.push({ depth, wob: readings.wob, truth: own.wob });
    }
  }
  // A break is false unless the undisturbed well has one there, or the true ROP did rise by a fifth, in itself
  // or for its WOB. The well's last part of a metre has no truth to judge by.
  const outdoes = (now, before) => now?.rop * Math.max(1, before?.wob / now?.wob || 1) > 1.2 * before?.rop;
  const rose = (depth) =>
    [0, 1].some((on) => [1, 2, 3].some((back) => outdoes(truth.get(depth + on), truth.get(depth + on - back))));
  const breaksOf = (list) => list.filter(({ type }) => type === 'drilling_break').map(({ depth_m }) => depth_m);
  const calmBreaks = breaksOf(calm.events);
  // A wrong tally hides up to a minute's hole, and a true break in it is raised that much later.
  const nearM = faults.recorder.tallyErrors.length > 0 ? 4 : 2;
  tally.falseBreaks = breaksOf(events).filter(
    (depth) =>
      truth.has(Math.ceil(depth)) &&
      !rose(Math.ceil(depth)) &&
      !calmBreaks.some((other) => Math.abs(other - depth) <= nearM),
  );
  return tally;
}

/** Drills the well of this seed, and returns its faults and how its rows came out. */
export function faultyWell(seed, metres = 40) {
  const random = new Random(seed);
  const pick = (...items) => items[random.below(items.length)];
  const stepS = random.next() < 0.03 ? pick(0.02, 0.2) : pick(1, 1, 2, 4, 5, 10, 30);
  const top = 1000 + random.below(2000);
  const length = stepS < 1 ? Math.max(6, metres * stepS) : metres;
  const options = {
    seed,
    startDepth: top,
    standLength: pick(28.3, 9.4),
    rock: pick('layered', 'interbedded'),
    trips: false,
  };
  // The truth is followed at least once a second, and the recorder takes every so many of its samples.
  const fineS = Math.min(1, stepS);
  const rig = new SimulatedRig({ ...options, stepS: fineS });
  const [samples, truth] = [[], new Map()];
  const opened = (fromS) => ({ fromS, startS: 0, wobS: 0, least: Number.POSITIVE_INFINITY, most: 0 });
  let open = opened(0);
  for (let count = 0, beforeS = 0, stoppedAt = 0; rig.truth.holeDepth < top + length + 0.9; count++) {
    const sample = rig.next();
    if (count % Math.round(stepS / fineS) === 0) samples.push(sample);
    const { holeDepth, onBottomS, rop, wob } = rig.truth;
    open.wobS += wob * (onBottomS - beforeS);
    if (rop > 0) [open.least, open.most] = [Math.min(open.least, wob), Math.max(open.most, wob)];
    if (rop === 0) stoppedAt = holeDepth;
    else if (holeDepth - stoppedAt < RESUME_M) open.startS += onBottomS - beforeS;
    beforeS = onBottomS;
    const pastM = holeDepth - (top + truth.size + 1);
    if (pastM < 0) continue;
    const toS = onBottomS - (rop > 0 ? (3600 * pastM) / rop : 0);
    truth.set(top + truth.size + 1, {
      rop: 3600 / (toS - open.fromS),
      wob: open.wobS / (toS - open.fromS),
      wobSpread: open.most - open.least,
      startShare: open.startS / (toS - open.fromS),
    });
    open = opened(toS);
  }
  const faults = drawFaults(random, {
    stepS,
    top,
    metres: length,
    seconds: (samples.at(-1).time - samples[0].time) / 1000,
  });
  const got = throughFaults(samples, faults);
  const hasBreaks = got.events.some(({ type }) => type === 'drilling_break');
  const calm = hasBreaks ? undisturbed(samples) : got;
  return { seed, stepS, options, faults, got, truth, ...judge(got, truth, calm, faults, stepS) };
}
