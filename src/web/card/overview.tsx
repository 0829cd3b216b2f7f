import { Fragment, type VNode } from 'preact';
import type { BoardCard, BoardTask } from '../data/api.ts';
import { Reports } from './reports.tsx';

export function Overview({ card, task, cards }: { card: BoardCard; task: BoardTask; cards: BoardCard[] }): VNode {
  const dependencies = cards.filter(({ ideaId }) => task.dependsOn.includes(ideaId));
  const facts = Object.entries({
    Labels: task.labels.join(', '),
    'Depends on':
      dependencies.length > 0 &&
      dependencies.map(({ key, title }) => (
        <a key={key} href={`#${key}`}>
          {key} {title}
        </a>
      )),
    Readiness: task.readinessScore && `${task.readinessScore} of 10: ${task.readinessReason}`,
    Assignee: card.assignee,
    Branch: card.branchName && <code>{card.branchName}</code>,
    Repository: task.repositoryLocalPath,
    Remote: task.repositoryRemoteUrl,
    Issue: task.githubIssueUrl,
  }).filter(([, value]) => value);
  return (
    <div class="pane">
      <p class="prose" dir="auto">
        {task.details || task.summary || <span class="muted">This card has no details.</span>}
      </p>
      {task.acceptanceCriteria.length > 0 && (
        <section>
          <h3>Acceptance criteria</h3>
          <ul class="criteria">
            {task.acceptanceCriteria.map((text) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        </section>
      )}
      <dl>
        {facts.map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
      <Reports card={card} />
    </div>
  );
}
