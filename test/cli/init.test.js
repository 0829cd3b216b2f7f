import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workshop } from '../support/workshop.js';

const SETUP = 'echo installing; echo >> "$SHARED/setups"; mkdir deps';

test('init allows the repository and proves its commands, and the first card finds the setup cached', async () => {
  const shop = await workshop({ files: { '.gitignore': '.env\n' } });
  rmSync(join(shop.configDir, 'allowed_dirs.json'));
  shop.write(join(shop.repo, '.env'), 'A=1');

  const said = await shop.cli(['init', '-a', 'mine', '--setup', SETUP, '--verify', 'ls -d deps']);
  await shop.plan();
  await shop.work();

  expect(said).toMatch(/ {2}installing\n\$ ls -d deps\n {2}deps\n[\s\S]*vp board work --agent mine\n$/);
  expect(readFileSync(join(shop.repo, '.vibepod/config.yaml'), 'utf8')).toContain('# copy:\n#   - ".env"');
  expect(shop.read('setups')).toBe('\n');
  expect((await shop.show()).reports[0]).toMatchObject({ outcome: 'done', verifyCommand: 'ls -d deps' });
});

test('without a terminal, init shows its proposal and changes nothing unless told to', async () => {
  const shop = await workshop({ files: { 'go.mod': '' } });

  const { code, output } = await shop.vp(['init', '-a', 'mine'], { cwd: shop.repo });

  expect([code, existsSync(join(shop.repo, '.vibepod'))]).toEqual([2, false]);
  expect(output).toContain('verify: go test ./...');
  expect(output).toContain('--yes');
});
