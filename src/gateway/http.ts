import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { messageOf } from '../errors.js';

/** A port that is taken, or an interface that is not up yet, must not stop the forecasts. */
const LISTEN_RETRY_MS = 5000;
const MAX_CONNECTIONS = 64;
const REQUEST_TIMEOUT_MS = 10_000;

export type Route = (request: IncomingMessage, response: ServerResponse, url: URL) => void | Promise<void>;

/** Handlers of GET and HEAD, by exact path. Nothing over HTTP changes anything. */
export type Routes = Record<string, Route>;

export interface Address {
  host: string;
  port: number;
}

export function reply(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, {
    'content-type': `${type}; charset=utf-8`,
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  });
  response.end(body);
}

export class HttpListener {
  /** Why it is not listening, while it is not. */
  error: string | null = null;
  private readonly server: Server;
  private retry: NodeJS.Timeout | undefined;

  constructor(
    { host, port }: Address,
    private readonly routes: Routes,
    log: Logger,
  ) {
    this.server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
      this.handle(request, response).catch((error: unknown) => {
        log.error(`an HTTP request failed: ${messageOf(error)}`);
        if (response.headersSent) response.destroy();
        else reply(response, 500, 'text/plain', 'The request failed; see the log.\n');
      });
    });
    this.server.maxConnections = MAX_CONNECTIONS;
    this.server.on('listening', () => {
      this.error = null;
      log.info({ address: this.server.address() }, 'serving HTTP');
    });
    this.server.on('error', (error) => {
      if (this.server.listening) return;
      if (this.error === null) log.error(`cannot serve HTTP, and will keep trying: ${error.message}`);
      this.error = `http: ${error.message}`;
      this.retry = setTimeout(() => this.server.listen(port, host), LISTEN_RETRY_MS);
    });
    this.server.listen(port, host);
  }

  close(): void {
    clearTimeout(this.retry);
    this.server.close();
    this.server.closeAllConnections();
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(request.url ?? '', 'http://rig');
    if (!url || !Object.hasOwn(this.routes, url.pathname)) {
      return reply(response, 404, 'text/plain', `Not found. There is ${Object.keys(this.routes).join(', ')}\n`);
    }
    if (request.method !== 'GET' && request.method !== 'HEAD') {
      return reply(response.setHeader('allow', 'GET, HEAD'), 405, 'text/plain', 'The gateway is read-only.\n');
    }
    await this.routes[url.pathname](request, response, url);
  }
}
