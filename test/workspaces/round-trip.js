// Hand-offs of generated trees, in this process, between two clones on one embedded board.
import { lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, vi } from 'vitest';
import { actOnWorkspace } from '../../src/host/workspace.ts';
import { Store } from '../../src/store/store.ts';
import { scratch } from '../support/scratch.js';
import { atCheckout } from '../support/travellers.js';

// Few enough that a path often changes its kind between two trees.
const NAMES = ['a', 'b.txt', 'c d', 'e ', 'a b/a', '"q"', 'n\nl', 'r\r', '\\', '\xff\xfe', 'caf\xc3\xa9', '-x', '*'];
const LINES = [
  'a\n',
  'b\r\n',
  '\n',
  '\r',
  'c \t\n',
  'end',
  '$Id$\n',
  '--- a/x\n',
  '\\ No newline at end of file\n',
  '\xe9\n',
];
const path = fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
const text = fc.array(fc.constantFrom(...LINES)).map((lines) => Buffer.from(lines.join(''), 'latin1'));
const file = fc.record({
  bytes: fc.oneof(text, text, fc.uint8Array({ size: 'medium' })),
  mode: fc.constantFrom(0o644, 0o755),
});
const entries = fc.array(fc.tuple(path, fc.oneof(file, file, file, fc.record({ link: path }))), {
  size: 'max',
  maxLength: 25,
});
const attributes = fc.constantFrom('', '* text=auto\n', '* text eol=crlf ident\n', '* binary\n');

export async function expectRoundTrips(numRuns) {
  const machine = scratch();
  vi.stubEnv('HOME', machine.home);
  vi.stubEnv('XDG_CONFIG_HOME', undefined);
  onTestFinished(() => vi.unstubAllEnvs());
  const origin = join(machine.root, 'app.git');
  machine.git(machine.root, 'clone', '-q', '--bare', machine.repository(), origin);
  const paths = ['one', 'two'].map((name) => join(machine.home, name));
  machine.write(join(machine.configDir, 'allowed_dirs.json'), JSON.stringify(paths));
  for (const repo of paths) {
    machine.git(machine.home, 'clone', '-q', origin, repo);
    await machine.ok(['workspace', 'add', repo]);
  }
  const [one, two] = paths.map((repo) => atCheckout(machine, repo));
  const store = new Store(machine.stateDir);
  onTestFinished(() => store.close());
  async function act(name, action) {
    const { ok, text } = await actOnWorkspace({ store, config: { board: {} } }, name, action);
    expect(ok, text).toBe(true);
  }

  let round = 0;
  const trial = fc.record({ before: entries, after: entries, attributes, keep: fc.nat(25), staged: fc.boolean() });
  const property = fc.asyncProperty(trial, async ({ before, after, attributes, keep, staged }) => {
    const branch = `round-${round++}`;
    for (const side of [one, two]) side.sh('git checkout -qf main; git clean -ffdxq');
    one.g('switch', '-qc', branch);
    lay(one.repo, before, attributes);
    // As a checkout has them, with the attributes applied.
    one.sh('git add -A; git commit -qm Before; git ls-files -z | xargs -0 rm --; git checkout -q .');
    const committed = one.files();
    lay(one.repo, after, attributes, keep);
    if (staged) one.g('update-index', '--add', '--replace', '--', '.gitattributes', 'new');
    const work = one.files();

    await act('one', { kind: 'handoff' });
    await act('two', { kind: 'receive', handoff: branch });

    expect(two.files()).toEqual(work);
    expect(one.files()).toEqual(committed);
  });
  await fc.assert(property, { numRuns, endOnFailure: true });
}

/** Writes the entries over what is there, all but `keep` of whose top names go first. */
function lay(root, list, attributes, keep) {
  const place = (name) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, 'latin1')]);
  const remove = (name) => rmSync(place(name), { recursive: true, force: true });
  const tops = readdirSync(root, 'latin1').filter((name) => !name.startsWith('.git'));
  for (const name of tops.slice(keep ?? 0)) remove(name);
  for (const [name, entry] of list) {
    for (const { index } of name.matchAll(/\//g)) {
      const folder = name.slice(0, index);
      if (lstatSync(place(folder), { throwIfNoEntry: false })?.isDirectory()) continue;
      remove(folder);
      mkdirSync(place(folder));
    }
    remove(name);
    if (entry.link) symlinkSync(Buffer.from(entry.link, 'latin1'), place(name));
    else writeFileSync(place(name), entry.bytes, { mode: entry.mode });
  }
  if (keep === undefined) writeFileSync(place('.gitattributes'), `${attributes}.gitattributes -text\n`);
  else writeFileSync(place('new'), 'new\r\n');
}
