const formats = new Map<number, Intl.NumberFormat>();

export function isKnown(value: number | null | undefined): value is number {
  return Number.isFinite(value);
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** A number for people. Without `digits`, it has about three significant figures and keeps its whole part. */
export function figure(value: number, digits?: number): string {
  const size = Math.abs(value);
  const places = digits ?? (size >= 100 || size === 0 ? 0 : Math.min(6, 2 - Math.floor(Math.log10(size))));
  let format = formats.get(places);
  if (!format) {
    const options = { minimumFractionDigits: places, maximumFractionDigits: places, signDisplay: 'negative' } as const;
    format = new Intl.NumberFormat('en-US', options);
    formats.set(places, format);
  }
  return format.format(value);
}

export function signedPercent(value: number): string {
  return `${value >= 0.5 ? '+' : ''}${figure(value, 0).replace('-', '−')}%`;
}
