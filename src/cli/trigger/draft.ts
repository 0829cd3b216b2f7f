import { UserError } from '../../errors.ts';
import { preflight } from '../../host/daemon/preflight.ts';
import { flagsOf } from '../../host/daemon/turns/flags.ts';
import { findScope } from '../../host/scope.ts';
import type { Scope } from '../../runs/scope.ts';
import { findSession } from '../../runs/sessions/records.ts';
import { keepVariables } from '../../runs/sessions/variables.ts';
import { oneLine } from '../../text/plain.ts';
import type { Draft } from '../../triggers/control.ts';
import { IN_SCOPE, scopeValues, selectTriggers } from '../../triggers/records.ts';
import { type AgentAction, type Definition, labelOf, type Trigger, type TriggerKind } from '../../triggers/trigger.ts';
import { requireAllowed } from '../allow.ts';
import { warn } from '../output.ts';
import { readAction } from './action.ts';
import { programOf, readCommand, readWaiting } from './command.ts';
import type { TriggerFlags } from './flags.ts';
import { misuse, refuseAny } from './misuse.ts';
import { readTiming } from './timing.ts';
import type { Desk } from './with-triggers.ts';

const LONGEST_NAME = 100;

/** The trigger that the flags describe: a new one, or `was` with what they change. All that can be checked now is. */
export async function readDraft(
  desk: Desk,
  kind: TriggerKind,
  flags: TriggerFlags,
  words: string[],
  was?: Trigger,
): Promise<Draft> {
  if (flags.name && flags.name !== oneLine(flags.name, LONGEST_NAME))
    throw misuse(`--name takes one line of plain text, with single spaces and at most ${LONGEST_NAME} characters.`);
  const command = readCommand(flags, words, was?.command, !desk.caller && !was?.maker);
  if (kind === 'watch' && !command) throw misuse('A watch needs a waiter: a command with --shell, or after --.');
  const rules =
    kind === 'watch' ? { waiting: readWaiting(flags, was?.waiting) } : { timing: readTiming(flags, was?.timing) };
  const action = await readAction(desk, flags, { kind, hasCommand: command !== undefined, was });
  const scope = await readScope(desk, flags, { command, action }, was);
  if (flags.name && flags.name !== was?.name) requireFreeName(desk, kind, scope, flags.name);
  const purpose = action?.kind === 'card' ? action.title : action?.message;
  const program = command && programOf(command);
  const name = flags.name ?? was?.name ?? oneLine((kind === 'schedule' && program) || purpose || program || '', 60);
  const { profile = was?.launch?.profile ?? desk.config.profile, provider = was?.launch?.provider } = flags;
  const launch = { ...was?.launch, profile, provider };
  const draft = { kind, name, scope, ...rules, command, action, launch, maker: was?.maker };
  if (action?.kind === 'agent' && !desk.caller) await tryAgent(desk, draft, action, flags.env);
  return flags.env ? { ...draft, launch: { ...launch, variables: keepVariables(desk.store, flags.env) } } : draft;
}

function requireFreeName({ store }: Desk, kind: TriggerKind, scope: Scope, name: string): void {
  const clause = `${IN_SCOPE} AND kind = ?3 AND name = ?4 AND state != 'finished' LIMIT 1`;
  const [taken] = selectTriggers(store, clause, ...scopeValues(scope), kind, name);
  if (taken) throw misuse(`The ${labelOf(taken)} has that name. Take another, or use: vp ${kind} update ${taken.id}`);
}

/** A missing login or sandbox is told now, and not at the first firing. */
async function tryAgent(
  { paths, store, config }: Desk,
  { scope, launch = {} }: Draft,
  action: AgentAction,
  env?: Record<string, string>,
): Promise<void> {
  const { session, agent = '', model = null, reasoningEffort = null } = action;
  const settings = session ? findSession(store, session) : { agent, model, reasoningEffort, base: null, launch };
  const { repository } = scope;
  const flags = { ...flagsOf(store, settings), ...(env && { env }) };
  await preflight({
    paths,
    store,
    config,
    repository,
    flags,
    byPerson: true,
    onNotice: warn,
  });
}

async function readScope(
  { paths, store, config, caller }: Desk,
  flags: TriggerFlags,
  { command, action }: Definition,
  was: Trigger | undefined,
): Promise<Scope> {
  if (caller) return caller.scope;
  const moved = flags.project ?? flags.repo ?? (command ? undefined : flags.cwd);
  if (action?.kind === 'agent' && action.session) {
    refuseAny(flags, ['project', 'repo'], 'has no use beside a session, which has its own.');
    const { board, project, repository } = findSession(store, action.session, was?.maker && was.scope);
    return { board, project, repository };
  }
  if (was && moved === undefined && (was.scope.project || !action)) return was.scope;
  if (was?.openCard)
    throw misuse(`Its card ${was.openCard} is in ${was.scope.project}. To move it, remove it and add it again.`);
  try {
    const repo = flags.repo ?? flags.cwd ?? was?.scope.repository;
    const check = action?.kind === 'agent' ? (root: string) => requireAllowed(paths, root) : undefined;
    return await findScope(store, config, { project: flags.project, repo }, check);
  } catch (error) {
    // A bare command needs neither a repository nor a board.
    if (action || moved !== undefined || !command?.host || !(error instanceof UserError)) throw error;
    return { board: 'embedded', project: '', repository: command.host.cwd };
  }
}
