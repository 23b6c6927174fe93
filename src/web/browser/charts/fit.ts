import type uPlot from 'uplot';

/** Keeps a plot the size of the element that holds it, also on paper. Returns the way to stop. */
export function keepFitted(plot: uPlot, host: HTMLElement): () => void {
  const fit = (): void => {
    const size = { width: host.clientWidth, height: host.clientHeight };
    if (size.width > 0 && (size.width !== plot.width || size.height !== plot.height)) {
      plot.batch(() => plot.setSize(size));
    }
  };
  const observer = new ResizeObserver(fit);
  observer.observe(host);
  // Observers are not called between this event and the printing.
  addEventListener('beforeprint', fit);
  return () => {
    observer.disconnect();
    removeEventListener('beforeprint', fit);
  };
}
