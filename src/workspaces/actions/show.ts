import { git } from '../../git/git.ts';
import { operationIn } from '../../git/holders.ts';
import { visible } from '../../text/plain.ts';
import { readHead } from '../checkout/head.ts';
import { listChanges, readChanges } from './changes.ts';
import { branchOf } from './switch.ts';
import type { WorkingCopy } from './working-copy.ts';

const MOST_BYTES = 120_000;
const MOST_NAMED = 200;
const DIFF = ['diff-index', '--patch', '--no-color', '--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty'];

/** What is not committed: the changed files, the untracked ones by name alone, and the diff against HEAD. */
export async function show(copy: WorkingCopy): Promise<string> {
  const { name, repository, call } = copy;
  const [{ ref, tip }, changes] = await Promise.all([readHead(repository), readChanges(copy)]);
  const operation = operationIn(repository.gitDir);
  const where = `${branchOf(ref) ?? `no branch, at ${tip.slice(0, 10)}`}${operation ? `, in the middle of ${operation}` : ''}`;
  const heading = `${name} (${repository.root}) is on ${where}`;
  if (changes.length === 0) return `${heading}, with nothing uncommitted.`;

  const tracked = changes.filter(({ code }) => code !== '??');
  const untracked = changes.filter(({ code }) => code === '??');
  const config = { ...call.config, 'core.quotePath': 'false' };
  const diff =
    tracked.length > 0 ? await git([...DIFF, tip, '--'], { ...call, config, bytes: true, mostBytes: MOST_BYTES }) : '';
  return [
    `${heading}.`,
    tracked.length > 0 && `Changed:\n${listChanges(tracked, MOST_NAMED)}`,
    untracked.length > 0 && `Untracked:\n${listChanges(untracked, MOST_NAMED)}`,
    visible(Buffer.from(diff.slice(0, MOST_BYTES), 'latin1').toString()).replace(/\n$/, ''),
    diff.length > MOST_BYTES && `The diff is cut here, at ${MOST_BYTES.toLocaleString('en')} bytes.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
