import { grantedSecrets } from '../../config/grants.ts';
import { survey, trackedAmong } from '../../git/survey.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { digest } from '../../text/digest.ts';
import { oneLine } from '../../text/plain.ts';
import { additions, takeInventory } from '../../workspaces/inventory.ts';
import { cachedSetup } from '../../workspaces/setup-cache.ts';
import type { Worktree } from '../../workspaces/worktree.ts';
import type { Outcome } from '../outcome.ts';
import { type Bench, type Rig, scrubberFor } from './context.ts';
import { describeFailure, type Ran, runCommand } from './run.ts';

/** Gives the agent its worktree's dependencies and copied files. */
export async function furnishForAgent(bench: Bench): Promise<Outcome | undefined> {
  const { site, worktree } = bench;
  const absent = await worktree.fillSubmodules();
  if (absent.length > 0)
    bench.facts.notes.push(
      `These submodules were empty, since ${site.root} has not initialised them: ${absent.join(', ')}`,
    );
  if (site.config.copy.length > 0 && site.copies.entries.length === 0)
    bench.facts.notes.push(`No untracked file in ${site.root} matches the copy setting.`);
  let failed = await furnish(bench, worktree, site.sandbox);
  // If an earlier round broke the setup, the agent gets the base's and a chance to mend it.
  if (failed && !failed.cutShort && worktree.tip !== worktree.base) {
    failed = site.sandbox.kind === 'none' ? undefined : await furnish(bench, worktree, site.sandbox, worktree.base);
  }
  return failed && (failed.cutShort ?? setupFault(bench, failed));
}

function setupFault(bench: Bench, failed: Ran): Outcome {
  const what = describeFailure('setup', scrubberFor(bench)(bench.site.setup ?? ''), failed);
  return { kind: 'machine-fault', reason: `${what}\nThat was on the base, before any agent. Try it with: vp shell` };
}

/** Puts copied files and the result of setup for `commit` in a worktree. Returns the setup run if that failed. */
export async function furnish(
  bench: Rig,
  worktree: Worktree,
  sandbox: Sandbox,
  commit: string = worktree.tip,
): Promise<Ran | undefined> {
  const { shift, site, signal } = bench;
  const { furnishing } = worktree;
  await worktree.fillSubmodules();
  await furnishing.placeCopies(site.copies, worktree.tip);
  if (!site.setup) return void (await furnishing.placeSetup(undefined, worktree.tip));
  const key = await keyFor(bench, site.setup, sandbox, commit);
  if (sandbox.kind === 'none') return setUpInPlace(bench, site.setup, worktree, sandbox, key);

  const command = site.setup;
  const cached = await cachedSetup({ stateDirectory: shift.store.directory, key, signal }, ({ home, keep }) =>
    site.worktrees.withScratch(commit, sandbox, async (scratch) => {
      await scratch.fillSubmodules();
      await scratch.furnishing.placeCopies(site.copies, commit);
      const { ran, entries } = await runSetup(bench, command, scratch, sandbox, home);
      if (ran.cutShort || !ran.run.result.ok) return ran;
      const removed = await keep(scratch.path, entries, grantedSecrets([site.config.grants.setup]));
      if (removed.length === 0) return undefined;
      const names = oneLine(scrubberFor(bench)(removed.join(', ')), 500);
      return void shift.emit({ type: 'notice', text: `Left out of setup's result, for holding a secret: ${names}` });
    }),
  );
  if ('failure' in cached) return cached.failure;
  return void (await furnishing.placeSetup(cached.result, worktree.tip));
}

// With no sandbox every worktree has its own path, and what setup builds (a virtual environment, say) cannot move.
async function setUpInPlace(
  bench: Rig,
  command: string,
  worktree: Worktree,
  sandbox: Sandbox,
  key: string,
): Promise<Ran | undefined> {
  const { furnishing } = worktree;
  if (furnishing.setup.isIntact(key)) return undefined;
  await furnishing.placeSetup(undefined, worktree.tip);
  const { ran, entries } = await runSetup(bench, command, worktree, sandbox);
  furnishing.setup.adopt(!ran.cutShort && ran.run.result.ok ? key : '', entries);
  if (ran.cutShort?.kind === 'unstoppable') return ran;
  // As in a cached result, changes to tracked files do not count.
  await worktree.fence('verify', { sandbox });
  await worktree.save('discard', '');
  return ran.cutShort || !ran.run.result.ok ? ran : undefined;
}

async function runSetup(
  bench: Rig,
  command: string,
  worktree: Worktree,
  sandbox: Sandbox,
  home?: string,
): Promise<{ ran: Ran; entries: string[] }> {
  const fence = await worktree.fence('verify', { sandbox, pristine: sandbox.kind === 'none' });
  const before = await takeInventory(worktree.path);
  const ran = await runCommand(bench, 'setup', { command, sandbox }, { ...fence, home });
  if (ran.cutShort?.kind !== 'unstoppable') await worktree.abandonRun();
  return { ran, entries: additions(worktree.path, before) };
}

async function keyFor(bench: Rig, command: string, sandbox: Sandbox, commit: string): Promise<string> {
  const { site, worktree, entry } = bench;
  const { repository } = site.worktrees.settings;
  // Any word of the command may be a file that it reads, such as its own script.
  const words = [...command.matchAll(/[\w@+-][\w./@+-]*|\.\w[\w./@+-]*/g)]
    .map(([word]) => word)
    .filter((word) => !word.includes('..'));
  const inputsOf = async (at: string): Promise<string> =>
    digest((await survey(repository, at)).dependencies, [...(await trackedAmong(repository, at, words, 'blob'))]);
  const [inputs, onBase] = await Promise.all([inputsOf(commit), inputsOf(worktree.base)]);
  const setting = [
    repository.commonDir,
    command,
    sandbox.identity(),
    site.copies.key,
    site.agent.shared,
    site.config.grants.setup,
  ];
  // What ran an agent's files is for that card alone.
  return digest(setting, inputs, inputs === onBase ? '' : entry.branch);
}
