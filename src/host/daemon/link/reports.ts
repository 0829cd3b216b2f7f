import { cutEnd } from '../../../board/clean.ts';
import type { RunReport } from '../../../board/runners/link.ts';
import { inputOf } from '../../../runs/queue/enqueue.ts';
import type { Run } from '../../../runs/records.ts';
import { readSession } from '../../../runs/sessions/records.ts';
import type { Store } from '../../../store/store.ts';
import { visible } from '../../../text/plain.ts';
import { orderOf } from './ledger.ts';

const LONGEST_PROMPT = 20_000;
const LONGEST_RESULT = 200_000;

export function reportOf(store: Store, run: Run): RunReport {
  const { id: runId, title, status, waiting, createdAt } = run;
  const session = run.sessionId === null ? undefined : readSession(store, run.sessionId);
  const isWaiting = status === 'running' && waiting !== null;
  const detail = run.finishedAt === null ? waiting : run.detail;
  return {
    id: orderOf(store, runId) ?? runId,
    runId,
    sessionId: session?.id,
    agent: title,
    status: isWaiting ? 'waiting' : status,
    detail: detail && !isWaiting ? forBoard(detail) : undefined,
    branch: run.branch ?? undefined,
    workspace: session?.workspace || undefined,
    createdAt,
    startedAt: run.startedAt ?? undefined,
    finishedAt: run.finishedAt ?? undefined,
  };
}

/** The board has the prompts that it sent itself. */
export function withPrompt(store: Store, report: RunReport, run: Run): RunReport {
  if (report.id !== run.id) return report;
  return { ...report, prompt: cutEnd(inputOf(store, run.id).message, LONGEST_PROMPT) };
}

/** Git's errors quote a remote's address, which may hold a password. A diff is left as it is. */
export function forBoard(text: string, isDiff = false): string {
  return cutEnd(visible(isDiff ? text : text.replace(/(?<=\w:\/\/)[^\s/@]+@/g, '***@')), LONGEST_RESULT);
}
