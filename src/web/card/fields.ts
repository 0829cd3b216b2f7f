// A task as the texts of its form, and back.
import type { Project } from '../../board/records.ts';
import { REMOTE_FIX, readRemote } from '../../config/remotes.ts';
import type { BoardCard, BoardTask } from '../data/api.ts';

export const FIELD_NAMES = {
  title: 'Title',
  details: 'Details',
  acceptanceCriteria: 'Acceptance criteria',
  labels: 'Labels',
  dependsOn: 'Depends on',
  score: 'Readiness',
  reason: 'Reason for the readiness',
  repositoryLocalPath: 'Repository folder',
  repositoryRemoteUrl: 'Repository URL',
};

export type Field = keyof typeof FIELD_NAMES;
export type Fields = Record<Field, string>;

export function fieldsOf(task: Partial<BoardTask>, cards: BoardCard[]): Fields {
  const keyOf = (id: string): string => cards.find(({ ideaId }) => ideaId === id)?.key ?? id;
  return {
    title: task.title ?? '',
    details: task.details ?? '',
    acceptanceCriteria: task.acceptanceCriteria?.join('\n') ?? '',
    labels: task.labels?.join(', ') ?? '',
    dependsOn: task.dependsOn?.map(keyOf).join(', ') ?? '',
    score: String(task.readinessScore ?? ''),
    reason: task.readinessReason ?? '',
    repositoryLocalPath: task.repositoryLocalPath ?? '',
    repositoryRemoteUrl: task.repositoryRemoteUrl ?? '',
  };
}

/** A request's body, with only the fields that were typed in. */
export function changesOf(typed: Partial<Fields>, current: Fields, projectKey: string): object {
  const { score, reason, ...rest } = typed;
  const all = { ...current, ...typed };
  if (!all.score && (current.score || reason)) throw new Error('Give a readiness from 1 to 10.');
  if (typed.repositoryRemoteUrl?.trim() && !readRemote(typed.repositoryRemoteUrl)) {
    throw new Error(`The repository URL is not a repository's address. ${REMOTE_FIX}`);
  }
  if (/^\s*[^\s/~]/.test(typed.repositoryLocalPath ?? '')) {
    throw new Error('The repository folder is not an absolute path. Start it with / or ~.');
  }
  return {
    ...rest,
    acceptanceCriteria: typed.acceptanceCriteria?.split('\n'),
    labels: typed.labels?.split(','),
    dependsOn: typed.dependsOn?.split(/[\s,]+/).map((key) => key.replace(/^\d+$/, `${projectKey}-$&`)),
    readiness:
      all.score && (score ?? reason) !== undefined
        ? { score: Number(all.score), reason: all.reason.trim() || 'Set by hand' }
        : undefined,
  };
}

/** What a new card starts with: the project's repository or, if it has none, that of its newest card. */
export function repositoryOf(
  project: Project,
  cards: BoardCard[],
): Pick<BoardTask, 'repositoryLocalPath' | 'repositoryRemoteUrl'> {
  if (project.repositoryLocalPath) return { repositoryLocalPath: project.repositoryLocalPath };
  const [newest] = cards.toSorted((a, b) => b.taskNumber - a.taskNumber);
  return {
    repositoryLocalPath: newest?.repositoryLocalPath ?? '',
    repositoryRemoteUrl: newest?.repositoryRemoteUrl ?? '',
  };
}
