import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cronLine } from '../../src/host/service/cron.ts';
import { isServiceInstalled } from '../../src/host/service/installed.ts';
import { SYSTEM_PATH, scratch } from '../support/scratch.js';

test('any word reaches the program through cron and its shell', () => {
  const word = fc.string({ unit: fc.constantFrom(...'\\%\'"$`a #;*~é='), maxLength: 8 });
  // Debian's cron also takes `\\` for one backslash. In both, a bare % ends the command.
  const crons = [/\\([%\\])|%.*/g, /\\(%)|%.*/g];
  const property = fc.property(fc.array(word, { minLength: 5 }), fc.constantFrom(...crons), (words, escapes) => {
    const line = cronLine('@reboot', {
      name: 'vp-daemon',
      directory: '/',
      env: {},
      command: ['printf', '%s\\n', ...words],
    });
    const printed = execFileSync('sh', ['-c', line.slice('@reboot '.length).replace(escapes, '$1')], {
      encoding: 'utf8',
    });
    expect(printed.split('\n').slice(0, -1)).toEqual(words);
  });
  fc.assert(property, { numRuns: 40 });
});

test("only a unit or a live cron line for this state folder's daemon counts as installed", () => {
  const { home, root, write, configDir, stateDir } = scratch();
  const variables = {
    HOME: home,
    XDG_CONFIG_HOME: '',
    XDG_STATE_HOME: join(stateDir, '..'),
    PATH: `${root}/programs:${SYSTEM_PATH}`,
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const installed = (state = stateDir) => isServiceInstalled({ config: configDir, state });
  const crontab = (line) => write('programs/crontab', `#!/bin/sh\necho '${line}'\n`, 0o755);

  write('home/.config/systemd/user/vp-worker-app-claude-3f2a1c.service', '');
  crontab('# @reboot vp daemon # vp-daemon');
  expect(installed()).toBe(false);
  crontab('@reboot vp daemon # vp-daemon');
  expect([installed(), installed('/elsewhere')]).toEqual([true, false]);
  crontab('');
  write('home/.config/systemd/user/vp-daemon.service', '');
  expect([installed(), installed('/elsewhere')]).toEqual([true, false]);
});
