export type DepthRange = readonly [top: number, bottom: number];

/** Wheel pixels that double the span. */
const WHEEL_DOUBLING_PX = 400;
const WHEEL_LINE_PX = 30;

export interface DepthView {
  readonly range: DepthRange;
  /** The share of the way down the plots at which a point of the window lies. */
  shareAt(clientY: number): number;
  move(range: DepthRange): void;
}

export function zoomed([top, bottom]: DepthRange, factor: number, share: number): DepthRange {
  const pivot = top + (bottom - top) * share;
  return [pivot - (pivot - top) * factor, pivot + (bottom - pivot) * factor];
}

function shifted([top, bottom]: DepthRange, share: number): DepthRange {
  return [top + (bottom - top) * share, bottom + (bottom - top) * share];
}

/** Dragging scrolls, and a pinch or Ctrl with the wheel zooms. Where `ownsScrolling`, the plain wheel and a finger scroll too. */
export function listenForGestures(area: HTMLElement, view: DepthView, ownsScrolling: boolean): void {
  const pointers = new Map<number, number>();
  area.style.touchAction = ownsScrolling ? 'none' : 'auto';
  area.addEventListener(
    'wheel',
    (event) => {
      if (!event.ctrlKey && !ownsScrolling) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX);
      const share = view.shareAt(event.clientY);
      if (event.ctrlKey) view.move(zoomed(view.range, 2 ** (pixels / WHEEL_DOUBLING_PX), share));
      else view.move(shifted(view.range, view.shareAt(event.clientY + pixels) - share));
    },
    { passive: false },
  );
  area.addEventListener('pointerdown', (event) => {
    pointers.set(event.pointerId, event.clientY);
    area.setPointerCapture(event.pointerId);
  });
  area.addEventListener('lostpointercapture', (event) => pointers.delete(event.pointerId));
  area.addEventListener('pointermove', ({ pointerId, clientY }) => {
    const before = pointers.get(pointerId);
    // A tap wobbles, and must not count as a drag.
    if (before === undefined || Math.abs(clientY - before) < 4) return;
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    pointers.set(pointerId, clientY);
    if (other === undefined) view.move(shifted(view.range, view.shareAt(before) - view.shareAt(clientY)));
    else {
      const gap = (y: number): number => Math.max(WHEEL_LINE_PX, Math.abs(y - other));
      view.move(zoomed(view.range, gap(before) / gap(clientY), view.shareAt(other)));
    }
  });
}
