/** Where in a rig's work something happened. */
export interface Place {
  well: string;
  /** Counts from 1 in each well. A sidetrack starts the next. */
  wellbore: number;
  /** One bit in one wellbore. It counts from 1, and goes on counting from well to well. */
  run: number;
}

/** A rig is down for at least this long when it moves. */
export const RIG_MOVE_S = 2 * 86_400;
/** No sidetrack kicks off above this depth, or in this upper share of the hole. */
const SPUD = { depthM: 300, share: 1 / 3 };
/** Names reach file names, pages and messages. */
export const MAX_WELL_NAME = 120;

/** Which well is being drilled. Plain JSON. */
export interface WellMemory {
  /** Empty until the first reading. */
  name: string;
  wellbore: number;
  /** The latest value of the `well` channel. */
  given: string;
  /** The last row's well, wellbore and depth. A step in depth is judged from there, so one that is put right is undone. */
  drilled: { name: string; wellbore: number; depth: number | null };
  /** The longest silence since that row, in seconds. */
  silenceS: number;
  /** The last name that was made up for a well with rows, and how many wells have had it. */
  madeUp: { stem: string; count: number };
  /** A plan's name for the next well that has none. It is offered with each sample, so no checkpoint keeps it. */
  offered?: string;
}

export function noWell(): WellMemory {
  const drilled = { name: '', wellbore: 1, depth: null };
  return { name: '', wellbore: 1, given: '', drilled, silenceS: 0, madeUp: { stem: '', count: 0 } };
}

export function samePlace(a: Place, b: Place): boolean {
  return a.run === b.run && a.wellbore === b.wellbore && a.well === b.well;
}

/** The name of a well that has been given none: `rig-7-2026-03-01`. */
export function defaultWellName(rig: string, time: number | null): string {
  const date = new Date(time ?? Number.NaN).toJSON()?.slice(0, 10);
  return date ? `${rig}-${date}` : rig;
}

export function isMadeUpName(name: string, rig: string): boolean {
  return name.startsWith(rig) && /^(-\d{4}-\d\d-\d\d)?(-\d+)?$/.test(name.slice(rig.length));
}

/** Returns whether the well took the name on offer. The last well's name would join two holes, so it is not taken. */
function takeOfferedName(well: WellMemory): boolean {
  if (well.offered === undefined || well.offered === well.drilled.name) return false;
  well.name = well.given = well.offered;
  return true;
}

/** A well takes an offered name only before its first row, so that all of its rows are kept under one name. */
export function offerName(well: WellMemory, name: string | undefined, rig: string): void {
  well.offered = name;
  if (name !== undefined && well.name !== well.drilled.name && isMadeUpName(well.name, rig)) takeOfferedName(well);
}

function makeUpName(well: WellMemory, rig: string, time: number | null): string {
  if (takeOfferedName(well)) return well.name;
  const stem = defaultWellName(rig, time);
  const count = stem === well.madeUp.stem ? well.madeUp.count + 1 : 1;
  well.madeUp = { stem, count };
  const name = count > 1 ? `${stem}-${count}` : stem;
  return name === well.drilled.name ? makeUpName(well, rig, time) : name;
}

/**
 * Takes the `well` channel's value. Once hole has been made, a new name is `another` well. A first name only says that
 * the well is now `named`, and its run goes on.
 */
export function nameWell(
  well: WellMemory,
  value: string | undefined,
  rig: string,
  time: number | null,
): 'same' | 'named' | 'another' {
  const given = value === well.given ? '' : (value?.trim().slice(0, MAX_WELL_NAME) ?? '');
  if (given === '' || given === well.given) {
    well.name ||= makeUpName(well, rig, time);
    return 'same';
  }
  const hadName = well.name === well.given;
  well.given = given;
  if (given === well.name) return 'same';
  const drilled = well.drilled.depth !== null && well.drilled.name === well.name;
  Object.assign(well, { name: given, wellbore: 1, drilled: noWell().drilled });
  if (!drilled) return 'same';
  return hadName ? 'another' : 'named';
}

/** Days of silence make another well of another depth, unless the well's name says that it is the same one. */
export function movedUnseen({ silenceS, drilled, given }: WellMemory): boolean {
  return silenceS >= RIG_MOVE_S && drilled.name !== given;
}

/** Judges a step to another depth. `nearM` is how near the last row it is still the same hole. Returns whether the rig moved. */
export function stepToDepth(well: WellMemory, depth: number, nearM: number, rig: string, time: number | null): boolean {
  const { drilled } = well;
  if (drilled.depth === null) return false;
  const shallower = depth < drilled.depth - nearM;
  const spudded = shallower && depth < Math.max(SPUD.depthM, SPUD.share * drilled.depth);
  if (!spudded && !(Math.abs(depth - drilled.depth) > nearM && movedUnseen(well))) {
    well.name = drilled.name;
    well.wellbore = drilled.wellbore + Number(shallower);
    return false;
  }
  if (well.name !== drilled.name) return false;
  well.name = makeUpName(well, rig, time);
  well.wellbore = 1;
  return true;
}

export function noteRow(well: WellMemory, depth: number): void {
  well.drilled = { name: well.name, wellbore: well.wellbore, depth };
  well.silenceS = 0;
}
