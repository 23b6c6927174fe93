// Real time logs, sent through the same faults as the simulated wells, and judged against what they give undisturbed.
import { RigTracker } from '../dist/drilling/rig-tracker.js';
import { Random } from '../dist/learn/random.js';
import { drawFaults, judge, throughFaults, undisturbed } from './faulty-wells.mjs';

/** For each metre by its bottom: its timed stretches, the depths at which they break off, and its WOB readings. */
function metresOf(samples) {
  const tracker = new RigTracker();
  const metres = new Map();
  for (const sample of samples) {
    tracker.push(sample);
    const { stretch } = tracker;
    if (!stretch) continue;
    for (let depth = Math.floor(stretch.from) + 1; depth - 1 < stretch.to; depth++) {
      if (!metres.has(depth)) metres.set(depth, { timed: [], stops: [], wobs: [] });
      const { timed, stops, wobs } = metres.get(depth);
      if (stretch.paceSPerM === null) stops.push(stretch.from, stretch.to);
      else timed.push(stretch);
      if (sample.wob !== undefined) wobs.push(sample.wob);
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

/** Returns a function that spoils these samples with the faults of a seed, and says how their rows came out. */
export function faultyLog(samples) {
  const calm = undisturbed(samples);
  const metres = metresOf(samples);
  const truth = new Map(
    calm.rows.map(({ depth, rop, readings }) => {
      const { wobs } = metres.get(depth);
      const stepShare = (stepM) => (longestStepS(metres, depth, stepM) * rop) / 3600;
      return [depth, { rop, wob: readings.wob, wobSpread: Math.max(...wobs) - Math.min(...wobs), stepShare }];
    }),
  );
  const seconds = (samples.at(-1).time - samples[0].time) / 1000;
  const stepS = seconds / samples.length;
  return (seed) => {
    const faults = drawFaults(new Random(seed), { stepS, top: calm.rows[0].depth, metres: calm.rows.length, seconds });
    return { seed, stepS, faults, ...judge(throughFaults(samples, faults), truth, calm, faults, stepS) };
  };
}
