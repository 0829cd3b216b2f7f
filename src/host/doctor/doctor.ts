import { existsSync } from 'node:fs';
import { createAgent } from '../../agents/create.ts';
import { isAllowed, notAllowedMessage, requireAllowable } from '../../config/allowed-dirs.ts';
import type { Config } from '../../config/config.ts';
import { inspectConfig } from '../../config/load.ts';
import { expandPath, type Paths, repositoryConfigFile, userConfigFile } from '../../config/paths.ts';
import { requireProfile } from '../../config/profiles.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { Store } from '../../store/store.ts';
import { type Errand, requireCheckout } from '../errand.ts';
import { applyFlags } from '../launch.ts';
import { checkBoard } from './board.ts';
import { checkCommands } from './commands.ts';
import { checkDns, firstHost } from './dns.ts';
import { attempt, type Finding, failed, ok, skipped, warning } from './finding.ts';
import { checkDisk, checkGit, checkServices } from './machine.ts';
import { checkSandbox } from './sandbox.ts';
import { checkStandstill } from './standstill.ts';

export interface Examination extends Errand {
  flags: Errand['flags'] & { boardUrl?: string; quick?: boolean };
}

/** Checks what a worker needs, and goes on past each failure as far as it can. */
export async function* examine(errand: Examination): AsyncGenerator<Finding> {
  const { paths, flags } = errand;
  const git = await checkGit();
  yield git;
  const checkout = await attempt(() => requireCheckout(flags.repo));
  const root = checkout.value?.root;

  const loaded = await attempt(() => inspectConfig(paths, root));
  if (loaded.problem !== undefined) return yield failed('config', loaded.problem);
  const { notices } = loaded.value;
  const files = [userConfigFile(paths), ...(root ? [repositoryConfigFile(root)] : [])].filter(existsSync);
  yield notices.length > 0
    ? warning('config', notices.join('\n'))
    : ok('config', files.join(' and ') || 'There is no file, so the defaults apply');
  const config = applyFlags(loaded.value.config, flags);

  yield checkDisk([paths.state, ...(root ? [expandPath(flags.worktreeDir ?? `${root}-worktrees`)] : [])]);
  const { value: store, problem } = await attempt(() => new Store(paths.state));
  if (!store) return yield failed('state', problem ?? '');
  try {
    const sandbox = yield* examineAgent(errand, config, store, root);
    const address = { ...config.board, url: flags.boardUrl ?? config.board.url };
    const board = await checkBoard(address, store);
    yield* board;
    yield* await checkServices(paths);
    yield* await checkStandstill(store, board.some(({ status }) => status === 'failed') ? {} : address);

    // Outside a repository, the machine may be all that the user asks about.
    const directory = root
      ? await checkDirectory(paths, root)
      : (flags.repo ? failed : skipped)('directory', checkout.problem ?? '');
    yield directory;
    const obstacle = [
      flags.quick && 'Left out by --quick',
      git.status !== 'ok' && 'It needs git',
      directory.status !== 'ok' && 'It needs an allowed repository',
      !sandbox && "It needs the agent's sandbox",
    ].find(Boolean);
    if (root && !obstacle) yield* await checkCommands(errand, root);
    else yield* ['setup', 'verify'].map((check) => skipped(check, obstacle || ''));
  } finally {
    store.close();
  }
}

/** Returns the sandbox, if the agent can be started in it. */
async function* examineAgent(
  { paths, flags, signal }: Examination,
  config: Config,
  store: Store,
  repositoryRoot: string | undefined,
): AsyncGenerator<Finding, Sandbox | undefined> {
  const { profile } = config;
  const { value: agent, problem } = await attempt(() => {
    requireProfile(paths, profile);
    return createAgent({
      ...flags,
      name: flags.agent ?? config.defaultAgent,
      store,
      config,
      paths,
      profile,
      ikwid: false,
    });
  });
  if (!agent) {
    yield failed('agent', problem ?? '');
    yield* ['sandbox', 'image', 'login', 'dns'].map((check) => skipped(check, 'It needs the agent'));
    return undefined;
  }
  const { findings, sandbox } = await checkSandbox({
    config,
    paths,
    store,
    repositoryRoot,
    agent,
    overlay: flags.overlay,
    signal,
  });
  yield* findings;

  const login = await attempt(() => agent.missingLogin());
  const missing = login.problem ?? login.value;
  if (missing) yield failed('login', missing);
  else
    yield agent.logIn
      ? ok('login', `${agent.name} has one; only a run shows whether it has expired`)
      : skipped('login', `${agent.name} keeps none`);

  const host = firstHost(agent, config.providers[flags.provider ?? '']?.baseUrl);
  yield sandbox ? checkDns(sandbox, config, host, signal) : skipped('dns', 'It needs the sandbox, with its image');
  return findings.some(({ status }) => status === 'failed') ? undefined : sandbox;
}

async function checkDirectory(paths: Paths, root: string): Promise<Finding> {
  const { value: allowed, problem } = await attempt(() => isAllowed(paths, requireAllowable(root)));
  return allowed ? ok('directory', `${root} is allowed`) : failed('directory', problem ?? notAllowedMessage(root));
}
