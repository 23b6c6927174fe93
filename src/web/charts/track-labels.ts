// Names have tracks of their own, so that none covers a curve. Each is joined to its place by a line.
import type { Colour, Mark, Range, Strip } from '../chart.js';
import { type Child, el, type Markup, percent, styled } from '../markup.js';
import { coloured, DRAWING, drawing, legendKey, path, point, rules, through } from './pens.js';
import { shareOf } from './scales.js';

/** What fits on a line of such a track. Capitals are wider than the rest. */
const LINE_CHARACTERS = 15;
const CAPITAL_WIDTH = 1.4;
const MOST_LINES = 3;
/** Labels may fill this share of the height. With more, they would lie too far from their places. */
const MOST_FILLED = { marks: 0.7, strip: 0.9 };
/** Shares of the track's width. The style sheet starts the text at the same place as the leaders end. */
const [STRIP_WIDTH, TICK_WIDTH, LEADER_END] = [0.09, 0.07, 0.17];

/** The most important first, since a kind is labelled only if there is room left for all of it. */
const MARK_STYLES: Record<Mark['kind'], { colour: Colour; stroke: string; name: string }> = {
  bit: { colour: 'ink', stroke: '', name: 'New run' },
  alert: { colour: 'warning', stroke: 'thin', name: 'Alert' },
  note: { colour: 'muted', stroke: 'thin', name: 'Note' },
  connection: { colour: 'muted', stroke: 'thin.dashed', name: 'Connection' },
};

interface Label {
  /** How far down its place is. */
  share: number;
  lines: string[];
  colour: string;
}

/** A track of names: its body, its lines across the other tracks, and the keys to what it could not name. */
export interface NamesTrack {
  body: Child[];
  across: Child[];
  keys: Markup[];
}

function linesOf(text: string): string[] {
  const width = (words: string): number => words.length + (CAPITAL_WIDTH - 1) * words.replace(/\P{Lu}/gu, '').length;
  const lines: string[] = [];
  // A figure stays with its unit.
  for (const word of text.split(/ (?<!\d )| (?=\p{Lu})/u)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length === MOST_LINES || (lines.length > 0 && width(longer) <= LINE_CHARACTERS))
      lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

function heightOf(labels: readonly Label[]): number {
  return labels.reduce((sum, { lines }) => sum + lines.length, 0);
}

/** The middle of each label, in lines. Labels that would overlap form a block, which is centred on their places. */
function spread(labels: readonly Label[], room: number): number[] {
  const blocks: { top: number; height: number; count: number; wanted: number }[] = [];
  for (const { share, lines } of labels) {
    let block = { top: 0, height: lines.length, count: 1, wanted: share * room - lines.length / 2 };
    for (;;) {
      block.top = Math.max(0, Math.min(room - block.height, block.wanted / block.count));
      const above = blocks.at(-1);
      if (!above || above.top + above.height <= block.top) break;
      blocks.pop();
      const wanted = above.wanted + block.wanted - block.count * above.height;
      block = { top: 0, height: above.height + block.height, count: above.count + block.count, wanted };
    }
    blocks.push(block);
  }
  const middles: number[] = [];
  for (let { top, count } of blocks) {
    for (const { lines } of labels.slice(middles.length, middles.length + count)) {
      middles.push(top + lines.length / 2);
      top += lines.length;
    }
  }
  return middles;
}

function labelled(labels: Label[], room: number, leadersFrom: number, under: Child[]): Child[] {
  const inOrder = labels.toSorted((a, b) => a.share - b.share);
  const middles = spread(inOrder, room).map((middle) => middle / room);
  const leaders = inOrder.map(({ share, colour }, at) =>
    path('thin', colour, through([point(leadersFrom, share), point(LEADER_END, middles[at])])),
  );
  const texts = inOrder.map(({ lines, colour }, at) =>
    styled(coloured(el('.label', ...lines.map((line) => el('', line))), colour), { top: percent(middles[at]) }),
  );
  return [drawing(...under, ...leaders), ...texts];
}

/** `room` is the track's height in lines. */
export function marksTrack(marks: readonly Mark[], range: Range, room: number): NamesTrack {
  const [labels, ticks, across, keys]: [Label[], Child[], Child[], Markup[]] = [[], [], [], []];
  for (const [kind, { colour, stroke, name }] of Object.entries(MARK_STYLES)) {
    const shown = marks.filter((mark) => mark.kind === kind && mark.at >= range[0] && mark.at <= range[1]);
    const shares = shown.map(({ at }) => shareOf(at, range));
    const own = shown.slice(0, room).map(({ label }, at) => ({ share: shares[at], lines: linesOf(label), colour }));
    const fits = heightOf([...labels, ...own]) <= MOST_FILLED.marks * room;
    const length = fits || kind === 'connection' ? TICK_WIDTH : LEADER_END;
    ticks.unshift(
      path('thin', colour, shares.map((share) => through([point(0, share), point(length, share)])).join('')),
    );
    if (fits) labels.push(...own);
    else keys.push(legendKey({ name, colour, stroke: 'thin' }, 0));
    if (fits || kind === 'bit') across.push(path(`${stroke}.${kind === 'bit' ? '' : 'faint'}`, colour, rules(shares)));
  }
  return { body: labelled(labels, room, TICK_WIDTH, ticks), across, keys };
}

export function stripTrack({ stretches, recurring }: Strip, range: Range, room: number): NamesTrack {
  const shown = stretches.flatMap(({ from, to, name, colour }) => {
    const [top, bottom] = [Math.max(0, shareOf(from, range)), Math.min(1, shareOf(to, range))];
    return bottom > top ? { top, bottom, name, colour, share: (top + bottom) / 2, lines: linesOf(name) } : [];
  });
  const allFit = !recurring && heightOf(shown) <= MOST_FILLED.strip * room;
  const named = shown.filter(({ top, bottom, lines }) => allFit || (bottom - top) * room >= lines.length);
  const blocks = [...new Set(shown.map(({ colour }) => colour))].flatMap((colour) => {
    const own = shown.filter((each) => each.colour === colour);
    const boxes = (width: number): string =>
      own.map(({ top, bottom }) => `M${point(0, top)}h${width * DRAWING}V${Math.round(bottom * DRAWING)}H0z`).join('');
    return [path('area.solid', colour, boxes(STRIP_WIDTH)), !allFit && path('area.pale', colour, boxes(1))];
  });
  const labels = named.map((each) => ({ ...each, colour: 'ink' }));
  const kinds = new Map(shown.map(({ name, colour }) => [name, legendKey({ name, colour }, 0, 'block')]));
  return {
    body: labelled(labels, room, STRIP_WIDTH, blocks),
    across: [allFit && path('thin', 'rule', rules(shown.map(({ top }) => top)))],
    keys: allFit ? [] : [...kinds.values()],
  };
}
