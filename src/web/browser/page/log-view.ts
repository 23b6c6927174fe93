import type { DisplayUnits } from '../../../drilling/display-units.js';
import type { Range, TracksChart } from '../../chart.js';
import { button, type Child, el } from '../../markup.js';
import { zoomed } from '../charts/gestures.js';
import { TrackViewer } from '../charts/track-viewer.js';
import { byId, fill } from '../dom.js';
import type { Rig } from './rig.js';

const ZOOM_STEP = 2;
/** The height of a line of labels, as in the style sheet. */
const LINE_REM = 0.95;

/** What the tracks show at one moment. Its ranges are in metres or in ms, so that they outlast a change of units. */
export interface Drawn {
  chart: TracksChart;
  /** The chart's units in one metre or ms. */
  scale: number;
  whole: Range;
  /** The part of this length that holds the present. */
  following(span: number): Range;
  present: Child[];
  tools: Child[];
}

/** The tracks by depth, or those by time. */
export interface Log {
  /** The element of the page that holds it. */
  id: string;
  words: { follow: string; whole: string };
  openingSpan: number;
  drawn(units: DisplayUnits): Drawn;
}

function scaled([top, bottom]: Range, by: number): Range {
  return [top * by, bottom * by];
}

/** Tracks that follow the present until a person scrolls away. */
export class LogView {
  private viewer: TrackViewer | undefined;
  private mode: 'follow' | 'whole' | 'free' = 'follow';
  private range: Range = [0, 1];
  private span: number;
  private scale = 1;

  constructor(
    private readonly log: Log,
    private readonly rig: Rig,
    private readonly render: () => void,
  ) {
    this.span = log.openingSpan;
  }

  show(units: DisplayUnits): void {
    const { chart, scale, whole, following, present, tools } = this.log.drawn(units);
    const host = byId(this.log.id);
    this.viewer ??= new TrackViewer(host, chart);
    const { viewer } = this;
    if (this.rig.link === 'finished' && this.mode === 'follow') this.mode = 'whole';
    if (this.mode !== 'free') this.range = this.mode === 'whole' ? whole : following(this.span);
    viewer.pin &&= viewer.pin * (scale / this.scale);
    this.scale = scale;
    viewer.limits = scaled(whole, scale);
    viewer.onMove = (): void => {
      [this.mode, this.range] = ['free', scaled(viewer.range, 1 / scale)];
      this.showTools(tools);
    };
    this.showTools(tools);
    const lines = (): number => {
      const linePx = LINE_REM * Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
      return Math.floor((host.querySelector('.track-body')?.clientHeight ?? innerHeight) / linePx);
    };
    const look = { range: scaled(this.range, scale), lines: lines(), present };
    viewer.show(chart, look);
    // The tracks have a height only once they are drawn, and their legend takes some of it.
    const fitting = Math.min(look.lines, lines());
    if (fitting < look.lines) viewer.show(chart, { ...look, lines: fitting });
    host.style.setProperty('--lines', String(fitting));
  }

  private showTools(tools: Child[]): void {
    const { mode, log } = this;
    const go = (chosen: 'follow' | 'whole'): Child =>
      button(
        log.words[chosen],
        () => {
          this.mode = chosen;
          this.render();
        },
        mode === chosen,
      );
    fill(
      byId('log-tools'),
      el('.own', ...tools),
      el(`.choice.${mode}`, this.rig.link !== 'finished' && go('follow'), go('whole')),
      el(
        '.choice.zoom',
        button('−', () => this.zoom(ZOOM_STEP)),
        button('+', () => this.zoom(1 / ZOOM_STEP)),
      ),
    );
  }

  private zoom(factor: number): void {
    const following = this.mode === 'follow';
    this.viewer?.move(zoomed(this.viewer.range, factor, 0.5));
    if (following) [this.mode, this.span] = ['follow', this.range[1] - this.range[0]];
    this.render();
  }
}
