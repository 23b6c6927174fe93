/** A fault in what the user gave: a file, a flag or the config. The command prints the message and exits with 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** The text of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
