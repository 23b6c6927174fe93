import { execFileSync } from 'node:child_process';

/** Tests run the code and the command in dist/, so it is built first. Type errors are left to `npm run lint`. */
export default function build() {
  execFileSync('npm', ['run', '--silent', 'build', '--', '--noCheck'], { stdio: 'inherit' });
}
