import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

const files = Object.fromEntries(
  ['README.md', 'untouched', 'a/one', 'a/two', 'b/one', 'c/one', 'd/one', 'e/one', 'f/one'].map((name) => [
    name,
    `${name}\n`,
  ]),
);
const SURVEY = `{ find . -path ./.git -prune -o -printf '%p %y %m %n\\n' | sort; git status --short --ignored; cat */* README.md .gitattributes; } > "$SHARED/$VP_TASK_KEY" 2>&1`;
const MESS = `
  mkdir -p ignored/deep; echo x > ignored/deep/x; chmod 0 ignored/deep; git init -q a; ln a/two ignored/link
  mkfifo b/.gitignore; chmod 600 README.md; chmod 777 b; echo '* text eol=crlf' > .gitattributes
  cp -p a/one /tmp/one; echo A/ONE > a/one; touch -r /tmp/one a/one
  mv c swap; mv d c; mv swap d; rm -r e; ln -s "$SHARED" e; chmod 555 f`;

test.for([false, true])(
  'nothing that a run wrote carries over to the next card (ordinary user: %s)',
  async (ordinaryUser) => {
    const shop = await workshop({
      ordinaryUser,
      files: { ...files, '.gitignore': 'ignored\n', '.gitattributes': '# none\n' },
      script: `${SURVEY}; ls -i untouched >> "$SHARED/inodes"; stat -c %z untouched >> "$SHARED/inodes"; ${MESS}; exit 0`,
    });
    for (const _ of [1, 2, 3]) await shop.plan();

    expect((await shop.work()).stdout).toContain('Handed over 3 task(s)');

    expect([shop.read('VP-2'), shop.read('VP-3')]).toEqual([shop.read('VP-1'), shop.read('VP-1')]);
    expect(existsSync(shop.worktrees)).toBe(false);
    // The files really were reused.
    const [, , ...later] = shop.read('inodes').trim().split('\n');
    expect(later.slice(2)).toEqual(later.slice(0, 2));
  },
);

test('nor does an edit in place to a file from an earlier second, whatever the user tells git to trust', async () => {
  const edits = `cp -p a/one /tmp/one; echo A/ONE > a/one; touch -r /tmp/one a/one; chmod 600 b/one; git commit -qm Work --allow-empty`;
  // The first card lasts into the next second, so that the files are old by the time of the second.
  const shop = await workshop({
    files,
    script: `${SURVEY}; if [ $VP_TASK_KEY = VP-1 ]; then sleep 1.1; ${COMMIT}; else ${edits}; fi`,
  });
  shop.g('config', 'core.trustctime', 'false');
  shop.g('config', 'core.checkStat', 'minimal');
  for (const _ of [1, 2, 3]) await shop.plan();

  expect((await shop.work()).stdout).toContain('Handed over 3 task(s)');

  expect(shop.read('VP-3')).toBe(shop.read('VP-1'));
});

test('a recycled worktree follows the base as it moves', async () => {
  const shop = await workshop({ files });
  const gate = shop.gate();
  shop.setScript(`cat README.md */* > "$SHARED/$VP_TASK_KEY"; ${COMMIT}; [ $VP_TASK_KEY = VP-2 ] || ${gate.wait}`);
  await shop.plan();
  await shop.plan();
  const worker = shop.startWork();
  await gate.reached();

  shop.g('rm', '-rq', 'a', 'b', 'c', 'd', 'e');
  shop.write(`${shop.repo}/README.md`, 'Newer.\n');
  shop.g('commit', '-qam', 'Meanwhile');
  gate.open();
  await worker.done;

  expect(shop.read('VP-2')).toBe('Newer.\nf/one\n');
  expect(shop.g('diff', '--name-only', 'main', 'vp-2')).toBe('work.txt');
});
