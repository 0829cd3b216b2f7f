import type { Board } from '../board/board.ts';
import type { Handoffs } from '../board/handoffs.ts';
import type { Config } from '../config/config.ts';
import type { Paths } from '../config/paths.ts';
import { UserError } from '../errors.ts';
import { ringAll, ringServers } from '../store/owners.ts';
import type { Store } from '../store/store.ts';
import { commit } from '../workspaces/actions/commit.ts';
import { handOff } from '../workspaces/actions/handoff.ts';
import { receive } from '../workspaces/actions/receive.ts';
import { reset } from '../workspaces/actions/reset.ts';
import { show } from '../workspaces/actions/show.ts';
import { stash } from '../workspaces/actions/stash.ts';
import { openWorkingCopy, type Place, type WorkingCopy } from '../workspaces/actions/working-copy.ts';
import { holdCheckout } from '../workspaces/checkout/hold.ts';
import { hasUnsavedRun } from '../workspaces/fence.ts';
import { worktreeLock } from '../workspaces/registry.ts';
import { openBoard } from './board.ts';
import { openHandoffs } from './workspace-handoffs.ts';
import { findTarget } from './workspace-target.ts';

export const WORKSPACE_ACTIONS = ['show', 'stash', 'commit', 'reset', 'handoff', 'receive'] as const;

export interface WorkspaceAction {
  kind: (typeof WORKSPACE_ACTIONS)[number];
  /** A commit's message, or a stash's label. */
  message?: string;
  /** For `receive`: a hand-off's id or branch. With none, the only one that waits. */
  handoff?: string;
}

export interface ActionContext {
  paths: Paths;
  config: Config;
  store: Store;
  /** With none, the config's is opened if it is needed. */
  board?: Board;
  /** A project's key. Only its workspaces and cards can be named, as for a request that comes from the board. */
  confinedTo?: string;
  signal?: AbortSignal;
}

export interface ActionResult {
  ok: boolean;
  /** For a person. It never holds a remote's address. */
  text: string;
}

/** Acts on a registered checkout or a kept worktree, unless an agent is at work there. A refusal is a result. */
export async function actOnWorkspace(
  context: ActionContext,
  target: string | undefined,
  action: WorkspaceAction,
): Promise<ActionResult> {
  const { config, store } = context;
  let opened: Promise<Board> | undefined;
  async function board(): Promise<Board> {
    if (context.board) return context.board;
    opened ??= openBoard(config.board, store);
    return opened;
  }
  try {
    const { place, project } = await findTarget({ ...context, board }, target);
    const handoffs = async (): Promise<Handoffs> => openHandoffs(await board(), store, (await project()).id);
    return await whileIdle(context, place, (copy) => perform(context, copy, action, handoffs));
  } catch (error) {
    if (error instanceof UserError) return { ok: false, text: error.message };
    throw error;
  } finally {
    await opened?.then(
      (own) => own.close(),
      () => {},
    );
    if (action.kind !== 'show') await Promise.all([ringAll(store), ringServers(store)]);
  }
}

async function whileIdle(
  context: ActionContext,
  place: Place,
  act: (copy: WorkingCopy) => Promise<ActionResult>,
): Promise<ActionResult> {
  const { store, name, repository, card } = place;
  const hold = await holdCheckout(
    store,
    repository.root,
    card && worktreeLock(store.directory, repository, card.branch),
  );
  if (!hold) throw new UserError(`A run is at work in ${name}. Wait for it to end, or cancel it; see: vp task list`);
  try {
    const notes: string[] = [];
    if (hasUnsavedRun(store.directory, repository.root)) {
      if (card) throw new UserError(`The last run in ${name} was cut short. Save its work first: vp shell KEY -- true`);
      const { recoverWorkspace } = await import('./workspace-recovery.ts');
      await recoverWorkspace(context, repository, (text) => notes.push(text));
    }
    const { ok, text } = await act(await openWorkingCopy(place));
    return { ok, text: [...notes, text].join('\n') };
  } finally {
    hold.release();
  }
}

async function perform(
  { signal, confinedTo }: ActionContext,
  copy: WorkingCopy,
  { kind, message, handoff }: WorkspaceAction,
  handoffs: () => Promise<Handoffs>,
): Promise<ActionResult> {
  if (kind === 'receive') return receive(copy, await handoffs(), handoff, signal);
  const actions = {
    show: () => show(copy),
    stash: () => stash(copy, message),
    commit: () => commit(copy, message, confinedTo === undefined),
    reset: () => reset(copy, signal),
    handoff: async () => handOff(copy, await handoffs(), signal),
  };
  return { ok: true, text: await actions[kind]() };
}
