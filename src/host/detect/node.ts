import { debian, type Need, parsed, type Toolchain, type Tree } from './toolchain.ts';

interface Manifest {
  packageManager: string;
  scripts: Record<string, string>;
}

const LOCK_FILES = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
const MANAGERS = Object.keys(LOCK_FILES) as (keyof typeof LOCK_FILES)[];

export async function node(tree: Tree): Promise<Toolchain | undefined> {
  if (!tree.has('package.json')) return undefined;
  const { packageManager, scripts } = parsed<Manifest>(JSON.parse, await tree.read('package.json'));
  const name =
    MANAGERS.find((manager) => String(packageManager).startsWith(`${manager}@`)) ??
    MANAGERS.find((manager) => tree.has(...LOCK_FILES[manager])) ??
    'npm';
  const modernYarn = name === 'yarn' && (tree.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(String(packageManager)));
  const exactly = name === 'npm' ? 'ci' : `install ${modernYarn ? '--immutable' : '--frozen-lockfile'}`;
  const test = String(scripts?.test ?? '').trim();
  const npm = debian('npm', 'nodejs', 'npm');
  const manager: Need = {
    program: name,
    packages: [],
    install: `npm install --global ${modernYarn ? '--force corepack' : name}`,
  };
  return {
    name,
    setup: `${name} ${tree.has(...LOCK_FILES[name]) ? exactly : 'install'}`,
    // `bun test` is bun's own runner, not the script.
    verify: test && !/no test specified/i.test(test) ? `${name}${name === 'bun' ? ' run' : ''} test` : undefined,
    needs: name === 'npm' ? [npm] : [npm, manager],
  };
}
