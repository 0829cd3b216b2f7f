import { randomUUID } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { KINDS } from '../support/sandboxes.js';
import { owning, processesWith } from '../support/sandboxes-owner.js';

const CASES = KINDS.flatMap((kind) => [
  [kind, "the suite's user", {}],
  [kind, 'an ordinary user', { ordinaryUser: true }],
]);

describe.for(CASES)('%s, as %s', ([kind, , options]) => {
  test('a run is the user, without privileges, and sees its mounts and nothing else of theirs', async (context) => {
    const machine = await owning(context, kind, options);
    const { write, home, root } = machine;
    write(join(home, '.ssh/key'), 'private');
    const workspace = dirname(write('odd: a,b "c" d=e/.git', 'host pointer'));
    const objects = dirname(write(join(home, 'src/a,b: c/objects/pack'), 'objects\n'));
    const login = write('login.json', 'old');
    const mounts = [
      { source: write('pointer', 'fenced pointer\n'), target: '/workspace/.git', writable: false },
      { source: dirname(write('session/history', '')), target: '/vp/session', writable: true },
      { source: login, target: '/vp/session/login.json', writable: true },
      { source: objects, target: objects, writable: false },
      { source: join(home, '.config'), target: '/vp/config', writable: false },
    ];
    const script = `
      echo "$(id -u) $(whoami) $PWD $IS_SANDBOX"; grep -E 'CapEff|NoNewPrivs' /proc/self/status
      cat .git "$OBJECTS/pack"
      try() { if (eval "$1") 2>/dev/null; then echo "could $1"; fi; }
      try 'echo >.git'; try 'rm .git'; try 'mv .git moved'; try 'touch "$OBJECTS/new"'
      try 'cat ${home}/.ssh/key'; try 'cat ${home}/.gitconfig'; try 'ls ${machine.stateDir}'; try 'cat ${root}/pointer'
      try 'cat /vp/config/vibepod/config.yaml'; try 'grep -a owner- /proc/[0-9]*/environ'; try 'ls /proc/${process.pid}'
      touch made ~/made /tmp/made && printf new >/vp/session/login.json`;
    const result = await machine.launch(script, { launch: { workspace, mounts, env: { OBJECTS: objects } } });

    expect(result).toMatchObject({ exit: { code: 0 }, stderr: '' });
    expect(result.stdout.split('\n')).toEqual([
      `${machine.uid} ${machine.run('sh', ['-c', 'whoami || echo vp'])} /workspace 1`,
      'CapEff:\t0000000000000000',
      'NoNewPrivs:\t1',
      'fenced pointer',
      'objects',
      '',
    ]);
    expect(statSync(join(workspace, 'made')).uid).toBe(machine.uid);
    expect(readFileSync(join(workspace, '.git'), 'utf8')).toBe('host pointer');
    expect(readFileSync(login, 'utf8')).toBe('new');
    expect(() => statSync(join(home, 'made'))).toThrow('ENOENT');
  });
});

test.for(KINDS)('%s passes variables whole, and shows them to no process of the host', async (kind, context) => {
  const machine = await owning(context, kind, { env: { VP_BOARD_TOKEN: 'board-token', OTHER: 'x', TERM: 'vt100' } });
  const secret = `line ${randomUUID()}\n'second' "$HOME" \\n \`id\` é\n`;
  const env = {
    SECRET: secret,
    HOME: '/tmp',
    PATH: '/bin',
    DOCKER_HOST: 'unix:///nowhere',
    CONTAINERS_CONF: '/nowhere',
  };
  const script = `printf '%s|' "$SECRET" "$HOME" "$PATH" "$TERM" "$OTHER$VP_BOARD_TOKEN"
    grep -acE 'SECRET|board-token' /proc/1/environ; sleep 600`;
  const run = machine.begin(script, { launch: { env } });
  await run.until(/\|\d\n/);
  expect(processesWith(secret.slice(0, 30))).toEqual([]);
  run.child.kill('SIGHUP');
  expect((await run.done).stdout).toBe(`${secret}|/tmp|/bin|vt100||0\n`);
});

test.for(KINDS)('%s blames the machine for a bad mount or variable, and starts nothing', async (kind, context) => {
  const machine = await owning(context, kind);
  const failure = async (launch) => {
    const { error, stdout } = await machine.launch('echo ran', { launch });
    expect({ stdout, machine: error?.machine }).toEqual({ stdout: '', machine: true });
    return error.message;
  };
  const missing = { source: join(machine.root, 'gone'), target: '/vp/gone', writable: false };
  expect(await failure({ mounts: [missing] })).toContain(`Cannot mount ${missing.source}`);
  const folderOnFile = { source: machine.home, target: '/workspace/README.md', writable: false };
  expect(await failure({ mounts: [folderOnFile] })).toMatch(/could not start.*README\.md/);
  expect(await failure({ env: { 'A;echo': 'x' } })).toContain('"A;echo"');
});
