import type { Report } from '../../drilling/event.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import type { Cursor, Source, SourceSink } from './source.js';

export interface Keeper extends Pick<SourceSink, 'whenStored' | 'sessionProtocol'> {
  /** Says that the pipeline has taken a reading, whose effect must be stored before its source acknowledges it. */
  taken(): void;
  cursor(key: string): Cursor;
}

const TICK_MS = 200;
/** After this process has stalled, what came meanwhile is read before any wait is given up. */
const STALLED_MS = 1000;

/** Starts the sources, which are in the config's order, and gives their readings to the pipeline. Returns what stops them. */
export function startSources(
  sources: readonly Source[],
  pipeline: Pipeline,
  keeper: Keeper,
  report: Report,
): () => Promise<unknown> {
  for (const [index, source] of sources.entries()) {
    source.start({
      take(reading) {
        pipeline.take(reading, index, Date.now());
        keeper.taken();
      },
      whenStored: keeper.whenStored,
      cursor: keeper.cursor(`cursor.${source.name}`),
      sessionProtocol: keeper.sessionProtocol,
      fault(reason) {
        if (reason) report('source_fault', { source: source.name, reason });
        else report('source_recovered', { source: source.name });
      },
    });
  }
  let tickedAt = performance.now();
  const timer = setInterval(() => {
    const sinceMs = performance.now() - tickedAt;
    tickedAt += sinceMs;
    const connected = sources.map((source) => source.health().connected);
    if (sinceMs < STALLED_MS && pipeline.tick(Date.now(), connected)) keeper.taken();
  }, TICK_MS);
  return () => {
    clearInterval(timer);
    return Promise.all(sources.map((source) => source.stop()));
  };
}
