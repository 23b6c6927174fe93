import type uPlot from 'uplot';
import type { Mark } from '../../chart.js';
import { canvasFont, rem, shade } from './pens.js';

/** The most important first, since a label gives way to those already drawn. */
const STYLES: Record<Mark['kind'], { colour: string; width: number; dash: number[] }> = {
  bit: { colour: 'ink', width: 2, dash: [] },
  alert: { colour: 'warning', width: 1.5, dash: [] },
  note: { colour: 'muted', width: 1, dash: [] },
  connection: { colour: 'muted', width: 1, dash: [3, 5] },
};
/** With more of one kind in view, lines would hide the curves, so each is a tick at the edge. */
const MAX_LINES = 16;
/** Across the other tracks a line only leads the eye. */
const FAINT = 0.45;

/** Draws marks across a track, and their labels too if `labelled`. */
export function drawMarks(plot: uPlot, marks: readonly Mark[], labelled: boolean): void {
  const { ctx, bbox } = plot;
  const { min = 0, max = 0 } = plot.scales.x;
  const unit = (rem() / 16) * devicePixelRatio;
  const [right, lineHeight] = [bbox.left + bbox.width, 17 * unit];
  const labelsAt: number[] = [];
  const isFree = (middle: number): boolean =>
    middle - lineHeight / 2 >= bbox.top && labelsAt.every((other) => Math.abs(other - middle) >= lineHeight);
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  Object.assign(ctx, { font: canvasFont(12.5 * unit, 600), textAlign: 'right', textBaseline: 'middle' });
  for (const [kind, { colour, width, dash }] of Object.entries(STYLES)) {
    const shown = marks.filter((mark) => mark.kind === kind && mark.depth >= min && mark.depth <= max);
    const crowded = shown.length > MAX_LINES;
    if (crowded && !labelled) continue;
    const [ink, paper] = [shade(colour), shade('paper')];
    Object.assign(ctx, { strokeStyle: ink, lineWidth: width * unit });
    ctx.setLineDash(crowded ? [] : dash.map((length) => length * unit));
    for (const { depth, label } of shown) {
      const y = Math.round(plot.valToPos(depth, 'x', true));
      ctx.beginPath();
      ctx.moveTo(crowded ? right - (kind === 'alert' ? 16 : 6) * unit : bbox.left, y);
      ctx.lineTo(right, y);
      ctx.globalAlpha = labelled || kind === 'bit' ? 1 : FAINT;
      ctx.stroke();
      if (!labelled || crowded) continue;
      const middle = [y - 0.6 * lineHeight, y + 0.6 * lineHeight].find(isFree);
      if (middle === undefined) continue;
      labelsAt.push(middle);
      const textWidth = Math.min(ctx.measureText(label).width, bbox.width - 26 * unit);
      ctx.fillStyle = paper;
      ctx.globalAlpha = 0.8;
      ctx.fillRect(right - textWidth - 23 * unit, middle - lineHeight / 2, textWidth + 8 * unit, lineHeight);
      ctx.fillStyle = ink;
      ctx.globalAlpha = 1;
      ctx.fillText(label, right - 19 * unit, middle, textWidth);
    }
  }
  ctx.restore();
}
