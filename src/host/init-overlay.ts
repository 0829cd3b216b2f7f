import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeRepositoryFile } from '../config/write.ts';
import type { Site } from '../worker/shift.ts';
import type { Need } from './detect/toolchain.ts';

const OVERLAY = 'overlay/Dockerfile';

/** Writes an overlay with the programs that a container's image lacks. True if it did. */
export async function addOverlay(site: Site, needs: Need[], onNotice: (text: string) => void): Promise<boolean> {
  const { sandbox, agent, root, config } = site;
  if ((sandbox.kind !== 'podman' && sandbox.kind !== 'docker') || config.agents[agent.name]?.overlay === false)
    return false;
  const missing: Need[] = [];
  for (const need of new Set(needs)) if (!(await sandbox.has(need.program, agent.shared.mounts))) missing.push(need);
  if (missing.length === 0) return false;

  const lack = `The image has no ${missing.map(({ program }) => program).join(' or ')}`;
  const existing = [`overlay/${agent.name}/Dockerfile`, OVERLAY]
    .map((name) => join(root, '.vibepod', name))
    .find(existsSync);
  if (existing || !(await sandbox.has('apt-get', []))) {
    onNotice(`${lack}. Add the steps that install it to ${existing ?? join(root, '.vibepod', OVERLAY)}.`);
    return false;
  }
  const packages = [...new Set(missing.flatMap((need) => need.packages))].join(' ');
  const steps = [
    "# Built on top of the agent's image. Change it if the project needs other versions than the distribution's.",
    'USER root',
    ...(packages ? [`RUN apt-get update && apt-get install -y --no-install-recommends ${packages}`] : []),
    ...missing.flatMap(({ install }) => (install ? `RUN ${install}` : [])),
  ];
  onNotice(`${lack}. Wrote ${writeRepositoryFile(root, OVERLAY, `${steps.join('\n')}\n`)}.`);
  return true;
}
