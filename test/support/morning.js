// What the tests of landing add to a workshop.
import { join } from 'node:path';
import { nightShop } from './night.js';

/** Each card adds a file of its own. */
export const OWN_FILE =
  'echo "$VP_TASK_KEY" > "$VP_TASK_KEY.txt"; git add -A; git commit -qm "Add $VP_TASK_KEY"; echo Done.';

/** Does as feedback says: merges the commit that it names, keeping both sides of any conflict. */
export const CATCH_UP = `prompt=$(cat); onto=$(echo "$prompt" | sed -n 's/.*git merge \\([0-9a-f]*\\).*/\\1/p' | tail -1)
if [ -n "$onto" ]; then git merge -q --no-edit "$onto" || sed -i '/^[<=>]\\{7\\}/d' *.txt; fi`;

/** Notes the commit of each run in `$SHARED/verified`. */
export const NOTED = 'git rev-parse HEAD >> "$SHARED/verified"';

export async function morningShop(options) {
  const shop = await nightShop({ script: OWN_FILE, ...options });
  shop.write('shared/verified', '');

  function commit(files, cwd = shop.repo) {
    for (const [name, content] of Object.entries(files)) shop.write(join(cwd, name), content);
    shop.git(cwd, 'add', '-A');
    shop.git(cwd, 'commit', '-qm', `Change ${Object.keys(files)}`);
    return shop.git(cwd, 'rev-parse', 'HEAD');
  }

  /** Gives the repository a bare remote, `origin`, and returns it with a colleague's clone. */
  function addRemote() {
    const [origin, theirs] = [join(shop.root, 'origin.git'), join(shop.root, 'theirs')];
    shop.g('init', '-q', '--bare', '-b', 'main', origin);
    shop.g('remote', 'add', 'origin', `file://${origin}`);
    shop.g('push', '-qu', 'origin', 'main');
    shop.g('clone', '-q', origin, theirs);
    return { origin, theirs };
  }

  /** Names the remote as GitHub would, while git still reaches the folder. */
  function pretendGitHub(origin) {
    const url = 'git@github.invalid:acme/app.git';
    shop.g('config', `url.file://${origin}.insteadOf`, url);
    shop.g('remote', 'set-url', 'origin', url);
  }

  /** Plans a card and has it worked up to Review. */
  async function handOver(args = ['--verify', NOTED], options) {
    await shop.plan();
    const result = await shop.work(args, options);
    if (!/Handed VP-\d+ over/.test(result.output)) throw new Error(result.output);
  }

  const startAccept = (args = ['VP-1'], more) => shop.start(['board', 'accept', ...args], { cwd: shop.repo, ...more });
  return {
    ...shop,
    ...{ commit, addRemote, pretendGitHub, handOver, startAccept },
    accept: (args, more) => startAccept(args, more).done,
    at: (ref) => shop.g('rev-parse', ref),
    branches: () => shop.g('branch', '--format=%(refname:short)').split('\n'),
    filesOn: (ref) => shop.g('ls-tree', '-r', '--name-only', ref).split('\n'),
    column: async (key) => (await shop.show(key)).card.column,
    verified: () => shop.read('verified').split('\n').filter(Boolean),
  };
}

export function eventsIn({ stdout }, ...types) {
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return events.filter(({ type }) => types.includes(type));
}
