import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { registered, START, WORK } from '../support/travellers.js';

test('reset saves what it drops, and the command that it prints brings all of it back', async () => {
  const here = await registered(START);
  here.sh(`git switch -qc fix; ${WORK}; echo secret > .env`);
  const work = here.files();

  const report = await here.must('reset');

  expect(report).toMatch(
    /^app is on main, .* fix is not on origin, and was deleted.\nSaved 1 commit and 21 uncommitted files as refs\/vp\//,
  );
  expect([here.status(), here.g('branch'), here.files()['.env']]).toEqual([
    ['## main...origin/main'],
    '* main',
    'file secret\n',
  ]);
  here.g('gc', '-q', '--prune=now');
  here.sh(/ {2}(git .*)/.exec(report)[1]);
  expect(here.files()).toEqual({ ...work, 'run.bat': 'file lf\r\n\r\n\r\n', 'a.id': expect.stringContaining('$Id') });
  expect([here.g('log', '-1', '--format=%s'), here.g('show', ':staged')]).toEqual(['Committed', 'first']);
});

test('nothing that an agent wrote, or that its files select, runs on the host', async () => {
  const here = await registered({
    list: '1\n2\n3\n',
    filtered: 'old\n',
    '.gitattributes': '* diff=tool merge=tool\nfiltered filter=tool\n',
  });
  const ran = join(here.root, 'ran');
  const hooks = ['pre-commit', 'post-checkout', 'pre-push', 'post-index-change', 'reference-transaction'];
  for (const name of ['run.sh', 'git', 'find', ...hooks])
    here.put(name, `#!/bin/sh\necho "$0" >> ${ran}; exit 1\n`, 0o755);
  // A submodule with a config of the agent's own, and an edit that makes git use it.
  here.sh(`git switch -qc fix; git init -q inner; echo 1 > inner/f; git -C inner add f; git -C inner commit -qm One
    git add -A; git commit -qm Tools; sed -i s/3/three/ list; git commit -qam Later; git push -q origin fix; git reset -q --hard HEAD^
    sed -i s/1/one/ list; touch -d 2000-01-01 filtered
    git config core.hooksPath .; git config core.fsmonitor ./run.sh; git config diff.external ./run.sh
    for key in filter.tool.clean filter.tool.smudge diff.tool.textconv merge.tool.driver; do git config $key ./run.sh; done
    cd inner; echo '* filter=own' > .gitattributes; echo 2 > f; git config filter.own.clean ${here.repo}/run.sh`);
  const must = (...args) => here.ok(['workspace', ...args, 'app'], { env: { PATH: `.:${here.env.PATH}` } });

  await must('handoff');
  await must('receive');
  await must('commit', '-m', 'Merged');
  expect(here.files().list).toBe('file one\n2\nthree\n');
  here.put('filtered', 'new\n');
  expect(await must('show')).toContain('+new');
  await must('reset');

  expect(existsSync(ran)).toBe(false);
  here.sh('git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c filter.tool.clean= status');
  expect(existsSync(ran), 'git itself enters the submodule').toBe(true);
});
