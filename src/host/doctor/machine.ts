import type { Paths } from '../../config/paths.ts';
import { gitFrom } from '../../git/git.ts';
import { diskProblem } from '../../worker/disk.ts';
import { serviceStates } from '../service/installed.ts';
import { logOf } from '../service/service.ts';
import { attempt, type Finding, failed, ok, warning } from './finding.ts';

const OLDEST_GIT = '2.39';

export async function checkGit(): Promise<Finding> {
  const { value, problem } = await attempt(() => gitFrom('/', ['version']));
  if (problem !== undefined) return failed('git', problem);
  const version = /\d+(\.\d+)+/.exec(value)?.[0] ?? '0';
  if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) >= 0) return ok('git', version);
  return failed('git', `This is git ${version}. Install ${OLDEST_GIT} or later, and put it first on your PATH.`);
}

export async function checkDisk(folders: string[]): Promise<Finding> {
  const { value, problem = value } = await attempt(() => diskProblem(folders));
  return problem ? failed('disk', problem) : ok('disk', `There is room in ${folders.join(' and ')}`);
}

export async function checkServices(paths: Paths): Promise<Finding[]> {
  return (await serviceStates()).map(({ name, running, manager }) => {
    if (running) return ok('service', `${name} is running. ${manager.rebootAdvice() ?? ''}`.trim());
    const log = manager.logCommand({ name, log: logOf(paths, name) });
    return warning(
      'service',
      `${name} is not running. See why with: ${log}\nIf Node or vp has moved, run vp service install again.`,
    );
  });
}
