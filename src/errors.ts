/** A fault in what the user gave: a file, a flag or the config. The command prints the message and exits with 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** The system's errors that people commonly meet, in words that say what to do. */
const SYSTEM_FAULTS: Record<string, string | undefined> = {
  ENOENT: 'no such file or folder',
  EISDIR: 'it is a folder, where a file is needed',
  EACCES: 'this user lacks permission',
  EADDRINUSE: 'another program has this port; stop it, or choose another port',
  EADDRNOTAVAIL: 'this computer has no such address',
  ECONNREFUSED: 'the connection was refused; check the port, and that the server is running',
  ECONNRESET: 'the other end dropped the connection; if it always does, check the port and whether it uses TLS',
  ENOTFOUND: 'the host name is not known; check its spelling',
};

type SystemError = NodeJS.ErrnoException & { address?: string; port?: number };

/** The text of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  if (!(thrown instanceof Error)) return String(thrown);
  const { code = '', syscall, path, address, port, message } = thrown as SystemError;
  // A host with several addresses fails with one error for them all, which has only a code.
  const fault = syscall || !message ? SYSTEM_FAULTS[code] : undefined;
  if (!fault) return message || code;
  const subject = syscall === 'listen' ? `${address}:${port}` : path;
  return `${subject ? `${subject}: ` : ''}${fault} (${code})`;
}
