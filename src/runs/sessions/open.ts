import { randomBytes } from 'node:crypto';
import { UserError } from '../../errors.ts';
import type { Store } from '../../store/store.ts';
import { oneLine } from '../../text/plain.ts';
import type { AgentOrder, Fork, NewSession } from '../queue/order.ts';
import { addSession, findSession, ownBranch, type Session, updateSession } from './records.ts';

type Particulars = Omit<Session, 'id' | 'title' | 'visible' | 'nativeId' | 'backend' | 'createdAt' | 'updatedAt'>;

/** The session that an order goes to: an existing one of its project, or a new one. */
export function sessionFor(store: Store, { scope, target, message }: AgentOrder): Session {
  if ('session' in target) {
    const session = findSession(store, target.session, scope);
    updateSession(store, session.id, {});
    return session;
  }
  const id = randomBytes(6).toString('hex');
  const now = new Date().toISOString();
  const session: Session = {
    ...('fork' in target ? forked(id, findSession(store, target.fork, scope), target) : fresh(id, scope, target)),
    id,
    title: oneLine(message.trim(), 80),
    visible: target.visible ?? false,
    nativeId: null,
    backend: null,
    createdAt: now,
    updatedAt: now,
  };
  addSession(store, session);
  return session;
}

function fresh(id: string, { board, project, repository }: AgentOrder['scope'], target: NewSession): Particulars {
  const { workspace, permissions = target.launch?.permissions } = target;
  return {
    ...{ board, project, repository },
    agent: target.agent,
    model: target.model ?? null,
    reasoningEffort: target.reasoningEffort ?? null,
    branch: target.branch ?? (workspace === undefined ? ownBranch(id) : null),
    base: target.base ?? null,
    startsFrom: target.startsFrom ?? null,
    workspace: workspace === true ? '' : (workspace ?? null),
    launch: { ...target.launch, permissions },
    forkOf: null,
  };
}

function forked(id: string, source: Session, target: Fork): Particulars {
  if (source.nativeId === null) {
    throw new UserError(`Session ${source.id} has no conversation to fork yet. Wait until its first turn has begun.`);
  }
  const { board, project, repository, base } = source;
  const sameAgent = (target.agent ?? source.agent) === source.agent;
  return {
    ...{ board, project, repository, base },
    agent: target.agent ?? source.agent,
    model: target.model ?? (sameAgent ? source.model : null),
    reasoningEffort: target.reasoningEffort ?? (sameAgent ? source.reasoningEffort : null),
    branch: ownBranch(id),
    startsFrom: source.branch,
    workspace: null,
    launch: target.launch ?? source.launch,
    forkOf: source.id,
  };
}
