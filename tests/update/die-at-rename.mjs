// Loaded into a gateway, this kills it at its first replacement of a file: DIE=before or DIE=after the rename.
import files from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';

const { rename } = files;
files.rename = async (from, to) => {
  if (process.env.DIE === 'after') await rename(from, to);
  process.kill(process.pid, 'SIGKILL');
};
syncBuiltinESMExports();
