// A throw-away machine for one test: its own home, config and state, and `vp` run as a user would.
import { execFileSync, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { chownSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const VP = join(PROJECT_ROOT, 'bin/vp');

// Never the caller's PATH, which may hold agent programs with real logins.
export const SYSTEM_PATH = `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`;

/** `user` comes from `sandboxed` in sandboxes.js: the machine's files are then theirs, and its commands run as them. */
export function scratch({ env: extraEnv, user } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'vp-test-')));
  const home = join(root, 'home');
  const configDir = join(home, '.config/vibepod');
  const stateDir = join(home, '.local/state/vibepod');
  // With no system bus to reach, a worker's systemd-inhibit cannot keep the real machine awake.
  const noBus = { DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${root}/no-bus` };
  const env = { HOME: home, PATH: SYSTEM_PATH, LANG: 'C.UTF-8', ...noBus, ...extraEnv };
  const started = [];

  onTestFinished(async () => {
    for (const { child } of started) child.kill('SIGKILL');
    await Promise.all(started.map(({ done }) => done));
    // Folders only: a file here may be a hard link to a real toolchain's.
    execFileSync('find', [root, '-type', 'd', '!', '-perm', '-700', '-exec', 'chmod', 'u+rwx', '{}', ';']);
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });

  /** Writes a file, relative to the scratch root, and returns its path. */
  function write(path, content, mode) {
    const file = path.startsWith('/') ? path : join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    for (let made = file; user && made.startsWith(root); made = dirname(made)) chownSync(made, user.uid, user.gid);
    return file;
  }

  const asUser = (cwd) => (user ? [...user.through, 'env', `--chdir=${cwd}`] : []);

  /** Runs a program as the machine's user, and returns its stdout or throws. */
  function run(program, args, cwd = home) {
    const [first, ...rest] = [...asUser(cwd), program, ...args];
    return execFileSync(first, rest, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  const git = (cwd, ...args) => run('git', args, cwd);

  /** A repository with one commit on `main`. */
  function repository(name = 'app', files = { 'README.md': 'An app.\n' }, initArgs = []) {
    const path = join(home, 'src', name);
    for (const [file, content] of Object.entries(files)) write(join(path, file), content);
    git(path, 'init', '-q', '-b', 'main', ...initArgs);
    git(path, 'add', '-A');
    git(path, 'commit', '-qm', 'Start');
    return path;
  }

  /** Starts `vp`. `until` waits for its output to match; `done` gives `{ code, signal, stdout, stderr, output }`. */
  function start(args, { cwd = home, env: more, input, through = [], script = VP } = {}) {
    const [program, ...rest] = [...asUser(cwd), ...through, process.execPath, script, ...args];
    const child = spawn(program, rest, { cwd, env: { ...env, ...more } });
    const seen = { stdout: '', stderr: '', output: '' };
    const changes = new EventEmitter();
    let ended = false;
    child.stdin.on('error', () => {}).end(input);
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        seen[stream] += text;
        seen.output += text;
        changes.emit('change');
      });
    }
    const done = once(child, 'close').then(([code, signal]) => {
      ended = true;
      changes.emit('change');
      return { code, signal, ...seen };
    });
    async function until(pattern) {
      while (!pattern.test(seen.output)) {
        if (ended) throw new Error(`vp ended without printing ${pattern}:\n${seen.output}`);
        await once(changes, 'change');
      }
      return seen.output.match(pattern);
    }
    started.push({ child, done });
    return { child, done, until, seen };
  }

  const vp = (args, options) => start(args, options).done;

  /** Runs `vp`, and returns its stdout or throws. */
  async function ok(args, options) {
    const result = await vp(args, options);
    if (result.code !== 0) throw new Error(`vp ${args.join(' ')} exited ${result.code}:\n${result.output}`);
    return result.stdout;
  }

  const json = async (args, options) => JSON.parse(await ok([...args, '--json'], options));
  const configure = (settings) => write(join(configDir, 'config.yaml'), stringify(settings));

  const identity = '[user]\n\tname = Test\n\temail = test@example.invalid\n';
  write(join(home, '.gitconfig'), identity + (process.env.VP_TEST_GITCONFIG ?? ''));
  const uid = user?.uid ?? process.getuid();
  return { uid, root, home, configDir, stateDir, env, write, run, git, repository, configure, start, vp, ok, json };
}
