import type { WorkerEvent } from '../../worker/events.ts';
import { scrubberFor } from '../../worker/steps/context.ts';
import { ignoredEnvFiles } from '../detect/detect.ts';
import { type Errand, rigOnBase, withWorkplace } from '../errand.ts';
import { prove } from '../init-proof.ts';
import { attempt, type Finding, failed, ok, skipped, warning } from './finding.ts';

const UNVERIFIED = 'There is no verify command, so tasks will reach Review unverified. Choose one with: vp init';

/** Runs setup and verify on the base, as `vp init` does. */
export async function checkCommands(errand: Errand, root: string): Promise<Finding[]> {
  const started: string[] = [];
  function emit(event: WorkerEvent): void {
    if (event.type === 'run-started') started.push(event.kind);
    errand.emit(event);
  }
  const watched = { ...errand, emit };
  const { value, problem } = await attempt(() =>
    withWorkplace(watched, root, async (workplace) => {
      const site = await workplace.sites.open(root, errand.signal);
      const rig = await rigOnBase(watched, workplace, site);
      const envFiles = await ignoredEnvFiles(site.worktrees.settings.repository);
      const { problem } = await attempt(() => prove(watched, rig, envFiles));
      const passes = (name: string, command: string): Finding =>
        ok(name, `\`${scrubberFor(rig)(command)}\` passes on ${rig.entry.branch}`);
      const setup = site.setup ? passes('setup', site.setup) : skipped('setup', 'There is no setup command');
      if (problem === undefined)
        return [setup, site.verify ? passes('verify', site.verify.command) : warning('verify', UNVERIFIED)];
      return started.at(-1) === 'verify' ? [setup, failed('verify', problem)] : setupFailed(problem);
    }),
  );
  return problem === undefined ? value : setupFailed(problem);
}

function setupFailed(problem: string): Finding[] {
  return [failed('setup', problem), skipped('verify', 'It needs setup')];
}
