import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { StateSpan } from '../../pipeline/records.js';
import { LAST_HOURS_MS, type LastHours } from '../feed.js';
import { TimeTrace } from '../time-trace.js';
import type { RigView } from './view.js';

const STEP_MS = 5000;
/** The last hours at ten samples a second. */
const MOST_SAMPLES = LAST_HOURS_MS / 100;
/** A few milliseconds of work, after which new samples get their turn. */
const BATCH_SAMPLES = 1000;
/** With more samples than this to read, as when nobody has looked for a while, the start is looked for again. */
const FAR_BEHIND_SAMPLES = 5000;
/** A fast stream's hours take seconds to read. After this long, a browser is given its latest samples meanwhile. */
const MEANWHILE = { afterMs: 200, samples: 6000 };

/** The samples and states of the last hours, for the view by time. They are read once for all browsers, when one asks. */
export class RecentTime {
  private readonly trace = new TimeTrace(STEP_MS);
  private spans: StateSpan[] = [];
  private sampleId = 0;
  private reading: Promise<void> | undefined;

  constructor(private readonly view: RigView) {}

  async since(time: number): Promise<LastHours> {
    this.reading ??= this.read().finally(() => {
      this.reading = undefined;
    });
    const partial = await Promise.race([
      this.reading.then(() => false),
      sleep(MEANWHILE.afterMs, true, { ref: false }),
    ]);
    const { points } = partial ? this.latest() : this.trace;
    return {
      partial,
      points: points.filter((point) => point.time >= time),
      spans: this.spans.flatMap(({ state, from, to }) => (to >= time ? { state, from, to } : [])),
    };
  }

  private latest(): TimeTrace {
    const { store } = this.view;
    const trace = new TimeTrace(STEP_MS);
    for (const { sample } of store.samples(Math.max(0, store.lastSampleId() - MEANWHILE.samples))) trace.add(sample);
    return trace;
  }

  private async read(): Promise<void> {
    const { store, rig } = this.view;
    const lastId = store.lastSampleId();
    const from = Date.parse(rig.live().time ?? '') - LAST_HOURS_MS;
    if (lastId === this.sampleId || Number.isNaN(from)) return;
    if (lastId - this.sampleId > FAR_BEHIND_SAMPLES) {
      const [first] = store.spans({ from });
      this.spans = first ? [first] : [];
      this.sampleId = Math.max(this.sampleId, lastId - MOST_SAMPLES, (first?.firstSample ?? 1) - 1);
    }
    // The last span has grown since it was read.
    for (const span of store.spansFrom(this.spans.pop()?.firstSample ?? 0, MOST_SAMPLES)) {
      // A clock that has been set back writes over the time that it repeats.
      while (Number(this.spans.at(-1)?.to) > span.from) this.spans.pop();
      this.spans.push(span);
    }
    for (const { id, sample } of store.samples(this.sampleId)) {
      this.trace.add(sample);
      this.sampleId = id;
      if (id % BATCH_SAMPLES === 0) await setImmediate();
    }
    this.trace.points = this.trace.points.filter(({ time }) => time >= from);
    this.spans = this.spans.filter(({ to }) => to > from);
  }
}
