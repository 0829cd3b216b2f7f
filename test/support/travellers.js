// Machines with separate homes, each with a registered clone of one origin, around a served board.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { served } from '../server/served.js';
import { scratch } from './scratch.js';

export async function travellers(files) {
  const server = await served({ program: false });
  const hub = scratch();
  const origin = join(hub.root, 'app.git');
  hub.git(hub.root, 'clone', '-q', '--bare', hub.repository('app', files), origin);

  /** `on` is a machine from `scratch` or `sandboxed`. */
  async function traveller({ on = scratch(), url = server.url, config } = {}) {
    const repo = join(on.home, 'app');
    on.git(on.home, 'clone', '-q', origin, repo);
    on.configure({ board: { url, token: server.tokenFor(server.projects[0]).token }, ...config });
    on.write(join(on.configDir, 'allowed_dirs.json'), JSON.stringify([repo]));
    await on.ok(['workspace', 'add', repo]);
    return { ...on, ...atCheckout(on, repo) };
  }

  const handoffs = async () => (await server.ok('GET /api/handoffs?projectId=VP')).items;
  return { server, hub, origin, traveller, handoffs, there: (...args) => hub.git(origin, ...args) };
}

/** Shorthands for one checkout of a machine. */
export function atCheckout(machine, repo) {
  const g = (...args) => machine.git(repo, ...args);
  return {
    repo,
    g,
    put: (name, content, mode) => machine.write(join(repo, name), content, mode),
    sh: (script) => machine.run('sh', ['-ec', script], repo),
    status: () => g('status', '--porcelain', '--branch', '--untracked-files=all').split('\n'),
    files: () => filesOf(repo),
    act: (...args) => machine.vp(['workspace', ...args], { cwd: repo }),
    must: (...args) => machine.ok(['workspace', ...args], { cwd: repo }),
  };
}

/** Every file's kind and bytes by its name's bytes, read without git. */
export function filesOf(root, folder = '') {
  const place = (path) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
  const entries = readdirSync(place(folder), 'latin1').flatMap((name) => {
    const path = folder + name;
    const stats = lstatSync(place(path));
    if (path === '.git') return [];
    if (stats.isDirectory()) return Object.entries(filesOf(root, `${path}/`));
    if (stats.isSymbolicLink()) return [[path, `link ${readlinkSync(place(path), 'latin1')}`]];
    return [[path, `${stats.mode & 0o100 ? 'program' : 'file'} ${readFileSync(place(path), 'latin1')}`]];
  });
  return Object.fromEntries(entries);
}

export const START = {
  '.gitattributes': '*.txt text\n*.bat text eol=crlf\n*.id ident\n',
  '.gitignore': '.env\n',
  ...Object.fromEntries(
    ['edited.txt', 'run.bat', 'gone', 'tool', 'was-file', 'was-folder/a', 'staged', 'emptied'].map((name) => [
      name,
      `${name}\n`,
    ]),
  ),
};

/** A script that leaves, on top of `START`, a commit and one of every kind of change. */
export const WORK = String.raw`
  echo done > committed; git add committed; git commit -qm Committed
  printf 'one\r\ntwo \r\nno newline' > edited.txt; printf 'lf\n\n\n' > run.bat; printf '$Id: mine $\n' > a.id
  rm gone; chmod +x tool; : > emptied; : > empty; head -c 3000 /dev/urandom > binary
  rm was-file; mkdir was-file; echo in > was-file/a; rm -r was-folder; ln -s /etc was-folder; ln -s nowhere link
  echo first > staged; git add staged; echo second > staged
  for name in ' space ' 'new\nline' 'tab\t"quote\\' '\377\376' 'caf\303\251' '\055-flag' ':(top)*'; do
    echo odd > "./$(printf "$name")"
  done`;

/** One machine on its embedded board, whose registered checkout `app` has an origin. */
export async function registered(files, machine = scratch()) {
  const repo = machine.repository('app', files);
  const origin = join(machine.home, 'app.git');
  machine.run(
    'sh',
    ['-ec', `git clone -q --bare . ${origin}; git remote add origin ${origin}; git push -qu origin main`],
    repo,
  );
  machine.write(join(machine.configDir, 'allowed_dirs.json'), JSON.stringify([repo]));
  await machine.ok(['workspace', 'add', repo]);
  return { ...machine, ...atCheckout(machine, repo), origin };
}
