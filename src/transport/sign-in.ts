import { createHash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { bodyText } from './http-body.js';

/** It stands in the address in place of a wrong token, so that the form can say what happened. */
const REFUSED = 'refused';

const STYLE = `
html { --ground: #eef1f4; --paper: #fff; --ink: #14202b; --muted: #526170; --blue: #0a66b4; --warning: #935600 }
@media screen { html:not(.light) { color-scheme: dark;
  --ground: #090d12; --paper: #121921; --ink: #f3f6f9; --muted: #9dadbd; --blue: #3cc3fe; --warning: #fec233 } }
html { background: var(--ground); color: var(--ink); font: 18px "Segoe UI", Roboto, Arial, sans-serif }
form { display: grid; gap: 1rem; max-width: 22rem; margin: 16vh auto; padding: 1.5rem; border-radius: .4rem; background: var(--paper) }
h1, p { margin: 0 }
label { display: grid; gap: .3rem; color: var(--muted) }
input, button { min-width: 0; padding: .7rem; border: 1px solid var(--muted); border-radius: .4rem; background: none; font: inherit }
button { border: 0; background: var(--blue); color: var(--paper); font-weight: 600; print-color-adjust: exact }
[role=alert] { color: var(--warning) }`;
const STYLE_HASH = createHash('sha256').update(STYLE).digest('base64');
const POLICY = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`;

/** The form posts to the address that was asked for, which so keeps its choices and never holds the token. */
export function sendSignInForm(response: ServerResponse, url: URL | null): void {
  const words = url?.searchParams.has(REFUSED)
    ? '<p role="alert">That is not the token.'
    : '<p>This page needs its token.';
  const theme = url?.searchParams.get('theme') === 'light' ? 'light' : 'dark';
  response.writeHead(401, { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': POLICY });
  response.end(`<!doctype html><html lang="en" class="${theme}"><meta charset="utf-8"><title>rigcast</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>${STYLE}</style>
<form method="post"><h1>rigcast</h1>${words}</p>
<label>Token <input name="token" type="password" required autofocus></label><button>Open</button></form>`);
}

export function isBrowsing({ headers }: IncomingMessage): boolean {
  return headers['sec-fetch-dest'] === 'document' || /\btext\/html\b/.test(headers.accept ?? '');
}

/** The token that the form has posted; null for any other request. */
export async function postedToken(request: IncomingMessage): Promise<string | null> {
  if (request.method !== 'POST' || request.headers['content-type'] !== 'application/x-www-form-urlencoded') return null;
  return new URLSearchParams(await bodyText(request).catch(() => '')).get('token')?.trim() ?? '';
}

/** Sends a browser on to the same page, with no token in its address. Without `cookies`, the token was wrong. */
export function endSignIn(response: ServerResponse, url: URL, cookies: string[] | null): void {
  for (const name of ['token', REFUSED]) url.searchParams.delete(name);
  if (!cookies) url.searchParams.set(REFUSED, 'yes');
  response.writeHead(303, { location: `.${url.pathname}${url.search}`, 'set-cookie': cookies ?? [] }).end();
}
