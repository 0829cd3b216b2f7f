// Makes a fresh clone ready for the npm script named: start, test, bench or prepare. It runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installMissing, SANDBOX_PROGRAMS, TEST_PROGRAMS } from './system-packages.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const purpose = process.argv[2];

if (purpose === 'prepare') undoGlobalLink();
// While npm itself is installing, the packages are its business. A global install from git leaves the bundler out.
if (purpose !== 'prepare' || !existsSync(join(root, 'node_modules/esbuild'))) installLocked(root);
if (purpose === 'test') installLocked(join(root, 'test/agent-clis'));
if (purpose === 'bench') installLocked(join(root, 'test/bench'));
await import('./build.mjs');
if (purpose !== 'prepare') await installMissing(purpose === 'start' ? SANDBOX_PROGRAMS : TEST_PROGRAMS);

/**
 * For `npm install --global git+URL`, npm installs its temporary clone globally too, as a link. It would then unpack
 * the package through that link, and delete the clone.
 */
function undoGlobalLink() {
  const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global_prefix: prefix = '', npm_package_name: name } = process.env;
  const link = join(prefix, 'lib/node_modules', name ?? '');
  if (!fromGit || !existsSync(link) || realpathSync(link) !== realpathSync(root)) return;
  unlinkSync(link);
  mkdirSync(link);
}

function installLocked(folder) {
  if (matchesLock(folder)) return;
  console.log(`Installing the npm packages of ${folder}`);
  // Whether npm runs install scripts depends on its version and settings, so nothing here relies on them.
  const flags = ['--ignore-scripts', '--include=dev', '--include=optional', '--no-audit', '--no-fund'];
  const { status } = spawnSync('npm', ['ci', '--no-global', '--prefix', folder, ...flags], {
    cwd: folder,
    stdio: 'inherit',
  });
  if (status === 0) return;
  console.error(`error: npm ci failed in ${folder}. Fix what it reports above, and try again.`);
  process.exit(1);
}

/** npm writes its own record of what is in node_modules once an install has finished. */
function matchesLock(folder) {
  const packagesIn = (file) => JSON.parse(readFileSync(join(folder, file), 'utf8')).packages;
  if (!existsSync(join(folder, 'node_modules/.package-lock.json'))) return false;
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(([path, { version, optional }]) =>
    existsSync(join(folder, path)) ? path === '' || installed[path]?.version === version : optional,
  );
}
