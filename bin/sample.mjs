// `npm start`: the stub agent works two cards of a throw-away repository, with its own config and state.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const VP = fileURLToPath(new URL('vp', import.meta.url));
const NO_SANDBOX = 3;

const root = realpathSync(mkdtempSync(join(tmpdir(), 'vp-sample-')));
const repository = join(root, 'sample');
const env = {
  // The user's own board, profile and git settings have no part in the sample.
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(VP|GIT)_/.test(name))),
  HOME: root,
  XDG_CONFIG_HOME: root,
  VP_CONFIG_DIR: join(root, 'config'),
  VP_STATE_DIR: join(root, 'state'),
};
// Ctrl+C reaches the running command too; when that has ended, we clean up.
process.on('SIGINT', () => {});
process.on('exit', () => rmSync(root, { recursive: true, force: true }));

createRepository();
must(vp('config', 'allow-dir'));
must(vp('board', 'add', 'Add a greeting', '--details', 'Greet the reader in a new file.'));
must(vp('board', 'add', 'Add a farewell', '--details', 'stub: crash'));
work();
must(vp('board', 'list'));
must(show('git', ['git'], ['log', '--all', '--oneline', '--decorate']));

console.log(`
The greeting passed verify and is in Review, on a branch of its own.
The farewell's card told the stub to crash, so it was given back with the reason.

To do the same with a real agent, put vp on your PATH with \`npm link\`. Then, in a repository of yours:

  vp login claude
  vp board add "What to do" --details "How to tell that it is done"
  vp board work --agent claude --verify "npm test"
`);

function createRepository() {
  mkdirSync(repository);
  writeFileSync(join(root, '.gitconfig'), '[user]\n\tname = Sample\n\temail = sample@example.invalid\n');
  writeFileSync(join(repository, 'test.sh'), 'grep "$VP_TASK_KEY" stub-*.txt\n');
  for (const args of [
    ['init', '-q', '-b', 'main'],
    ['add', '.'],
    ['commit', '-qm', 'Add a test'],
  ]) {
    must(spawnSync('git', args, { cwd: repository, env, stdio: 'inherit' }).status);
  }
}

function work() {
  const command = ['board', 'work', '--agent', 'stub', '--verify', 'sh test.sh', '--max', '2'];
  // The stub needs no network, and a private one needs /dev/net/tun, which some machines keep from users.
  const status = vp(...command, '--sandbox', 'bubblewrap', '--network', 'none');
  if (status !== NO_SANDBOX) return must(status);
  console.log('\nThere is no sandbox here. The sample runs only our own stub, so it goes on UNSANDBOXED.');
  must(vp(...command, '--sandbox', 'none'));
}

function vp(...args) {
  return show('vp', [process.execPath, VP], args);
}

/** Prints a command as the user would type it, runs it, and returns its exit code. */
function show(name, [program, ...before], args) {
  console.log(`\n$ ${[name, ...args].map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}`);
  return spawnSync(program, [...before, ...args], { cwd: repository, env, stdio: 'inherit' }).status;
}

function must(status) {
  if (status === 0) return;
  console.error('\nThe sample stopped, because the last command failed.');
  process.exit(status ?? 1);
}
