import { LAST_HOURS_MS, type LastHours } from '../../feed.js';

/** A gateway is asked for what is new about once a second. An office has news only as a metre ends. */
const EVERY_MS = { gateway: 700, office: 15_000 };
/** After a longer break, or a wait for an answer, all is asked for again. */
const BREAK_MS = 30_000;

/** The last hours by time. They are fetched only while they are in view. */
export class FetchedHours {
  hours: LastHours = { points: [], spans: [], partial: true };
  /** Counts changes. */
  revision = 0;
  private stream = '';
  private askedAt = 0;
  private asking = false;

  /** Calls `render` once there is news. */
  async refresh(stream: string, source: keyof typeof EVERY_MS, render: () => void): Promise<void> {
    const waitedMs = Date.now() - this.askedAt;
    if (this.asking || waitedMs < EVERY_MS[source]) return;
    const { points, spans, partial } = this.hours;
    const carriesOn = source === 'gateway' && stream === this.stream && !partial && waitedMs < BREAK_MS;
    const since = (carriesOn && points.at(-1)?.time) || 0;
    [this.asking, this.askedAt] = [true, Date.now()];
    const news: LastHours | null = await fetch(`api/hours?since=${since}&${location.search.slice(1)}`, {
      signal: AbortSignal.timeout(BREAK_MS),
    })
      .then((response) => response.json())
      .catch(() => null);
    this.asking = false;
    // The last point comes again with every answer, unless the clock has been set back.
    if (!news || (since > 0 && news.points[0]?.time !== since)) {
      this.stream = '';
      return;
    }
    const from = Number(news.points.at(-1)?.time) - LAST_HOURS_MS;
    this.hours = {
      partial: since === 0 && news.partial,
      points: [...points.filter(({ time }) => time >= from && time < since), ...news.points],
      spans: [...spans.filter((span) => since > 0 && span.to > from && span.from < news.spans[0]?.from), ...news.spans],
    };
    this.stream = stream;
    this.revision++;
    render();
  }
}
