import type { Chart } from '../chart.js';
import { bars } from './charts/bars.js';
import { heatMap } from './charts/heat-map.js';
import { DepthTracks } from './charts/tracks.js';
import { drawXy } from './charts/xy.js';
import { el } from './dom.js';

function draw(host: HTMLElement, chart: Chart): void {
  if (chart.kind === 'bars') host.append(bars(chart));
  else if (chart.kind === 'heatmap') host.append(heatMap(chart));
  else if (chart.kind !== 'tracks') drawXy(host, chart);
  else if (chart.tracks.length > 0 && chart.depth.length > 0) {
    const tracks = new DepthTracks(host, chart, false);
    tracks.limits = [chart.depth[0] - 1, chart.depth[chart.depth.length - 1]];
    tracks.show(chart, tracks.limits);
    host.querySelector('.legend')?.append(el('span.hint', 'Ctrl and the wheel zoom; dragging scrolls'));
  }
}

// These come before the charts' own listeners, which then find the paper's width.
addEventListener('beforeprint', () => document.body.classList.add('printing'));
addEventListener('afterprint', () => document.body.classList.remove('printing'));

for (const data of document.querySelectorAll('figure > script')) {
  const host = el('.chart');
  data.after(host);
  draw(host, JSON.parse(data.textContent));
}
