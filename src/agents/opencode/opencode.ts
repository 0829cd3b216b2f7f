import { join } from 'node:path';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Invocation, SessionPlace } from '../agent.ts';
import type { Backend, Setup } from '../backend.ts';
import { briefedPrompt } from '../custom.ts';
import { createHome, workspacePath } from '../home.ts';
import { type Fields, fields, text } from '../json-lines.ts';
import { lendFile } from '../lend-file.ts';
import { noLoginMessage, readJsonFile } from '../login-files.ts';
import { isModelKey } from '../model-keys.ts';
import { KEY_VARIABLE } from '../provider.ts';
import { refuseToLoad } from '../refusal.ts';
import { converseWithOpencode } from './conversation.ts';
import {
  modelFlag,
  namesProvider,
  providerSettings,
  repositoryPlugins,
  SETTINGS,
  unattendedSettings,
} from './settings.ts';

const AUTH = '.local/share/opencode/auth.json';
// opencode reads this first, so the profile's own config outranks ours.
const BASE_CONFIG = '.config/opencode/config.json';
// A title spares a model request. Only the log tells of a request that is being retried.
const HEADLESS = ['run', '--format=json', '--title=vp', '--print-logs', '--log-level=INFO'];

/** opencode. The profile's folder is laid out as its home. */
export function opencode(setup: Setup): Backend {
  const { command = ['opencode'], loginDirectory, provider, model, reasoningEffort, ikwid } = setup;
  const flags = [...modelFlag(setup), ...(ikwid ? ['--auto'] : [])];

  function tokens(): string[] {
    const logins = Object.values(readJsonFile(join(loginDirectory, AUTH))).map(fields);
    return logins.flatMap(({ key, token, access, refresh }) => [key, token, access, refresh].map(text).filter(Boolean));
  }

  function missingLogin(): string | undefined {
    const hasKey = Object.entries(setup.env).some(
      ([name, value]) => value && (isModelKey(name) || /_API_KEY$/.test(name)),
    );
    // Left without any, opencode would send the code to a free model of its own choosing.
    const chosen = provider || hasKey || tokens().length > 0 || namesProvider(setup) || model?.startsWith('opencode/');
    return chosen ? undefined : noLoginMessage(setup, 'ANTHROPIC_API_KEY or the like');
  }

  async function invoke(place: SessionPlace, sandbox: Sandbox, args: string[], more?: Fields): Promise<Invocation> {
    const files = { [BASE_CONFIG]: JSON.stringify({ ...providerSettings(setup), ...more }) };
    const home = await createHome(
      { from: loginDirectory, settings: SETTINGS, history: 'history', files },
      place,
      sandbox,
    );
    return {
      command: [...command, ...args],
      env: {
        OPENCODE_CONFIG_DIR: home.path,
        OPENCODE_DB: `${home.path}/history/opencode.db`,
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        XDG_CONFIG_HOME: `${home.path}/.config`,
        XDG_DATA_HOME: `${home.path}/.local/share`,
        XDG_STATE_HOME: `${home.path}/.local/state`,
        ...(provider?.key && { [KEY_VARIABLE]: provider.key }),
      },
      mounts: [...home.mounts, ...(provider ? [] : lendFile(loginDirectory, AUTH, home, sandbox))],
      hostPorts: [],
      cleanUp: home.remove,
    };
  }

  return {
    program: command[0] ?? '',
    defaultImage: 'vibepod/opencode:latest',
    reports: 'cost',
    tokens,
    missingLogin,

    async turn(request, sandbox) {
      const plugins = ikwid ? [] : repositoryPlugins(request.workspace);
      if (plugins.length > 0) return refuseToLoad('opencode', plugins);
      const args = [
        ...HEADLESS,
        ...flags,
        ...(reasoningEffort ? [`--variant=${reasoningEffort}`] : []),
        ...(request.resume ? [`--session=${request.resume}`] : []),
        ...(request.forkFrom ? ['--fork'] : []),
      ];
      const settings = unattendedSettings(workspacePath(request, sandbox), request.tools);
      const invocation = await invoke(request, sandbox, args, settings);
      const env = { ...invocation.env, OPENCODE_DISABLE_PROJECT_CONFIG: '1' };
      return { ...invocation, env, converse: converseWithOpencode(briefedPrompt(request)) };
    },

    interactive: (session, sandbox) => invoke(session, sandbox, [...session.args, ...flags]),
    logIn: (place, sandbox) => invoke(place, sandbox, ['auth', 'login']),
  };
}
