import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Report, StoredReport } from '../../board/records.ts';
import { formatDuration } from '../../text/duration.ts';
import type { BoardCard } from '../data/api.ts';
import { about, useRoute } from '../data/live.ts';
import { Problem } from '../problem.tsx';
import { Moment } from '../time.tsx';

const OUTCOMES: Record<Report['outcome'], [tone: string, text: string]> = {
  done: ['good', 'Done'],
  failed: ['bad', 'Failed'],
  timed_out: ['bad', 'Timed out'],
  cancelled: ['', 'Cancelled'],
  usage_limit: ['warn', 'Usage limit'],
  needs_input: ['warn', 'Asked a question'],
};

export function Reports({ card, before }: { card: BoardCard; before?: string }): VNode {
  const path = `ideas/${card.ideaId}/runs${before ? `?before=${before}` : ''}`;
  const { value, error } = useRoute<{ items: StoredReport[]; nextCursor?: string }>(path, about(card.key, 'cards'));
  const [showsOlder, setShowsOlder] = useState(false);
  return (
    <>
      <Problem error={error} />
      {!before && Boolean(value?.items.length) && <h3>Runs</h3>}
      {value?.items.map((report) => (
        <RunReport key={report.id} report={report} />
      ))}
      {value?.nextCursor &&
        (showsOlder ? (
          <Reports card={card} before={value.nextCursor} />
        ) : (
          <button type="button" onClick={() => setShowsOlder(true)}>
            Show older runs
          </button>
        ))}
    </>
  );
}

function RunReport({ report }: { report: StoredReport }): VNode {
  const { verifyCommand, verifyExitCode, durationSeconds, commits } = report;
  const [tone, outcome] = OUTCOMES[report.outcome];
  return (
    <article class="report">
      <p class="facts">
        <span class={`pill ${tone}`}>{report.verdict ? `Review: ${report.verdict.replace('_', ' ')}` : outcome}</span>
        <span>{report.workerName ?? report.agent}</span>
        {durationSeconds !== undefined && <span>{formatDuration(durationSeconds * 1000)}</span>}
        <Moment at={report.createdAt} />
      </p>
      {report.failureReason && <p class="notice bad prose">{report.failureReason}</p>}
      {report.summary && <p class="prose">{report.summary}</p>}
      {report.feedback && <p class="notice prose">{report.feedback}</p>}
      {commits.length > 0 && (
        <ul aria-label="Commits">
          {commits.map(({ sha, subject }) => (
            <li key={sha}>
              <code>{sha.slice(0, 7)}</code> {subject}
            </li>
          ))}
        </ul>
      )}
      {verifyCommand && (
        <details open={Boolean(verifyExitCode)}>
          <summary>
            <code>{verifyCommand}</code>{' '}
            {verifyExitCode === 0 ? (
              <span class="pill good">Passed</span>
            ) : (
              <span class="pill bad">{verifyExitCode ? `Exit code ${verifyExitCode}` : 'Did not finish'}</span>
            )}
          </summary>
          <pre
            class="log"
            // biome-ignore lint/a11y/noNoninteractiveTabindex: the keys must be able to scroll it
            tabIndex={0}
          >
            {report.verifyOutput ?? 'It printed nothing.'}
          </pre>
        </details>
      )}
    </article>
  );
}
