// Makes dist/ as it is shipped. npm runs this after `npm ci`, before `npm pack`, and in an install from git.
import { execSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';

/** What npm passes down from a global install, and a nested npm would obey or refuse. */
const OUTER_SETTINGS = /^npm_config_(global|location|prefix|allow_scripts|dry_run)$/i;

function npm(args) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUTER_SETTINGS.test(name)));
  // `npm pack` prints the tarball's name on stdout, where callers read it.
  execSync(`npm ${args}`, { env, stdio: ['ignore', 2, 2] });
}

function fail(message) {
  console.error(`rigcast: ${message} See docs/install.md.`);
  process.exit(1);
}

const { npm_command, npm_config_global, npm_config_install_links } = process.env;
const isBuilt = existsSync('dist/cli/main.js');

// `npx rigcast` in a checkout runs this too, perhaps beside a rigcast that is running from dist/.
if (npm_command === 'exec' && isBuilt) process.exit(0);

if (!existsSync('node_modules')) {
  // In a global install from git or a folder, npm 10 and 11 have not installed the compiler.
  if (npm_config_global === 'true' && npm_config_install_links !== 'true') {
    fail('add --install-links, or npm makes a link to a folder that has no dependencies.');
  }
  npm('ci --include=dev --ignore-scripts');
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
