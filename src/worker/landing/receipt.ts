import { secretValues } from '../../agents/secrets.ts';
import type { Config, SandboxKind } from '../../config/config.ts';
import { type Memory, memory } from '../../store/memory.ts';
import { digest } from '../../text/digest.ts';
import type { Shift, Site } from '../shift.ts';
import { type Attempt, scrubberFor } from '../steps/context.ts';

/** What this machine knows of a card's last hand-over. It holds no secret. */
export interface Receipt {
  repository: string;
  /** A full ref name, or a commit. */
  base: string;
  branch: string;
  tip: string;
  method: Method;
  /** The `checkOf` that the tip passed. */
  passed?: string;
  /** How often landing has sent the card back. */
  returns: number;
  /** Why `--land` left it for a person. */
  held?: string;
}

/** How a card was worked, under the names of the flags. */
export interface Method extends Pick<Config, 'profile' | 'network' | 'verifyOn' | 'setup' | 'verify'> {
  agent: string;
  sandbox: SandboxKind;
  overlay: boolean;
  worktreeDir: string;
  env: Record<string, string>;
  /** The variables and commands that were left out, since they may be or hold a secret. */
  withheld: { env: string[]; commands: ('setup' | 'verify')[] };
  /** The commands that the repository chose, which may run only in a sandbox. */
  byRepository: ('setup' | 'verify')[];
}

export type Keeper = Pick<Shift, 'store' | 'board'>;

export function receiptOf({ store, board }: Keeper, taskId: string): Memory<Receipt> {
  return memory(store, 'receipt', board.id, taskId);
}

export function amendReceipt(keeper: Keeper, taskId: string, change: Partial<Receipt>): void {
  const receipt = receiptOf(keeper, taskId);
  const known = receipt.read();
  if (known) receipt.write({ ...known, ...change });
}

/** The commit that is being, or was, put on the base, and where the base stood. */
export function landingOf({ store, board }: Keeper, taskId: string): Memory<{ tip: string; onto: string }> {
  return memory(store, 'landing', board.id, taskId);
}

/** Names what "verified" means at a site. */
export function checkOf({ setup, verify }: Site): string | undefined {
  return verify && digest(setup, verify.command, verify.sandbox.kind);
}

export function writeReceipt(bench: Attempt): void {
  const { shift, site, worktree, entry } = bench;
  const { base } = site.worktrees.settings;
  const receipt = receiptOf(shift, entry.task.id);
  receipt.write({
    repository: site.root,
    base: base.ref ?? base.commit,
    branch: entry.branch,
    tip: worktree.tip,
    method: methodOf(bench),
    passed: checkOf(site),
    returns: receipt.read()?.returns ?? 0,
  });
}

function methodOf(bench: Attempt): Method {
  const { config, agent, sandbox, worktrees, launch, setup, verify } = bench.site;
  const scrub = scrubberFor(bench);
  const commands = { setup, verify: verify?.command };
  const names = ['setup', 'verify'] as const;
  const hidden = names.filter((name) => commands[name] && scrub(commands[name]) !== commands[name]);
  // Model keys never reach verify, so it will not miss them.
  const variables = Object.entries(launch.env).filter(([name]) => name in agent.shared.env);
  const secret = variables.flatMap(([name, value]) => (secretValues({ [name]: value }).length > 0 ? name : []));
  return {
    ...Object.fromEntries(names.flatMap((name) => (hidden.includes(name) ? [] : [[name, commands[name]]]))),
    agent: agent.name,
    sandbox: sandbox.kind,
    profile: config.profile,
    network: config.network,
    verifyOn: config.verifyOn,
    overlay: launch.overlay,
    worktreeDir: worktrees.settings.folder,
    env: Object.fromEntries(variables.filter(([name]) => !secret.includes(name))),
    withheld: { env: secret, commands: hidden },
    byRepository: names.filter((name) => config.setByRepository[name] && config[name] === commands[name]),
  };
}
