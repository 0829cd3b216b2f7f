import type { Converse, Invocation } from './agent.ts';
import { plainInvocation } from './custom.ts';

/** A turn that fails without starting the agent, which would load these files of the repository whatever it is told. */
export function refuseToLoad(agent: string, files: string[]): Invocation & { converse: Converse } {
  const message =
    `${agent} was not started, since nothing keeps it from loading the repository's ${files.join(' and ')}. ` +
    'Pass --ikwid to allow that, or use another agent.';
  return {
    ...plainInvocation(['true'], {}),
    converse: () => ({
      structured: true,
      read: () => [],
      finish: () => [{ type: 'end', result: { ok: false, message } }],
    }),
  };
}
