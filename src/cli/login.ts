import type { Command } from 'commander';
import { createAgent } from '../agents/create.ts';
import { loadConfig } from '../config/load.ts';
import { findPaths } from '../config/paths.ts';
import { loginDirectory, requireProfile } from '../config/profiles.ts';
import { UserError } from '../errors.ts';
import { logInInteractively } from '../host/interactive.ts';
import { applyFlags } from '../host/launch.ts';
import { Store } from '../store/store.ts';
import { liftPauses } from '../worker/pauses.ts';
import { addSandboxOptions, type SandboxFlags } from './launch-options.ts';
import { print, warn } from './output.ts';

export function define(command: Command): void {
  addSandboxOptions(command).argument('<agent>', 'claude, codex, gemini or opencode').action(logIn);
}

async function logIn(name: string, flags: SandboxFlags): Promise<void> {
  const paths = findPaths();
  const loaded = loadConfig(paths);
  for (const notice of loaded.notices) warn(notice);
  const config = applyFlags(loaded.config, flags);
  const { profile } = config;
  requireProfile(paths, profile);
  const agent = createAgent({ name, config, paths, profile, ikwid: false, env: {} });
  if (!agent.logIn) {
    throw new UserError(
      `vp keeps no login for ${agent.name}. If it needs a key, set agents.${agent.name}.env or use -e.`,
    );
  }

  print(`A sandboxed agent cannot read your home, so this login is separate from any ${agent.name} login of your own.`);
  print(`It is kept in ${loginDirectory(paths, profile, agent.name)}.`);
  print('A link below can be opened in a browser on any device.\n');
  const before = agent.loginStamp();
  const exit = await logInInteractively({ agent, config, paths, onNotice: warn }, agent.logIn);

  const missing = agent.missingLogin();
  if (missing) throw new UserError(`The login did not finish. ${missing}`);
  if (exit.code !== 0 && agent.loginStamp() === before) {
    throw new UserError(
      `The login did not finish. The profile "${profile}" keeps what it had; try again to replace it.`,
    );
  }
  const store = new Store(paths.state);
  await liftPauses(store, { profile, agent: agent.name }).finally(() => store.close());
  print(`The profile "${profile}" now has a ${agent.name} login.`);
}
