import type { Span } from './registers.js';

/** All that an RTU reply says of its request: it has no transaction id and no address. */
export type ReplyShape = Omit<Span, 'address'>;

/** Three sizes leave one that is neither the doubted request's nor the last marker's. */
const MARKER_COUNTS = [2, 1, 4];
/** No device holds this many requests in its queue, so older ones will never be answered. */
const MAX_OWED = 64;

function sameShape(a: ReplyShape, b: ReplyShape): boolean {
  return a.table === b.table && a.count === b.count;
}

/**
 * The RTU requests that may yet be answered, however late.
 *
 * A request must wait while an older one of its shape is owed, since their replies cannot be told apart. A device
 * answers in order, so a reply of another shape proves that everything asked before it is over. A marker is a read
 * sent only to get such a reply.
 */
export class Unanswered {
  private readonly byUnit = new Map<number, ReplyShape[]>();

  asked(request: ReplyShape): void {
    const owed = this.owedBy(request.unitId);
    if (owed.push(request) > MAX_OWED) owed.shift();
  }

  /** A reply is taken for the oldest request that it fits. */
  answered(reply: ReplyShape): void {
    const owed = this.owedBy(reply.unitId);
    owed.splice(0, owed.findIndex((request) => sameShape(request, reply)) + 1);
  }

  /** An exception does not say its size, so it settles only the oldest request. */
  refused(unitId: number): void {
    this.owedBy(unitId).shift();
  }

  inDoubt(request: ReplyShape): boolean {
    return this.owedBy(request.unitId).some((owed) => sameShape(owed, request));
  }

  /** The marker, at the request's own address, whose reply would settle the most. */
  markerFor(request: Span): Span {
    const owed = this.owedBy(request.unitId);
    const markers = MARKER_COUNTS.filter((count) => count !== request.count).map((count) => ({ ...request, count }));
    const firstFit = markers.map((marker) => owed.findIndex((older) => sameShape(older, marker)));
    return markers[firstFit.includes(-1) ? firstFit.indexOf(-1) : firstFit.indexOf(Math.max(...firstFit))];
  }

  private owedBy(unitId: number): ReplyShape[] {
    if (!this.byUnit.has(unitId)) this.byUnit.set(unitId, []);
    return this.byUnit.get(unitId) as ReplyShape[];
  }
}
