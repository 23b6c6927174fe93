import { figure, sum } from '../drilling/figures.js';

/** The parts and then their total, rounded so that they add up. `written` is that total, if it has been rounded elsewhere. */
export function addingUp(parts: readonly number[], digits: number, written?: string): string[] {
  const scaled = parts.map((part) => part * 10 ** digits);
  const steps = scaled.map(Math.floor);
  const total = written === undefined ? Math.round(sum(scaled)) : Number(written.replace(/\D/g, ''));
  const byRemainder = [...scaled.keys()].sort((a, b) => (scaled[b] % 1) - (scaled[a] % 1));
  for (const at of byRemainder.slice(0, total - sum(steps))) steps[at]++;
  return [...steps, total].map((each) => figure(each / 10 ** digits, digits));
}
