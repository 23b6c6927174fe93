import { type DisplayUnits, NO_VALUE } from '../../../drilling/display-units.js';
import { figure } from '../../../drilling/figures.js';
import { duration, inWords } from '../../../drilling/words.js';
import { type Child, el, type Markup } from '../../markup.js';
import { byId, fill } from '../dom.js';
import { choices, chosenHorizon } from './choices.js';
import type { Rig } from './rig.js';

/** A bit nearer to the bottom than this is not worth a figure of its own. */
const OFF_BOTTOM_M = 0.5;
const LONGEST_IN_MINUTES = 99;
/** No figure needs to shrink further. A formation's name may, and is cut short instead. */
const LEAST_SHRINK = 0.6;

function tile(name: string, label: string, value: Child[], note: Child): Markup {
  return el(`.card.tile.${name}`, el('h2', label), el('.value', ...value), el('.note', note));
}

/** Sets the numbers of a text large, and the units small. */
function large(text: string): Child[] {
  return text.split(' ').map((part) => (/^[\d,.:<–-]+$/.test(part) ? part : el('small', ` ${part} `)));
}

/** Off bottom the state changes every few seconds, so it is written small, under a word that holds still. */
function stateTile({ state, activity, connection, tripping, moment }: Rig): Markup {
  const words = state && inWords(state);
  if (activity === 'drilling')
    return tile('state.drilling', 'Rig state', [words], String(moment?.channels.formation ?? ''));
  if (activity === 'connection' && connection)
    return tile('state', 'Rig state', ['Connection'], inWords(connection.phase));
  const headline = activity === 'trip' ? `Trip ${tripping ?? ''}` : activity ? 'Not drilling' : NO_VALUE;
  return tile('state', 'Rig state', [headline], words);
}

function depthTile(rig: Rig, units: DisplayUnits): Markup {
  const lifted = Number(rig.liftM) > OFF_BOTTOM_M && rig.activity !== 'trip';
  const note = lifted ? `Bit at ${units.text('bit_depth', rig.now('bit_depth'), 1)}` : rig.drilling && 'On bottom';
  return tile('depth', 'Hole depth', large(units.text('hole_depth', rig.holeDepth, 1)), note);
}

/** Many rigs send no ROP, and the last metre's is then the newest that can be stated. */
function ropTile(rig: Rig, units: DisplayUnits): Markup {
  const [sensed, last] = [rig.now('rop'), rig.forecast?.measured_m_h];
  const lastMetre = `Last ${units.stretch(1)}`;
  if (rig.drilling && sensed === null) {
    const expected = rig.forecast?.expected_m_h;
    const note = expected ? `Expected ${units.figure('rop', expected)}` : null;
    return tile('rop', `ROP, ${lastMetre.toLowerCase()}`, large(units.text('rop', last)), note);
  }
  const now = rig.drilling ? sensed : rig.state === null ? null : 0;
  const note = last === undefined ? null : `${lastMetre}: ${units.figure('rop', last)}`;
  return tile('rop', 'ROP now', large(units.text('rop', now)), note);
}

function connectionTile(seconds: number, { holeEvents }: Rig): Markup {
  const clock = (all: number): string => `${Math.floor(all / 60)}:${String(Math.floor(all % 60)).padStart(2, '0')}`;
  const last = holeEvents.findLast(({ type }) => type === 'connection')?.detail.duration_s;
  const note = typeof last === 'number' && `The last took ${clock(last)}`;
  return tile('running', 'Connection time', large(`${clock(seconds)} min`), note);
}

function forecastTile(rig: Rig, units: DisplayUnits): Markup {
  const { forecast, link, drilling } = rig;
  const ahead = forecast?.ahead[chosenHorizon()];
  const label = `Forecast, next ${units.stretch(choices.ahead.value)}`;
  if (!ahead) return tile('forecast', label, [NO_VALUE], link === 'live' && 'Waiting for new hole');
  const value = large(units.text('rop', ahead.rop_m_h));
  if (!drilling) return tile('forecast.aged', label, value, `Made ${duration(Number(rig.ageS(forecast.time)))} ago`);
  const range = `${units.figure('rop', ahead.low_m_h)} to ${units.figure('rop', ahead.high_m_h)}`;
  return tile('forecast', label, value, el('b', range));
}

