import type { DisplayUnits } from '../drilling/display-units.js';
import { inWords } from '../drilling/words.js';
import { HORIZONS_M, ropAhead } from '../features/horizons.js';
import type { Curve, Track, TracksChart } from './chart.js';
import { CHANNEL_COLOURS } from './colours.js';
import { formationStrip } from './marks.js';
import type { TrackRow } from './track-row.js';

export const PARAMETERS = ['wob', 'rpm', 'torque', 'flow_in', 'mse'] as const;
/** A mud log may have a line every few metres. Across more than this, a curve is broken. */
export const LONGEST_BRIDGE_M = 10;
const ROP_TRACK_WEIGHT = 3;

interface TrackChoices {
  units: DisplayUnits;
  /** An index into `HORIZONS_M`. */
  horizon: number;
  /** Whether the last metre's forecast runs on below it. */
  withOutlook: boolean;
}

/** One depth of the chart. */
interface Line {
  depth: number;
  metre?: TrackRow;
  /** Over the stretch that ends here: what was drilled, and what was forecast at its top. */
  drilled?: number;
  forecast?: TrackRow['ahead'][number];
  /** The latest forecast, over the stretch from the bit to here. */
  outlook?: TrackRow['ahead'][number];
}

function linesOf(metres: readonly TrackRow[], { horizon, withOutlook }: TrackChoices): Line[] {
  const length = HORIZONS_M[horizon];
  const lines: Line[] = [];
  let top = 0;
  for (const [at, metre] of metres.entries()) {
    const gapM = at > 0 ? metre.depth - metres[at - 1].depth : 0;
    // The break is in the middle, where no value shares its slice of the drawing.
    if (gapM > LONGEST_BRIDGE_M) lines.push({ depth: metre.depth - gapM / 2 });
    while (metres[top].depth < metre.depth - length) top++;
    const paired = metres[top].depth === metre.depth - length && metres[top].run === metre.run;
    const pair = paired ? { drilled: ropAhead(metres, top, length), forecast: metres[top].ahead[horizon] } : {};
    lines.push({ depth: metre.depth, metre, ...pair });
  }
  const last = metres.at(-1);
  if (withOutlook && last) {
    lines[lines.length - 1].outlook = last.ahead[0];
    for (const [at, outlook] of last.ahead.entries()) lines.push({ depth: last.depth + HORIZONS_M[at], outlook });
  }
  return lines;
}

/**
 * ROP against its forecast, and the drilling parameters, for metres whose depth rises. A forecast and the ROP that
 * it was for are both drawn at the bottom of their stretch, so the gap between the curves is the forecast's error.
 */
export function wellTracks(metres: readonly TrackRow[], choices: TrackChoices): TracksChart {
  const { units, horizon, withOutlook } = choices;
  const lines = linesOf(metres, choices);
  const stretch = units.stretch(HORIZONS_M[horizon]);
  const rates = (read: (line: Line) => number | undefined): (number | null)[] =>
    lines.map((line) => units.value('rop', read(line)));
  const banded = (key: 'forecast' | 'outlook'): Pick<Curve, 'values' | 'band'> => {
    const [values, low, high] = [0, 1, 2].map((part) => rates((line) => line[key]?.[part]));
    return { values, band: { low, high } };
  };
  const curves: Curve[] = [
    { name: `Each ${units.stretch(1)}`, colour: 'muted', stroke: 'thin', values: rates(({ metre }) => metre?.rop) },
    { name: `Forecast ${stretch} earlier, with its 80% range`, colour: 'blue', ...banded('forecast') },
    { name: `Drilled over ${stretch}`, colour: 'ink', values: rates(({ drilled }) => drilled) },
  ];
  if (withOutlook) curves.push({ name: 'From the bit on', colour: 'blue', stroke: 'dashed', ...banded('outlook') });
  const parameters = PARAMETERS.map((name): Track => {
    const values = lines.map(({ metre }) => units.value(name, metre?.[name]));
    const [title, unit] = [inWords(name), name === 'rpm' ? '' : units.name(name)];
    return { title, unit, curves: [{ name: title, colour: CHANNEL_COLOURS[name], values }] };
  });
  return {
    kind: 'tracks',
    depthUnit: units.name('hole_depth'),
    index: lines.map(({ depth }) => units.value('hole_depth', depth) as number),
    times: lines.map(({ metre }) => (metre?.timeS === undefined ? null : 1000 * metre.timeS)),
    strip: formationStrip(
      metres.map(({ formation, depth }) => ({ name: formation, top: depth - 1, bottom: depth })),
      units,
    ),
    tracks: [{ title: 'ROP', unit: units.name('rop'), weight: ROP_TRACK_WEIGHT, curves }, ...parameters],
  };
}
