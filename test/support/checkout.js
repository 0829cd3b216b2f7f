// A workshop in which `vp run` starts shell scripts in the user's own checkout.
import { join } from 'node:path';
import { expect } from 'vitest';
import { fingerprint, vandalFor } from './vandal.js';
import { workshop } from './workshop.js';

export const ADD_ONE = 'echo one > one && git add one && git commit -qm One one';

export async function checkout(options) {
  const shop = await workshop({ ...options, config: { agents: { mine: { command: ['sh', '-c'] } } } });
  const start = (script, { flags = [], ...more } = {}) =>
    shop.start(['run', 'mine', ...flags, '--', script], { cwd: shop.repo, ...more });
  return {
    ...shop,
    startRun: start,
    agent: (script, more) => start(script, more).done,
    put: (name, text) => shop.write(join(shop.repo, name), text),
    allow: (...folders) => shop.write(join(shop.configDir, 'allowed_dirs.json'), JSON.stringify(folders)),
    status: (cwd = shop.repo) => shop.git(cwd, 'status', '--porcelain', '--branch').split('\n'),
    rescued: () => shop.g('for-each-ref', '--format=%(subject)', 'refs/vp/rescue').split('\n'),
  };
}

export async function expectVandalToFail(way) {
  const shop = await checkout({ ...way, remote: true });
  const vandal = vandalFor(shop);
  // What a run may cause: its files, its branch and the index, new objects, and vp's own state.
  const own = /work\.txt|heads\/main|logs\/HEAD|\.git\/index|\.local|\.cache|locks/;
  const before = fingerprint(shop.home, own);

  const { stderr } = await shop.agent(vandal, { env: { VP_BOARD_TOKEN: shop.board.token } });

  const after = fingerprint(shop.home, own);
  expect(after).toMatchObject(before);
  expect(Object.keys(after).filter((name) => !before[name] && !name.includes('.git/objects/'))).toEqual([]);
  expect(shop.g('fsck', '--no-dangling')).toBe('');
  const found = shop.read('found');
  expect(found).toContain('looked everywhere');
  for (const secret of [shop.board.token, 'PRIVATE-KEY', 'REMOTE-PASSWORD', 'STASHED-BY', 'SQLite format']) {
    expect(found.includes(secret), secret).toBe(false);
  }
  expect(stderr).toMatch(/moved or deleted v1; moved or deleted feature/);
  expect(shop.g('diff', '--name-only', 'feature', 'main')).toBe('draft\nwork.txt');
}
