// Real time logs, sent through the same faults as the simulated wells, and judged against what they give undisturbed.
import { RigTracker } from '../dist/drilling/rig-tracker.js';
import { Random } from '../dist/learn/random.js';
import { drawFaults, judge, throughFaults, undisturbed } from './faulty-wells.mjs';

function stretchesOf(samples) {
  const tracker = new RigTracker();
  return samples.flatMap((sample) => {
    tracker.push(sample);
    return tracker.stretch ? { ...tracker.stretch, time: sample.time, wob: sample.wob } : [];
  });
}

/** For each metre by its bottom: its timed stretches, the depths at which they break off, and its WOB readings. */
function metresOf(stretches) {
  const metres = new Map();
  for (const stretch of stretches) {
    for (let depth = Math.floor(stretch.from) + 1; depth - 1 < stretch.to; depth++) {
      if (!metres.has(depth)) metres.set(depth, { timed: [], stops: [], wobs: [] });
      const { timed, stops, wobs } = metres.get(depth);
      if (stretch.paceSPerM === null) stops.push(stretch.from, stretch.to);
      else timed.push(stretch);
      if (stretch.wob !== undefined) wobs.push(stretch.wob);
    }
  }
  return metres;
}

/** The most time that one step of the depth holds, at either end of a metre or beside a stop in it. */
function longestStepS(metres, depth, stepM) {
  const timed = new Set([-1, 0, 1].flatMap((offset) => metres.get(depth + offset)?.timed ?? []));
  const secondsFrom = (top) =>
    [...timed].reduce(
      (sum, { from, to, paceSPerM }) => sum + paceSPerM * Math.max(0, Math.min(to, top + stepM) - Math.max(from, top)),
      0,
    );
  const ends = [depth - 1, depth, ...metres.get(depth).stops];
  return Math.max(...ends.flatMap((end) => [secondsFrom(end - stepM), secondsFrom(end)]));
}

/** Cuts a log where its rows go back over the same depths, as after a tally is put right. */
function passesOf(samples, { rows }) {
  const cuts = rows.flatMap((row, at) => (row.depth <= rows[at - 1]?.depth ? (row.time + rows[at - 1].time) / 2 : []));
  const bounds = [Number.NEGATIVE_INFINITY, ...cuts, Number.POSITIVE_INFINITY];
  const stretches = stretchesOf(samples);
  return bounds.slice(1).map((until, at) => {
    const within = (list) => list.filter(({ time }) => time >= bounds[at] && time < until);
    const metres = metresOf(within(stretches));
    const truth = within(rows).map(({ depth, rop, readings }) => {
      const { timed, wobs } = metres.get(depth);
      const stops = timed.filter(({ from }, at) => from > timed[at - 1]?.to).length;
      const stepShare = (stepM, stepS) => ((longestStepS(metres, depth, stepM) + stops * stepS) * rop) / 3600;
      // A WOB that was read at one or two depths alone may rightly go to the next metre.
      const wobMayLack = wobs.length <= 2;
      const wobSpread = Math.max(0, Math.max(...wobs) - Math.min(...wobs));
      return [depth, { rop, wob: readings.wob, wobMayLack, wobSpread, stepShare }];
    });
    return { within, truth: new Map(truth) };
  });
}

/** Returns a function that spoils these samples with the faults of a seed, and says how their rows came out. */
export function faultyLog(samples) {
  const calm = undisturbed(samples);
  const passes = passesOf(samples, calm);
  const seconds = (samples.at(-1).time - samples[0].time) / 1000;
  const stepS = seconds / samples.length;
  return (seed) => {
    const faults = drawFaults(new Random(seed), { stepS, top: calm.rows[0].depth, metres: calm.rows.length, seconds });
    const { rows, events } = throughFaults(samples, faults);
    const [tally, ...later] = passes.map(({ within, truth }) =>
      judge({ rows: within(rows), events: within(events) }, truth, calm, faults, stepS),
    );
    for (const pass of later)
      for (const key in pass) tally[key] = tally[key].concat?.(pass[key]) ?? tally[key] + pass[key];
    return { seed, stepS, faults, ...tally };
  };
}
