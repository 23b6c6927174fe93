import { z } from 'zod';
import { acknowledge, listAlerts } from '../database/alerts.js';
import type { StoredWell } from '../database/roster.js';
import { chooseWells, wellById } from '../database/wells.js';
import { InputError } from '../errors.js';
import { isoTime } from '../messages/event.js';
import { RIG_NAME } from '../messages/topics.js';
import { type Route, type Routes, reply } from '../transport/http.js';
import { jsonBody, jsonRoute, refusingBadInput } from '../transport/http-json.js';
import { assetRoutes, PAGE_FILES } from '../web/assets.js';
import { FeedServer } from '../web/feed-server.js';
import type { ListedAlert, OfficeApi } from '../web/office-api.js';
import { rigFigures } from './figures.js';
import { listRigs, presentWell, zoneOf } from './fleet.js';
import { lastHoursOf } from './last-hours.js';
import { officeMetrics } from './metrics.js';
import type { OfficeView } from './view.js';
import { isFinished, wellMessages } from './well-feed.js';
import { officeReport } from './well-report.js';

const MAX_VIEWERS = 200;
const LISTED_ALERTS = { open: 500, standing: 200, past: 100 };

const acknowledgement = z.union([
  z.strictObject({ id: z.int() }),
  z.strictObject({ through: z.int(), rig: z.string().regex(RIG_NAME).optional() }),
]);

function rigOf(query: URLSearchParams): string | null {
  const rig = query.get('rig');
  if (rig === null || RIG_NAME.test(rig)) return rig;
  throw new InputError("`rig` is no rig's name.");
}

function answers(view: OfficeView): {
  [Name in keyof OfficeApi]: (query: URLSearchParams) => Promise<OfficeApi[Name]>;
} {
  const { db, collector, calendar } = view;
  return {
    fleet: async () => ({ problems: view.problems(), set_aside: collector.counts.rejects, rigs: await listRigs(view) }),
    wells: async () => ({
      wells: (await chooseWells(db)).reverse().flatMap((well) => {
        const { id, rig, name, from_ms, to_ms, top_m, bottom_m, row_count, on_bottom_h } = well;
        const [finished, started, ended] = [isFinished(well, view), isoTime(from_ms), isoTime(to_ms)];
        return finished && row_count === 0
          ? []
          : { id, rig, well: name, finished, started, ended, top_m, bottom_m, footage_m: row_count, on_bottom_h };
      }),
    }),
    async alerts(query) {
      const list = async (which: keyof typeof LISTED_ALERTS): Promise<ListedAlert[]> =>
        (await listAlerts(db, which, rigOf(query), LISTED_ALERTS[which])).map(
          ({ id, rig, well_id, event, count, cleared_ms, acknowledged_ms }) => ({
            id,
            rig,
            well_id,
            event,
            count,
            cleared: isoTime(cleared_ms),
            acknowledged: isoTime(acknowledged_ms),
          }),
        );
      return { open: await list('open'), standing: await list('standing'), past: await list('past') };
    },
    figures(query) {
      const rig = rigOf(query) ?? '';
      return rigFigures(db, rig, zoneOf(rig, view), calendar, query.get('to'));
    },
  };
}

/** The office's pages, the JSON behind them, `/healthz` and `/metrics`. */
export function officeRoutes(view: OfficeView): Routes {
  const { db, collector } = view;
  const feeds = new FeedServer(MAX_VIEWERS);
  const ofWell =
    (route: (well: StoredWell, ...rest: Parameters<Route>) => ReturnType<Route>): Route =>
    async (request, response, url) => {
      const well = await wellById(db, Number(url.searchParams.get('id')));
      return well
        ? route(well, request, response, url)
        : reply(response, 404, 'text/plain', 'There is no such well.\n');
    };
  const files = assetRoutes({
    '/': 'office.html',
    '/office.js': 'office.js',
    '/office.css': 'office.css',
    '/well': 'page.html',
    ...PAGE_FILES,
  });
  return {
    ...files,
    ...Object.fromEntries(Object.entries(answers(view)).map(([name, answer]) => [`/api/${name}`, jsonRoute(answer)])),
    'POST /api/acknowledge': jsonRoute(async (_query, request) => {
      const wanted = await jsonBody(request, acknowledgement, '{"id": N}, or {"through": N} with or without a "rig"');
      return { acknowledged: await db.transaction((tx) => acknowledge(tx, wanted)) };
    }),
    '/well': ofWell((well, request, response, url) => {
      // What a gateway reports before its first sample names a well that may never be drilled.
      const rig = well.row_count === 0 ? collector.rigs.byName.get(well.rig) : undefined;
      const { id } = (rig && presentWell(rig, collector.roster)) ?? well;
      if (id === well.id) return files['/well'](request, response, url);
      response.writeHead(303, { location: `well?id=${id}` }).end();
    }),
    '/stream': ofWell((well, request, response) => feeds.serve(request, response, wellMessages(view, well, response))),
    '/api/hours': ofWell((well, ...rest) => jsonRoute(() => lastHoursOf(db, well))(...rest)),
    '/report': refusingBadInput(async (_request, response, url) => {
      const report = await officeReport(view, url.searchParams);
      if (report === null)
        return reply(response, 404, 'text/plain', 'The office has no drilling or rig time to report.\n');
      // A report carries a stricter policy of its own, so that it is as safe once it has been saved.
      response.setHeader('content-security-policy', "frame-ancestors 'none'");
      reply(response, 200, 'text/html', report);
    }),
    // It fails only when the office cannot collect. Rigs come and go, and a webhook's alerts wait.
    '/healthz': (_request, response) => {
      const ok = collector.brokerFault === null && collector.databaseFault === null;
      const health = {
        ok,
        problems: view.problems(),
        rigs: collector.rigs.byName.size,
        stored: collector.counts.stored,
        set_aside: collector.counts.rejects,
      };
      reply(response, ok ? 200 : 503, 'application/json', `${JSON.stringify(health)}\n`);
    },
    '/metrics': async (_request, response) =>
      reply(response, 200, 'text/plain; version=0.0.4', await officeMetrics(view)),
  };
}
