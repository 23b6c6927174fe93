import type { Arrival, Forecast } from '../../../infer/forecast.js';
import { type DisplayUnits, NO_VALUE } from '../../display-units.js';
import { duration, inWords } from '../../words.js';
import { byId, type Child, el, fill } from '../dom.js';
import { choices, chosenHorizon } from './choices.js';
import type { Rig } from './rig.js';

/** A bit nearer to the bottom than this is not worth a figure of its own. */
const OFF_BOTTOM_M = 0.5;

function tile(name: string, label: string, value: Child[], note: Child): HTMLElement {
  return el(`.card.tile.${name}`, el('h2', label), el('.value', ...value), el('.note', note));
}

/** Sets the numbers of a text large, and the units small. */
function large(text: string): Child[] {
  return text.split(' ').map((part) => (/^[\d,.<–-]+$/.test(part) ? part : el('small', ` ${part} `)));
}

function stateTile(rig: Rig): HTMLElement {
  const { state, drilling, link, moment } = rig;
  const formation = link === 'live' ? moment?.channels.formation : null;
  const words = state ? inWords(state) : NO_VALUE;
  return tile(`state.${drilling ? 'drilling' : ''}`, 'Rig state', [words], formation ? String(formation) : null);
}

function depthTile(rig: Rig, units: DisplayUnits): HTMLElement {
  const [hole, bit] = [rig.holeDepth, rig.now('bit_depth')];
  const lifted = hole !== null && bit !== null && hole - bit > OFF_BOTTOM_M;
  const note = lifted ? `Bit at ${units.text('bit_depth', bit, 1)}` : rig.drilling && 'On bottom';
  return tile('depth', 'Hole depth', large(units.text('hole_depth', hole, 1)), note);
}

/** Many rigs send no ROP, and the last metre's is then the newest that can be stated. */
function ropTile(rig: Rig, units: DisplayUnits): HTMLElement {
  const [sensed, last] = [rig.now('rop'), rig.forecast?.measured_m_h];
  const lastMetre = `Last ${units.length(1)}`;
  if (rig.drilling && sensed === null) {
    const expected = rig.forecast?.expected_m_h;
    const note = expected ? `Expected ${units.figure('rop', expected)}` : null;
    return tile('rop', `ROP, ${lastMetre.toLowerCase()}`, large(units.text('rop', last)), note);
  }
  const now = rig.drilling ? sensed : rig.state === null ? null : 0;
  const note = last === undefined ? null : `${lastMetre}: ${units.figure('rop', last)}`;
  return tile('rop', 'ROP now', large(units.text('rop', now)), note);
}

function forecastTile({ forecast, link }: Rig, units: DisplayUnits): HTMLElement {
  const ahead = forecast?.ahead[chosenHorizon()];
  const range = ahead && `${units.figure('rop', ahead.low_m_h)} to ${units.figure('rop', ahead.high_m_h)}`;
  const note = range ? el('b', range) : link === 'live' && 'Waiting for new hole';
  return tile(
    'forecast',
    `Forecast, next ${units.length(choices.ahead.value)}`,
    large(units.text('rop', ahead?.rop_m_h)),
    note,
  );
}

/** An arrival is timed from the forecast's depth, so the hole made since then is taken off. It stands still off bottom. */
function timesLeft(arrival: Arrival, { depth_m }: Forecast, holeDepth: number): string[] {
  const share = Math.max(0, Math.min(1, (arrival.depth_m - holeDepth) / (arrival.depth_m - depth_m || 1)));
  const { minutes, low_minutes, high_minutes } = arrival;
  return [minutes, low_minutes, high_minutes].map((whole) =>
    whole * share < 1 ? '<1 min' : duration(60 * whole * share),
  );
}

function arrivalTile({ forecast, holeDepth }: Rig, goal: 'stand' | 'target', units: DisplayUnits): HTMLElement {
  const label = goal === 'stand' ? 'To end of stand' : 'To target';
  const arrival = forecast?.eta[goal];
  if (!forecast || !arrival) {
    return tile(goal, label, [NO_VALUE], forecast && (goal === 'stand' ? 'Not placed yet' : 'No target ahead'));
  }
  const [likely, soonest, latest] = timesLeft(arrival, forecast, holeDepth ?? forecast.depth_m);
  const short = (text: string): string => text.replace(/( h \d+) min/, '$1');
  const from = /^\S+ min$/.test(latest) ? soonest.replace(' min', '') : short(soonest);
  return tile(goal, `${label}, ${units.length(arrival.depth_m)}`, large(short(likely)), `${from} to ${short(latest)}`);
}

export function showFigures(rig: Rig, units: DisplayUnits): void {
  fill(
    byId('figures'),
    stateTile(rig),
    depthTile(rig, units),
    ropTile(rig, units),
    forecastTile(rig, units),
    arrivalTile(rig, 'stand', units),
    arrivalTile(rig, 'target', units),
  );
}
