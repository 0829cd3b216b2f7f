import { join } from 'node:path';
import type { Store } from '../../store/store.ts';
import type { Caller } from '../caller.ts';
import { readRun } from '../records.ts';
import type { Scope } from '../scope.ts';
import { type Session, sessionDirectory } from './records.ts';

/** An agent's own conversation. `directory` is its session directory. */
export interface Conversation extends Pick<Session, 'agent' | 'model' | 'reasoningEffort' | 'base'> {
  backend: string | null;
  nativeId: string | null;
  directory: string;
}

/** What can be forked: a session, or the live run of a card, whose key is then the id. */
export type Source = Conversation & Scope & Pick<Session, 'id' | 'branch' | 'launch'>;

export function sourceOf(store: Store, session: Session): Source {
  return { ...session, directory: sessionDirectory(store, session.id) };
}

/** Lets the agent of a card, which has no session, fork itself. */
export function noteConversation(store: Store, runId: string, conversation: Conversation): void {
  store.run('UPDATE runs SET conversation = ? WHERE id = ?', JSON.stringify(conversation), runId);
}

export function cardSourceOf(store: Store, { runId, scope }: Caller): Source | undefined {
  const sql = 'SELECT conversation FROM runs WHERE id = ? AND conversation NOT NULL';
  const row = store.get<{ conversation: string }>(sql, runId);
  const run = readRun(store, runId);
  if (!row || !run) return undefined;
  const conversation = JSON.parse(row.conversation) as Conversation;
  return { ...scope, ...conversation, id: run.taskKey ?? runId, branch: run.branch, launch: {} };
}

/** Holds a fork's copy of its source's history, until its first turn has completed. */
export function originDirectory(store: Store, sessionId: string): string {
  return join(sessionDirectory(store, sessionId), 'origin');
}
