import { createHash } from 'node:crypto';
import { renderToString } from 'preact-render-to-string';
import { figure, isKnown } from '../drilling/figures.js';
import { browserAsset } from './assets.js';
import type { Chart } from './chart.js';
import { bars } from './charts/bars.js';
import { heatMap } from './charts/heat-map.js';
import { tracks } from './charts/tracks.js';
import { xy } from './charts/xy.js';
import { anchor, type Child, el, given, type Markup } from './markup.js';

/** A number is written with about three significant figures. Null and NaN read "not known". */
export type Cell = string | number | null;

/** A title over this many neighbouring columns. */
interface ColumnGroup {
  title: string;
  columns: number;
}

export type Block =
  | { kind: 'text'; text: string }
  /** Text that is set apart, such as a caveat. */
  | { kind: 'note'; text: string }
  | { kind: 'heading'; text: string }
  | { kind: 'list'; items: string[] }
  /** A row of large figures. */
  | { kind: 'figures'; figures: { label: string; value: Cell; unit?: string }[] }
  /** Columns of figures are set to the right. `strongRows` are the indexes of rows to set in bold. */
  | {
      kind: 'table';
      caption?: string;
      groups?: ColumnGroup[];
      columns: string[];
      rows: Cell[][];
      strongRows?: number[];
    }
  /** Two `half` charts in a row stand side by side. */
  | { kind: 'chart'; caption: string; chart: Chart; half?: boolean };

export interface Section {
  title: string;
  blocks: Block[];
}

export interface HtmlDocument {
  title: string;
  subtitle?: string;
  sections: Section[];
}

/** With more sections than this, a list of them comes first. */
const MAX_SECTIONS_UNLISTED = 3;
/** More than a chart can show, and it keeps the file small. */
const CHART_PRECISION = 6;
/** Or like the place of one: a dash, or nothing. */
const LOOKS_LIKE_A_FIGURE = /^([-+−±<>~]?[\d.]|–?$)/;
const MAX_FIGURE_CHARACTERS = 24;
/** Names, dates and depths this short are kept on one line. */
const MAX_UNBROKEN_CHARACTERS = 16;
/** With this many rows or fewer, a table is kept on one page. */
const MOST_UNBROKEN_ROWS = 8;
/** A date, or a well's name such as `15/9-F-5`. A browser would break it at a hyphen. */
const HYPHENATED = /(?<!\S)(\S{1,14}-\d\S{0,8})(?!\S)/;

function prose(selector: string, text: string): Markup {
  return el(selector, ...text.split(HYPHENATED).map((part, at) => (at % 2 ? el('span.unbroken', part) : part)));
}

function cellOf(cell: Cell): Child {
  if (typeof cell === 'string') return cell;
  return isKnown(cell) ? figure(cell, Number.isInteger(cell) ? 0 : undefined) : el('span.unknown', 'not known');
}

function holdsFigures(column: Cell[]): boolean {
  const texts = column.filter((cell) => typeof cell === 'string');
  const words = texts.filter((text) => !LOOKS_LIKE_A_FIGURE.test(text));
  return words.length <= column.length / 2 && texts.every((text) => text.length <= MAX_FIGURE_CHARACTERS);
}

function table({ caption, groups, columns, rows, strongRows }: Extract<Block, { kind: 'table' }>): Markup {
  const kinds = columns.map((_, at) => {
    const cells = rows.map((row) => row[at]);
    if (at > 0 && holdsFigures(cells)) return 'number';
    const longest = cells.reduce((most: number, cell) => Math.max(most, String(cell).length), 0);
    return longest > 2 * MAX_FIGURE_CHARACTERS ? 'prose' : longest <= MAX_UNBROKEN_CHARACTERS ? 'name' : '';
  });
  const head = columns.map((title, at) => prose(`th.${kinds[at]}`, title));
  const line = (cells: Cell[]): Markup[] => cells.map((cell, at) => el(`td.${kinds[at] ?? ''}`, cellOf(cell)));
  const titles = groups?.map(({ title, columns }) => given(el('th', title), { colspan: columns }));
  const whole = el(
    'table',
    ...(groups ?? []).map(({ columns }) => given(el('colgroup'), { span: columns })),
    el('thead', titles && el('tr.groups', ...titles), el('tr', ...head)),
    el('tbody', ...rows.map((row, at) => el(strongRows?.includes(at) ? 'tr.strong' : 'tr', ...line(row)))),
  );
  const kind = rows.length <= MOST_UNBROKEN_ROWS ? '.table.short' : '.table';
  return el(kind, caption && el('.caption', caption), el('.scroller', whole));
}

/** The values of tracks, for the script that zooms them. */
function dataOf(chart: Chart): Markup {
  const rounded = (_key: string, value: unknown): unknown =>
    typeof value === 'number' && !Number.isInteger(value) && Math.abs(value) < 10 ** CHART_PRECISION
      ? Number(value.toPrecision(CHART_PRECISION))
      : value;
  // With no `<` in it, no text can end the script element.
  const __html = JSON.stringify(chart, rounded).replaceAll('<', '\\u003c');
  return given(el('script'), { type: 'application/json', dangerouslySetInnerHTML: { __html } });
}

function drawn(chart: Chart): Markup[] {
  if (chart.kind === 'bars') return [bars(chart)];
  if (chart.kind === 'heatmap') return [el('.scroller', heatMap(chart))];
  return chart.kind === 'tracks' ? [el('.track-chart', ...tracks(chart)), dataOf(chart)] : [xy(chart)];
}

function markupOf(block: Block): Markup {
  switch (block.kind) {
    case 'text':
      return prose('p', block.text);
    case 'note':
      return prose('p.note', block.text);
    case 'heading':
      return el('h3', block.text);
    case 'list':
      return el('ul', ...block.items.map((item) => prose('li', item)));
    case 'figures': {
      const items = block.figures.map(({ label, value, unit }) => {
        const suffix = unit && (typeof value === 'string' || isKnown(value)) && el('small', unit);
        return el('', el('dt', label), el('dd', cellOf(value), ' ', suffix));
      });
      return el('dl.figures', ...items);
    }
    case 'table':
      return table(block);
    case 'chart':
      return el(block.half ? 'figure.half' : 'figure', el('figcaption', block.caption), ...drawn(block.chart));
  }
}

/** One printable HTML file that needs nothing else, not even its script, and whose policy lets it load nothing else. */
export function renderDocument({ title, subtitle, sections }: HtmlDocument): string {
  const [script, style] = [browserAsset('document.js'), browserAsset('document.css')];
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'`;
  const links = sections.map((section, at) => anchor(`#section-${at + 1}`, section.title));
  const body = [
    el('header', prose('h1', title), subtitle && el('p.subtitle', subtitle)),
    ...(sections.length > MAX_SECTIONS_UNLISTED ? [el('nav', ...links)] : []),
    ...sections.map((section, at) =>
      given(el('section', el('h2', section.title), ...section.blocks.map(markupOf)), { id: `section-${at + 1}` }),
    ),
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${renderToString(el('title', title))}
<style>${style}</style>
</head>
<body>
${body.map((part) => renderToString(part)).join('\n')}
<script>${script}</script>
</body>
</html>
`;
}
