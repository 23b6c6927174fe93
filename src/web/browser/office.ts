import { DisplayUnits } from '../../drilling/display-units.js';
import { duration, inWords } from '../../drilling/words.js';
import { button, type Child, el } from '../markup.js';
import type { OfficeApi } from '../office-api.js';
import { byId, fill, markCutOff } from './dom.js';
import { alertsView } from './office/alerts-view.js';
import { figuresView } from './office/figures-view.js';
import { fleetView } from './office/fleet-view.js';
import type { Screen } from './office/screen.js';
import { wellsView } from './office/wells-view.js';
import { choices } from './page/choices.js';
import { clock } from './page/link-view.js';

const VIEWS: { [Name in keyof OfficeApi]: (data: OfficeApi[Name], screen: Screen) => Child[] } = {
  fleet: fleetView,
  alerts: alertsView,
  wells: wellsView,
  figures: figuresView,
};
const TABS = ['fleet', 'alerts', 'wells'];
const REFRESH_MS = { fleet: 3000, alerts: 3000, wells: 30_000, figures: 30_000 };
const RETRY_MS = 2000;
const ANSWER_MS = 15_000;

const find = byId('find') as HTMLInputElement;
let shown: { address: string; data?: unknown; refusal?: string; at: number } | undefined;
let lost = false;
let timer: number | undefined;
let asking = 0;

/** The address is `#/VIEW/RIG/DATE`, of which any end may be left off. */
function place(): { view: keyof OfficeApi; rig: string | undefined; address: string } {
  const [, name = '', rig, to] = location.hash.split('/');
  const view = Object.hasOwn(VIEWS, name) ? (name as keyof OfficeApi) : 'fleet';
  return { view, rig, address: `api/${view}?${new URLSearchParams({ ...(rig && { rig }), ...(to && { to }) })}` };
}

function render(): void {
  const { view, rig, address } = place();
  const current = shown?.address === address ? shown : undefined;
  const wanted = find.value.trim().toLowerCase();
  const screen: Screen = {
    units: new DisplayUnits(choices.units.value),
    rig,
    matches: (...names) => names.some((name) => name?.toLowerCase().includes(wanted)),
    render,
    refresh,
  };
  document.documentElement.dataset.theme = choices.theme.value;
  document.body.dataset.link = lost ? 'lost' : current ? 'live' : 'connecting';
  document.title = `${inWords(view)}${rig ? ` of ${rig}` : ''} · rigcast`;
  find.hidden = view === 'figures';
  fill(
    byId('view'),
    el('.choice', ...TABS.map((name) => button(inWords(name), () => location.assign(`#/${name}`), name === view))),
  );
  fill(byId('units'), choices.units.control(inWords, render));
  fill(byId('theme'), choices.theme.control(inWords, render));
  fill(byId('link'), lost ? 'No connection' : current ? 'Live' : 'Connecting', current && clock(current.at));
  const silence = shown ? ` for ${duration((Date.now() - shown.at) / 1000)}` : '';
  fill(byId('alarm'), lost && el('b', 'No connection'), lost && `Nothing from the office${silence}. Trying again.`);
  fill(
    byId('office'),
    ...(current?.data ? VIEWS[view](current.data as never, screen) : [current && el('p.card', current.refusal)]),
  );
  markCutOff();
}

async function refresh(): Promise<void> {
  clearTimeout(timer);
  const { view, address } = place();
  const turn = ++asking;
  try {
    const response = await fetch(address, { signal: AbortSignal.timeout(ANSWER_MS) });
    // An office whose token has changed asks for it again on a fresh page.
    if (response.status === 401) location.reload();
    if (!response.ok && response.status !== 400) throw new Error(response.statusText);
    const answer = response.ok ? { data: await response.json() } : { refusal: await response.text() };
    if (turn !== asking) return;
    shown = { address, ...answer, at: Date.now() };
    lost = false;
  } catch {
    if (turn !== asking) return;
    lost = true;
  }
  if (!document.hidden) timer = setTimeout(refresh, lost ? RETRY_MS : REFRESH_MS[view]);
  render();
}

function start(): void {
  render();
  void refresh();
}

addEventListener('hashchange', start);
// A sleeping phone must not wake to old figures.
document.addEventListener('visibilitychange', () => {
  shown = undefined;
  if (!document.hidden) start();
});
find.addEventListener('input', render);
start();
