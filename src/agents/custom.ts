import type { Invocation, TurnRequest } from './agent.ts';
import type { Backend, Setup } from './backend.ts';

/** Any program from the config: the prompt on stdin, plain text out, and the exit code as its result. */
export function custom({ command = [], provider, model, reasoningEffort, ikwid }: Setup): Backend {
  const env = {
    ...(model && { VP_MODEL: model }),
    ...(reasoningEffort && { VP_REASONING_EFFORT: reasoningEffort }),
    ...(provider && { VP_PROVIDER_URL: provider.baseUrl }),
    ...(provider?.key && { VP_PROVIDER_KEY: provider.key }),
    ...(ikwid && { VP_IKWID: '1' }),
  };
  return {
    program: command[0] ?? '',
    defaultImage: undefined,
    turn: async (turn) => ({
      ...plainInvocation(command, { ...env, ...(turn.tools && { VP_MCP_CONFIG: turn.tools.config }) }),
      converse(stdin) {
        stdin.write(briefedPrompt(turn));
        stdin.end();
        return { structured: false, read: (text) => [{ type: 'text', text }] };
      },
    }),
    interactive: async ({ args }) => plainInvocation([...command, ...args], env),
  };
}

/** For an agent whose system prompt cannot be added to. */
export function briefedPrompt({ briefing, prompt }: TurnRequest): string {
  return briefing ? `${briefing}\n\n${prompt}` : prompt;
}

/** For a program with no login and no history. */
export function plainInvocation(command: string[], env: Record<string, string>): Invocation {
  return { command, env, mounts: [], hostPorts: [], cleanUp: async () => {} };
}
