import { readFileSync } from 'node:fs';

/** A file that the build made from `src/web/browser`. */
export function browserAsset(name: string): string {
  return readFileSync(new URL(`../../dist/browser/${name}`, import.meta.url), 'utf8');
}
