import { UserError } from '../errors.ts';
import type { Backend, Setup } from './backend.ts';
import { converseWithClaude } from './claude/conversation.ts';
import { plainInvocation } from './custom.ts';
import script from './stub.sh';

const SCRIPTS = ['report-and-finish', 'ask-then-finish', 'permission-then-finish', 'crash', 'hang', 'usage-limit'];

/** A scripted stand-in for Claude Code, for trying things without spending a run. */
export function stub({ env, ikwid }: Setup): Backend {
  const setting = (name: string): string => (env[name] ?? process.env[name] ?? '').trim();
  const usual = setting('VP_STUB_SCRIPT') || 'report-and-finish';
  if (!SCRIPTS.includes(usual)) {
    throw new UserError(`The stub has no script "${usual}". Set VP_STUB_SCRIPT to one of ${SCRIPTS.join(', ')}.`);
  }
  return {
    program: 'sh',
    defaultImage: 'vibepod/claude:latest',
    reports: 'cost',
    turn: async ({ prompt, resume }) => ({
      ...plainInvocation(['sh', '-c', script, 'stub'], {
        VP_STUB_SCRIPT: /^[ \t]*stub:[ \t]*([\w-]{1,64})[ \t]*$/im.exec(prompt)?.[1]?.toLowerCase() ?? usual,
        VP_STUB_SCRIPTS: SCRIPTS.join(', '),
        VP_STUB_EXIT: setting('VP_STUB_EXIT'),
        VP_STUB_SESSION: resume ?? crypto.randomUUID(),
      }),
      converse: converseWithClaude(prompt, ikwid),
    }),
    async interactive() {
      throw new UserError('The stub has no terminal interface. Try it with: vp board work --agent stub');
    },
  };
}
