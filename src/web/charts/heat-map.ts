import { figure, isKnown } from '../../drilling/figures.js';
import type { HeatMapChart } from '../chart.js';
import { el, type Markup, percent, styled } from '../markup.js';

/** A cell's share of colour. On any more, its figure would lose contrast in the dark theme. */
const TINT = { least: 0.05, most: 0.5 };
/** Column names longer than this are turned on their side. */
const MAX_LEVEL_NAME = 7;

export function heatMap({ rows, columns, values, range, digits }: HeatMapChart): Markup {
  const all = values.flat();
  const known = all.filter(isKnown);
  const [min, max] = range ?? [Math.min(...known), Math.max(...known)];
  const diverging = min < 0 && max > 0;
  const cell = (value: number | null): Markup => {
    if (!isKnown(value)) return el('.empty');
    const share = diverging ? Math.abs(value) / Math.max(-min, max) : (value - min) / (max - min || 1);
    const strength = Math.max(0, Math.min(1, share));
    const colour = diverging && value < 0 ? 'orange' : 'blue';
    const background = `color-mix(in oklab, var(--${colour}) ${percent(TINT.least + (TINT.most - TINT.least) * strength)}, var(--paper))`;
    return styled(el('', figure(value, digits)), { background });
  };
  const names = (list: string[]): Markup[] => list.map((name) => el('', el('span', name)));
  const turned = columns.some((name) => name.length > MAX_LEVEL_NAME) ? 'turned' : '';
  const map = el(
    '.heat-map',
    el('.row-names', ...names(rows)),
    el('.cells', ...all.map(cell)),
    el(`.column-names.${turned}`, ...names(columns)),
  );
  return styled(map, { '--rows': String(rows.length), '--columns': String(columns.length) });
}