/** Hours are decimal, since `14 h 29` would pass for a time of day. */
function timeFigure(minutes: number, inHours: boolean): string {
  if (inHours) return figure(minutes / 60, minutes < 10 * 60 ? 1 : 0);
  return minutes < 1 ? '<1' : figure(minutes, 0);
}

function arrivalTile({ forecast, holeDepth, drilling }: Rig, goal: 'stand' | 'target', units: DisplayUnits): Markup {
  const label = goal === 'stand' ? 'To stand end' : 'To target';
  const arrival = forecast?.eta[goal];
  if (goal === 'stand' && !drilling) return tile(goal, label, [NO_VALUE], null);
  if (!forecast || !arrival) {
    return tile(goal, label, [NO_VALUE], forecast && (goal === 'stand' ? 'Not placed yet' : 'No target ahead'));
  }
  // It is timed from the forecast's depth, so the hole made since is taken off. Off bottom, it stands still.
  const leftM = arrival.depth_m - Math.max(forecast.depth_m, holeDepth ?? 0);
  const share = leftM > 0 ? leftM / (arrival.depth_m - forecast.depth_m) : 0;
  const inHours = arrival.minutes * share > LONGEST_IN_MINUTES;
  const [likely, soonest, latest] = [arrival.minutes, arrival.low_minutes, arrival.high_minutes].map((minutes) =>
    timeFigure(minutes * share, inHours),
  );
  const unit = inHours ? 'h' : 'min';
  const note = drilling ? soonest !== latest && `${soonest} to ${latest} ${unit}` : 'Once drilling resumes';
  const name = drilling ? goal : `${goal}.aged`;
  return tile(name, `${label}, ${units.length(arrival.depth_m)}`, large(`${likely} ${unit}`), note);
}

function tripTiles(rig: Rig, units: DisplayUnits): Markup[] {
  const now = (channel: 'bit_depth' | 'hookload' | 'block_position', digits?: number): Markup =>
    tile(channel, inWords(channel), large(units.text(channel, rig.now(channel), digits)), null);
  const lift = tile('lift', 'Off bottom', large(units.length(rig.liftM)), null);
  return [now('bit_depth', 1), stateTile(rig), lift, now('hookload'), now('block_position'), depthTile(rig, units)];
}

function drillingTiles(rig: Rig, units: DisplayUnits): Markup[] {
  const connection = rig.activity === 'connection' && rig.connection;
  return [
    stateTile(rig),
    depthTile(rig, units),
    connection ? connectionTile(connection.seconds, rig) : ropTile(rig, units),
    forecastTile(rig, units),
    arrivalTile(rig, 'stand', units),
    arrivalTile(rig, 'target', units),
  ];
}

/** How wide a line is depends on the fonts that the screen has, so it is measured. */
function shrinkToFit(lines: HTMLElement[]): void {
  for (const line of lines) line.style.removeProperty('--shrink');
  const range = document.createRange();
  const shares = lines.map((line) => {
    range.selectNodeContents(line);
    return line.getBoundingClientRect().width / range.getBoundingClientRect().width;
  });
  for (const [at, share] of shares.entries()) {
    // Small letters are rounded to whole pixels, so they shrink by a little less than asked.
    if (share < 1) lines[at].style.setProperty('--shrink', String(Math.max(LEAST_SHRINK, 0.96 * share)));
  }
}

export function showFigures(rig: Rig, units: DisplayUnits): void {
  fill(byId('figures'), ...(rig.activity === 'trip' ? tripTiles : drillingTiles)(rig, units));
  shrinkToFit([...document.querySelectorAll<HTMLElement>('.tile > *')]);
}
