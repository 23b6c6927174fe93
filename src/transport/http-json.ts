import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { z } from 'zod';
import { InputError } from '../errors.js';
import { type Route, reply } from './http.js';
import { bodyText } from './http-body.js';

export function acceptsGzip({ headers }: IncomingMessage): boolean {
  return /\bgzip\b/.test(headers['accept-encoding'] ?? '');
}

/** The same route, which answers an `InputError` with status 400 and its words. */
export function refusingBadInput(route: Route): Route {
  return async (request, response, url) => {
    try {
      await route(request, response, url);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      reply(response, 400, 'text/plain', `${error.message}\n`);
    }
  };
}

/** A route that answers with what `answer` gives. */
export function jsonRoute(answer: (query: URLSearchParams, request: IncomingMessage) => Promise<object>): Route {
  return refusingBadInput(async (request, response, url) => {
    const text = `${JSON.stringify(await answer(url.searchParams, request))}\n`;
    if (acceptsGzip(request)) response.setHeader('content-encoding', 'gzip');
    reply(response, 200, 'application/json', acceptsGzip(request) ? await promisify(gzip)(text, { level: 3 }) : text);
  });
}

/** A request's body, which must be `form`. Throws `InputError`. */
export async function jsonBody<Body>(request: IncomingMessage, schema: z.ZodType<Body>, form: string): Promise<Body> {
  const text = await bodyText(request);
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new InputError(`The body must be ${form}.`);
  }
}
