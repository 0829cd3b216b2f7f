import { isDiskFull, messageOf } from '../errors.ts';
import { git } from '../git/git.ts';
import { importPack } from '../git/import.ts';
import { importLfs } from '../git/lfs.ts';
import { isAncestor, moveRef, readRef } from '../git/refs.ts';
import { SandboxError } from '../sandbox/sandbox.ts';
import { Fence } from './fence.ts';
import { type Findings, readFindings } from './findings.ts';
import { type Order, runSaveScript, type SaveMode } from './save-script.ts';

export interface Saved {
  /** Where the branch stands now. */
  tip: string;
  /** What the run did that a person should look at, each continuing "The run …". */
  troubles: string[];
  notes: string[];
  /** Some work is only in the workspace. */
  unsaved: boolean;
}

export interface SaveRequest {
  mode: SaveMode;
  /** For the commit of the leftovers. */
  message: string;
  simple?: Order['simple'];
  /** A commit that needs no rescue if the run rewrites it away: the base. */
  expendable?: string;
  /** Replaces the plain compare-and-swap of the branch. If it rejects, the work gets a rescue ref. */
  move?(tip: string): Promise<void>;
}

/**
 * Brings a dead run's work into the user's repository and lowers the fence. When the machine is at fault it
 * rejects and leaves the fence standing, so that a later try finds everything in place.
 */
export async function saveWork(fence: Fence, request: SaveRequest): Promise<Saved> {
  const first = await attempt(fence, request);
  if (typeof first !== 'string') return first;

  const damage = `left a git directory that could not be read (${first}); it is kept in ${fence.setAside()}`;
  const fresh = await Fence.raise(fence.confinement, fence.view, fence.workspace, { ...fence.record, submodules: [] });
  const second = await attempt(fresh, request);
  if (typeof second !== 'string') return { ...second, troubles: [damage, ...second.troubles] };

  await fresh.lower();
  const troubles = [damage, `left files that could not be committed (${second})`];
  return { tip: fence.record.tip, troubles, notes: [], unsaved: true };
}

/** The result, or why it failed. */
async function attempt(fence: Fence, request: SaveRequest): Promise<Saved | string> {
  try {
    const output = await runSaveScript(fence, request.mode, request);
    if (request.mode === 'discard') {
      await fence.lower();
      return { tip: fence.record.tip, troubles: [], notes: [], unsaved: false };
    }
    const findings = readFindings(output);
    // First, so that no commit on the branch lacks its files.
    if (findings.lfs) await importLfs(fence.view.repository, await runSaveScript(fence, 'lfs'));
    const saved = await bringIn(fence, findings, request);
    // The files may hold conflict markers. They are safe under a rescue ref now, and must not reach the branch later.
    if (findings.aside && !findings.keep) await runSaveScript(fence, 'discard', { start: findings.tip });
    if (findings.keep) saved.notes.push(`Its git directory is kept in ${fence.setAside()}`);
    else await fence.lower();
    return saved;
  } catch (error) {
    if (error instanceof SandboxError || isDiskFull(error)) throw error;
    return messageOf(error);
  }
}

async function bringIn(fence: Fence, findings: Findings, { expendable, move }: SaveRequest): Promise<Saved> {
  const { repository } = fence.view;
  const { ref, tip: start } = fence.record;
  const { tip, troubles, notes, pack } = findings;
  const saved: Saved = { tip, troubles, notes, unsaved: findings.keep };
  if (tip === start && findings.rescues.length === 0) return saved;

  const tips = [tip, ...findings.rescues.map(({ object }) => object)];
  return importPack(repository, { pack, tips, known: start }, async () => {
    for (const { object, label } of findings.rescues) await rescue(object, label);
    if (tip === start) return saved;
    if (start !== expendable && !(await isAncestor(repository, start, tip))) {
      await rescue(start, 'rewritten');
    }
    try {
      await (move ? move(tip) : moveRef(repository, ref, start, tip));
    } catch (error) {
      const current = (await readRef(repository, ref)) ?? start;
      if (current === tip) return saved;
      await rescue(tip, 'unmerged');
      saved.tip = current;
      troubles.push(
        current === start ? `could not move its branch (${messageOf(error)})` : 'had its branch moved by someone else',
      );
    }
    return saved;
  });

  async function rescue(object: string, label: string): Promise<void> {
    notes.push(`Saved as ${await addRescueRef(fence, object, label)}`);
  }
}

export async function addRescueRef({ record, view }: Fence, object: string, label: string): Promise<string> {
  const name = `${record.ref.replace('refs/heads/', 'refs/vp/rescue/')}/${label}-${object.slice(0, 10)}`;
  await git(['update-ref', name, object], { gitDir: view.repository.gitDir });
  return name;
}
