import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../errors.ts';
import type { RunTools } from '../agent.ts';
import type { Setup } from '../backend.ts';
import type { Fields } from '../json-lines.ts';
import { entryAt, readPlainFile } from '../login-files.ts';
import { KEY_VARIABLE, withVersion } from '../provider.ts';
import { LONGEST_CALL_MS, SERVER } from '../run-tools.ts';

const CONFIG_FILES = ['opencode.json', 'opencode.jsonc'];
const CONFIG_FOLDERS = 'agent agents command commands plugin plugins skill skills themes tool tools'.split(' ');
// The Python tool makes the profile's folder both opencode's home and a second config folder.
const inProfile = (names: string[]): string[] => names.flatMap((name) => [name, `.config/opencode/${name}`]);

export const SETTINGS = [
  ...inProfile([...CONFIG_FILES, ...CONFIG_FOLDERS, 'AGENTS.md', 'tui.json', 'package.json']),
  '.local/state/opencode/model.json',
];

export function modelFlag({ provider, model }: Setup): string[] {
  if (provider && !model) {
    throw new UserError("opencode needs a model's name to use a provider. Pass --model, or set the provider's model.");
  }
  if (!provider && model && !model.includes('/')) {
    throw new UserError(`opencode names a model as VENDOR/MODEL, so "${model}" will not do. Try anthropic/${model}.`);
  }
  return model ? [`--model=${provider ? 'vp/' : ''}${model}`] : [];
}

/** Whether the profile's config sets up an endpoint, which may need no login. */
export function namesProvider({ loginDirectory }: Setup): boolean {
  return inProfile(CONFIG_FILES).some((name) => /"provider"\s*:/.test(readPlainFile(join(loginDirectory, name))));
}

export function providerSettings({ provider, model = '' }: Setup): Fields {
  if (!provider) return {};
  const options = { baseURL: withVersion(provider.baseUrl), ...(provider.key && { apiKey: `{env:${KEY_VARIABLE}}` }) };
  return { provider: { vp: { options, models: { [model]: {} } } }, enabled_providers: ['vp'] };
}

/** `workspace` is the path that the run sees. */
export function unattendedSettings(workspace: string, tools?: RunTools): Fields {
  return {
    // Leaving out the repository's config also drops its AGENTS.md.
    instructions: [`${workspace}/AGENTS.md`],
    // The tools of MCP servers are named SERVER_TOOL. What is asked for is refused, unless --auto is given.
    permission: { '*_*': 'ask', [`${SERVER}_*`]: 'allow', external_directory: 'allow', read: 'allow' },
    ...(tools && { mcp: { [SERVER]: { type: 'local', command: tools.command, timeout: LONGEST_CALL_MS } } }),
    experimental: { continue_loop_on_deny: true },
    // The worktree's branch already records every change.
    snapshot: false,
  };
}

/** The repository's plugins, which opencode imports even when told to leave out the repository's config. */
export function repositoryPlugins(workspace: string): string[] {
  const entry = (name: string): Stats | undefined => entryAt(join(workspace, name));
  if (entry('.opencode')?.isSymbolicLink()) return ['.opencode'];
  const configs = CONFIG_FILES.flatMap((name) => [name, `.opencode/${name}`]).filter((name) => {
    const content = readPlainFile(join(workspace, name));
    // What cannot be read here, or has escaped letters, may name one too.
    return content ? /"plugins?"|\\u00[67]/.test(content) : entry(name)?.size;
  });
  return [...['.opencode/plugin', '.opencode/plugins'].filter(entry), ...configs];
}
