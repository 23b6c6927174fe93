import type uPlot from 'uplot';
import { type Pen, SERIES_COLOURS } from '../../chart.js';
import { el, styled } from '../dom.js';

/** The theme's shade of a colour, for a canvas. */
export function shade(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Text and lines on a canvas follow the size of the page's text, which grows with the screen. */
export function rem(): number {
  return Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
}

export function canvasFont(sizePx: number, weight = 400): string {
  return `${weight} ${Math.round(sizePx)}px ${shade('font')}`;
}

export function colourOf(pen: Pen, index: number): string {
  return pen.colour ?? SERIES_COLOURS[index % SERIES_COLOURS.length];
}

export function seriesStyle(pen: Pen, index: number): uPlot.Series {
  const unit = rem() / 16;
  return {
    stroke: shade(colourOf(pen, index)),
    width: (pen.stroke === 'thin' ? 1 : 2) * unit,
    dash: pen.stroke === 'dashed' ? [6, 4].map((length) => length * unit * devicePixelRatio) : undefined,
    points: { show: false },
  };
}

export function axisStyle(sizePx: number): uPlot.Axis {
  return {
    stroke: shade('muted'),
    font: canvasFont(sizePx),
    labelFont: canvasFont(sizePx, 600),
    grid: { stroke: shade('grid'), width: 1 },
    ticks: { show: false },
  };
}

export function legendKey(pen: Pen, index: number, shape = 'line'): HTMLElement {
  const swatch = styled(el(`i.swatch.${shape}.${pen.stroke ?? ''}`), { color: `var(--${colourOf(pen, index)})` });
  return el('span.key', swatch, pen.name);
}
