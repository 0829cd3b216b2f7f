import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Invocation, SessionPlace } from '../agent.ts';
import type { Backend, Setup, Turn } from '../backend.ts';
import { createHome, workspacePath } from '../home.ts';
import { noLoginMessage, readPlainFile } from '../login-files.ts';
import { converseWithCodex } from './conversation.ts';
import { codexDirectory, keepLogin, lendLogin, savedTokens } from './login.ts';
import { endpointEnv, needsLogin, runSettings } from './settings.ts';

const SETTINGS = ['AGENTS.md', 'AGENTS.override.md', 'hooks.json', 'prompts', 'rules', 'skills'];

/** Codex. Its own sandbox stays off: it cannot be nested in ours, and it would keep git from committing. */
export function codex(setup: Setup): Backend {
  const { command = ['codex'], ikwid } = setup;

  async function invoke(place: SessionPlace, sandbox: Sandbox, args: string[], turn?: Turn): Promise<Invocation> {
    const files = { 'config.toml': await runSettings(setup, turn) };
    const layout = { from: codexDirectory(setup), settings: SETTINGS, history: 'sessions', files };
    const home = await createHome(layout, place, sandbox);
    const login = setup.provider ? [] : [lendLogin(setup, home, sandbox)];
    return {
      command: [...command, ...args],
      env: { CODEX_HOME: home.path, ...endpointEnv(setup) },
      mounts: [...home.mounts, ...login],
      hostPorts: [],
      async cleanUp() {
        if (!turn && login.length > 0) keepLogin(setup, home);
        await home.remove();
      },
    };
  }

  return {
    program: command[0] ?? '',
    defaultImage: 'vibepod/codex:latest',
    reports: 'tokens',
    tokens: () => savedTokens(setup),
    missingLogin: () =>
      needsLogin(setup) && savedTokens(setup).length === 0 ? noLoginMessage(setup, 'OPENAI_API_KEY') : undefined,

    async turn(request, sandbox) {
      const invocation = await invoke(request, sandbox, ['app-server'], request);
      const directory = workspacePath(request, sandbox);
      const { model, reasoningEffort } = setup;
      // The briefing that the thread has, so that it is not repeated in every turn.
      const file = join(request.sessionDirectory, 'briefing');
      const { briefing = '', resume } = request;
      const changed = briefing !== '' && briefing !== readPlainFile(file);
      let started = false;
      const onStarted = (): void => {
        started = true;
      };
      const turn = {
        ...request,
        directory,
        ikwid,
        model,
        reasoningEffort,
        rebrief: changed && Boolean(resume),
        onStarted,
      };
      return {
        ...invocation,
        converse: converseWithCodex(turn),
        async cleanUp() {
          await invocation.cleanUp();
          // Without the note it is only told once more.
          if (started && changed) await writeFile(file, briefing).catch(() => {});
        },
      };
    },

    interactive(session, sandbox) {
      const confined = sandbox.kind === 'none' ? [] : ['--sandbox=danger-full-access'];
      const flags = ikwid ? ['--dangerously-bypass-approvals-and-sandbox'] : confined;
      return invoke(session, sandbox, [...flags, ...session.args]);
    },

    logIn: (place, sandbox) => invoke(place, sandbox, ['login', '--device-auth']),
  };
}
