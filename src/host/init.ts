import { createAgent } from '../agents/create.ts';
import { allow, requireAllowable } from '../config/allowed-dirs.ts';
import { configuredCommand } from '../config/repository-command.ts';
import { writeCommands } from '../config/write.ts';
import { UserError } from '../errors.ts';
import { findBase } from '../git/base.ts';
import type { Site } from '../worker/shift.ts';
import { detectToolchains, ignoredEnvFiles } from './detect/detect.ts';
import { configFor, type Errand, requireCheckout, rigOnBase, withWorkplace } from './errand.ts';
import { addOverlay } from './init-overlay.ts';
import { prove } from './init-proof.ts';

/** Empty where there is none. */
export type Commands = Record<'setup' | 'verify', string>;

export interface Proposal {
  commands: Commands;
  /** The names of the toolchains that were found. */
  toolchains: string[];
  base: string;
}

/** `seen`: a person has read the commands on their terminal. */
export type Review = (proposal: Proposal) => Promise<{ commands: Commands; seen: boolean }>;

const NAMES = ['setup', 'verify'] as const;

/** Configures a repository, and proves the result on its base. */
export async function initialise(errand: Errand, review: Review): Promise<Site> {
  const { paths, flags, signal, emit } = errand;
  const onNotice = (text: string): void => emit({ type: 'notice', text });
  const repository = await requireCheckout(flags.repo);
  const root = requireAllowable(repository.root);
  if (root === repository.gitDir)
    throw new UserError(`${root} is a bare repository, with no place for a config. Run this in a checkout.`);
  const config = configFor(errand, root);
  // A mistyped agent is refused before anything is asked or written.
  createAgent({
    ...flags,
    name: flags.agent ?? config.defaultAgent,
    config,
    paths,
    profile: config.profile,
    ikwid: false,
  });
  const base = await findBase(repository, flags.base);
  const [toolchains, envFiles] = await Promise.all([
    detectToolchains(repository, base.commit),
    ignoredEnvFiles(repository),
  ]);
  const propose = (name: keyof Commands): string =>
    flags[name] ?? config[name] ?? toolchains.flatMap((toolchain) => toolchain[name] ?? []).join(' && ');
  const { commands, seen } = await review({
    commands: { setup: propose('setup'), verify: propose('verify') },
    toolchains: toolchains.map(({ name }) => name),
    base: base.name,
  });
  // Refuses a command that the repository chose, if it would run on the host unread.
  for (const name of NAMES) if (!seen && flags[name] === undefined) configuredCommand(config, name);

  const changed = NAMES.filter((name) => commands[name] !== (config[name] ?? ''));
  const changes = Object.fromEntries(changed.map((name) => [name, commands[name]]));
  const file = writeCommands(root, changes, config.copy.length > 0 ? [] : envFiles);
  if (file) onNotice(`Wrote ${file}.`);
  if (await allow(paths, root)) onNotice(`Allowed agents to work on ${root}.`);

  const chosen = { ...errand, flags: { ...flags, ...commands } };
  return withWorkplace(chosen, root, async (workplace) => {
    let site = await workplace.sites.open(root, signal);
    if (
      flags.overlay &&
      (await addOverlay(
        site,
        toolchains.flatMap(({ needs }) => needs),
        onNotice,
      ))
    ) {
      workplace.sites.forget();
      site = await workplace.sites.open(root, signal);
    }
    onNotice(`Trying ${base.name} in ${site.sandbox.description}.`);
    await prove(errand, await rigOnBase(errand, workplace, site), envFiles);
    return site;
  });
}
