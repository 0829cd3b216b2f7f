import type { TurnRequest } from '../../agents/agent.ts';
import { openRunApi, type RunServices } from '../../runs/api/open.ts';
import type { RunEvent, RunRequest } from '../../runs/supervisor.ts';
import type { Enclosure } from '../../workspaces/worktree.ts';
import type { Rig } from './context.ts';
import { type Ran, run } from './run.ts';

export interface Speech extends Pick<RunRequest, 'origin'> {
  runId: string;
  turn: Omit<TurnRequest, 'workspace' | 'tools'>;
  services: RunServices;
}

/** Runs one turn of the site's agent in an enclosure, with the run API for as long as it lasts. */
export async function speak(
  rig: Rig,
  enclosure: Enclosure,
  { runId, origin, turn, services }: Speech,
  listener?: (event: RunEvent) => void,
): Promise<Ran> {
  const { agent, sandbox, secrets } = rig.site;
  const api = await openRunApi(rig.shift, { runId, sandbox, services });
  try {
    const request = { ...turn, workspace: enclosure.workspace, tools: api.tools };
    const { converse, cleanUp, ...invocation } = await agent.turn(request, sandbox);
    const launch = {
      ...invocation,
      ...enclosure,
      env: { ...invocation.env, ...api.env },
      mounts: [...invocation.mounts, ...api.mounts, ...enclosure.mounts],
    };
    return await run(
      { ...rig, site: { ...rig.site, secrets: [...secrets, ...api.secrets] } },
      { id: runId, origin, kind: 'agent', title: agent.name, sandbox, converse, launch },
      listener,
    ).finally(cleanUp);
  } finally {
    await api.close();
  }
}
