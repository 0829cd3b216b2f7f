// A board is not trusted: an order is checked here as if the board had checked nothing.
import { enabledAgents } from '../../../agents/presets/choose.ts';
import type { Board } from '../../../board/board.ts';
import type { ActionResult } from '../../../board/runners/link.ts';
import { type Order, readOrder } from '../../../board/runners/orders.ts';
import { messageOf, UserError } from '../../../errors.ts';
import { enqueue } from '../../../runs/queue/enqueue.ts';
import type { AgentOrder } from '../../../runs/queue/order.ts';
import { readSession } from '../../../runs/sessions/records.ts';
import type { Store } from '../../../store/store.ts';
import { isBranchName } from '../../../worker/branch-name.ts';
import { listWorkspaces, type Workspace } from '../../../workspaces/registered/records.ts';
import { actOnWorkspace } from '../../workspace.ts';
import type { DaemonContext } from '../context.ts';
import { isOrderedSession, noteTaken, type Seat } from './ledger.ts';
import { forBoard } from './reports.ts';

type RunOrder = Exclude<Order, { kind: 'action' }>;

export function agentNames({ store, config }: DaemonContext): string[] {
  return enabledAgents(store, config).map(({ name }) => name);
}

/** Queues the run and notes the order as taken, both or neither. Throws if it is refused. */
export function takeRun(context: DaemonContext, seat: Seat, given: RunOrder): void {
  const { store } = context;
  const order = readOrder(given);
  store.transaction(() => {
    const where = order.kind === 'start' ? newSession(context, seat, order) : oldSession(store, seat, order);
    noteTaken(
      store,
      seat,
      order.id,
      enqueue(store, { kind: 'agent', message: order.prompt, delivery: 'steer', ...where }),
    );
  });
}

/** Never rejects. */
export async function carryOut(
  context: DaemonContext,
  board: Board,
  seat: Seat,
  given: Extract<Order, { kind: 'action' }>,
): Promise<ActionResult> {
  const { id } = given;
  try {
    const { workspace, action, message, handoff } = readOrder(given);
    const { name } = lent(context.store, seat, workspace);
    const { ok, text } = await actOnWorkspace({ ...context, board, confinedTo: seat.project }, name, {
      kind: action,
      message,
      handoff,
    });
    return { id, ok, text: forBoard(text, action === 'show' && ok) };
  } catch (error) {
    return { id, ok: false, text: forBoard(messageOf(error)) };
  }
}

function newSession(
  context: DaemonContext,
  seat: Seat,
  order: Extract<Order, { kind: 'start' }>,
): Pick<AgentOrder, 'scope' | 'target'> {
  const { agent, branch, base, allowDirty, workspace } = order;
  const { path } = lent(context.store, seat, workspace);
  const agents = agentNames(context);
  if (!agents.includes(agent))
    throw new UserError(`This machine has no agent "${agent}". Use one of: ${agents.join(', ')}`);
  const misnamed = [branch, base].find((name) => name !== undefined && !isBranchName(name));
  if (misnamed) throw new UserError(`Git does not take "${misnamed}" as a branch's name. Choose another.`);
  // The number of workspaces is what limits these runs, as `--jobs` does a worker's.
  const launch = { profile: context.config.profile, parallel: true };
  return {
    scope: { ...seat, repository: path },
    target: { agent, branch, base, allowDirty, workspace: workspace ?? true, visible: true, launch },
  };
}

function oldSession(
  store: Store,
  seat: Seat,
  order: Extract<Order, { kind: 'message' }>,
): Pick<AgentOrder, 'scope' | 'target'> {
  const session = readSession(store, order.session);
  const isOwn = session?.board === seat.board && session.project === seat.project;
  if (!isOwn || (seat.board !== 'embedded' && !isOrderedSession(store, seat, session.id))) {
    throw new UserError(`This machine has no session ${order.session} that the board may continue. Start a new run.`);
  }
  if (session.workspace !== null) lent(store, seat, session.workspace || undefined);
  return {
    scope: { ...seat, repository: session.repository },
    target: { session: session.id, allowDirty: order.allowDirty },
  };
}

/** The workspace of this name, or the first, among those that the user registered for this very board and project. */
function lent(store: Store, seat: Seat, wanted: string | undefined): Workspace {
  const workspace = listWorkspaces(store, seat).find(({ name }) => name === (wanted ?? name));
  if (workspace) return workspace;
  const which = wanted === undefined ? 'no workspace' : `no workspace "${wanted}"`;
  throw new UserError(`This machine lends ${which} to ${seat.project}. Inside a checkout there, run: vp workspace add`);
}
