import type { Allowance } from './limits.ts';
import type { RunServices } from './services.ts';

const NO_ANSWER = 'Nobody has answered. Do not guess: save your work and end your turn, saying what you need to know.';

/** What each tool does, given input that has been checked. Each resolves to the reply for the agent. */
export interface Actions {
  current(input: object): Promise<string>;
  report(input: { kind: Parameters<RunServices['report']>[0]; text: string }): Promise<string>;
  ask(input: Parameters<RunServices['ask']>[0]): Promise<string>;
  propose?: RunServices['propose'];
}

export function actionsOf(services: RunServices, allowance: Allowance): Actions {
  return {
    current: async () => JSON.stringify(await services.current(), null, 2),
    async report({ kind, text }) {
      // A talkative run must still be able to say how it ended.
      allowance.spend(kind === 'progress' ? 'progress reports' : 'final reports');
      return services.report(kind, text);
    },
    async ask(question) {
      allowance.spend('questions');
      return (await services.ask(question)) ?? NO_ANSWER;
    },
    propose: services.propose?.bind(services),
  };
}
