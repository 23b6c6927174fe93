// Makes dist/ as it is shipped. npm runs this after `npm ci`, before `npm pack`, and in an install from git.
import { execSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';

/** `npm pack` prints the tarball's name on stdout, where callers read it. */
const npm = (args) => execSync(`npm ${args}`, { stdio: ['ignore', 2, 2] });

function fail(message) {
  console.error(`rigcast: ${message} See docs/install.md.`);
  process.exit(1);
}

const { npm_command, npm_config_global } = process.env;
const isBuilt = existsSync('dist/cli/main.js');

// `npx rigcast` in a checkout runs this too, perhaps beside a rigcast that is running from dist/.
if (npm_command === 'exec' && isBuilt) process.exit(0);

if (!existsSync('node_modules')) {
  // From git, npm 10 and 11 run two global installs into one folder at once. From a checkout, they only make a link.
  if (npm_config_global === 'true')
    fail('for a global install, make a tarball with `npm pack SOURCE` and install that.');
  npm('ci --include=dev --ignore-scripts --no-dry-run');
} else if (!existsSync('node_modules/typescript')) {
  if (isBuilt) process.exit(0);
  fail('building needs the dev dependencies. Run `npm ci` before leaving them out.');
}

// The compiler leaves the output of a source file that has gone.
rmSync('dist', { recursive: true, force: true });
npm('run --silent build');
chmodSync('dist/cli/main.js', 0o755);

const { jsonSchemaText, SCHEMA_NAMES } = await import('../dist/gateway/json-schemas.js');
mkdirSync('dist/schemas');
for (const name of SCHEMA_NAMES) writeFileSync(`dist/schemas/${name}.json`, jsonSchemaText(name));
