import { CHANNEL_UNITS, type NumericChannel } from '../../drilling/channels.js';
import { acceptedUnits, findUnit, type Unit, type UnitSet, unitInSet } from '../../drilling/units.js';
import type { Claim } from './candidates.js';
import { isAmbiguousUnit, isSomeUnit, namesNoUnit, unitOfLabel } from './recognise.js';

/** A column's unit and where it came from; or why it has none, and whether the user must be asked. */
type UnitFinding =
  | { unit: Unit; source: string; implied?: boolean; ofSet?: boolean }
  | { unit?: undefined; why: string; ask: boolean; setWouldDo?: boolean };

/** A bracket that gives the stretch over which ROP is averaged, as in ROP(1 ft), and so no unit. */
const INTERVAL = /^\d[\d.]*\s*(ft|m|min|s)\b/i;

function fromSet({ column, label, drillingTime }: Claim, channel: NumericChannel, set: UnitSet): Unit | undefined {
  if (column.fixed) return findUnit(channel, column.fixed.units[set] ?? '');
  const length = unitInSet('hole_depth', set).name;
  // ROP(1 ft) beside ROP(1 m) are the same curve in two sets of units.
  const per = INTERVAL.exec(label)?.[1].toLowerCase();
  if ((per === 'ft' || per === 'm') && per !== length) return undefined;
  if (isAmbiguousUnit(label)) return set === 'oilfield' ? undefined : findUnit(channel, 'tonne');
  return drillingTime ? findUnit(channel, `${set === 'si' ? 's' : 'min'}/${length}`) : unitInSet(channel, set);
}

/** A unit that needs no label: gamma ray has only one, and a column called RPM or GPM states its own. */
function impliedUnit({ column }: Claim, channel: NumericChannel): Unit | undefined {
  if (channel === 'gamma' || (channel === 'rpm' && column.fixed)) return findUnit(channel, CHANNEL_UNITS[channel]);
  return findUnit(channel, /rpm|gpm/i.exec(column.header)?.[0] ?? '');
}

export function findColumnUnit(claim: Claim, channel: NumericChannel, set: UnitSet | undefined): UnitFinding {
  const { label } = claim;
  const labelled = unitOfLabel(channel, label);
  if (labelled && claim.drillingTime && !labelled.inverse && !claim.mapped) {
    return { why: `it is a drilling time, yet its unit is ${label}`, ask: true };
  }
  if (labelled) return { unit: labelled, source: claim.mapped ? '--map' : 'its name and unit' };

  const ambiguous = isAmbiguousUnit(label) && CHANNEL_UNITS[channel] === 'kN';
  if (ambiguous || namesNoUnit(label) || INTERVAL.test(label)) {
    const ofSet = set && fromSet(claim, channel, set);
    if (ofSet) return { unit: ofSet, source: `its name, and --units ${set}`, ofSet: true };
    const implied = impliedUnit(claim, channel);
    if (implied) return { unit: implied, source: 'its name, which implies the unit', implied: true };
    return {
      why: ambiguous ? `"${label}" could be a metric, short or long ton` : 'it names no unit',
      ask: true,
      setWouldDo: true,
    };
  }
  if (isSomeUnit(label) || isAmbiguousUnit(label)) {
    return {
      why: `${label} cannot be converted to ${CHANNEL_UNITS[channel]}${channel === 'torque' ? ', so it gives no MSE' : ''}`,
      ask: claim.mapped,
    };
  }
  return { why: `"${label}" is none of ${acceptedUnits(channel)}`, ask: true };
}
