import type { Converse, Invocation } from './agent.ts';

const FAILED = /^vp: init command (\d+) exited with (\d+)$/;

/** Runs the config's `init` commands first, in the shell that then becomes the agent, so their exports reach it. */
export function withInit(init: string[], invocation: Invocation): Invocation {
  if (init.length === 0) return invocation;
  // The commands may hold secrets, so they travel as variables.
  const variables = init.map((command, step) => [`VP_INIT_${step}`, command] as const);
  const script = [
    'exec 9>&1 >&2',
    `trap 'echo "vp: init command $vp_step exited with $?" >&9' EXIT`,
    'set -e',
    'vp_init() { eval "$vp_command" </dev/null; }',
    ...variables.map(([name], step) => `vp_step=${step + 1} vp_command=$${name}; unset ${name}; vp_init`),
    'trap - EXIT',
    'exec "$@" >&9 9>&-',
  ].join('\n');
  return {
    ...invocation,
    command: ['sh', '-c', script, 'init', ...invocation.command],
    env: { ...invocation.env, ...Object.fromEntries(variables) },
  };
}

/** Ends the turn with a fault when an `init` command failed. Only the first line can say so: later ones are the agent's. */
export function noticeFailedInit(init: string[], converse: Converse): Converse {
  if (init.length === 0) return converse;
  return (stdin, tell) => {
    const conversation = converse(stdin, tell);
    let lines = 0;
    return {
      ...conversation,
      read(line) {
        const failed = lines++ === 0 && FAILED.exec(line);
        if (!failed) return conversation.read(line);
        const message = `The init command "${init[Number(failed[1]) - 1]}" exited with ${failed[2]}. Fix it in config.yaml.`;
        return [{ type: 'end', result: { ok: false, message, fault: { kind: 'init' } } }];
      },
    };
  };
}
