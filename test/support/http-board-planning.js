// The routes for projects, tasks and cards.
import { z } from 'zod';
import { int, optional, parse, string, text } from './http-board-schema.js';
import { refuse, same } from './http-board-state.js';

const COLUMNS = ['ready', 'planned', 'in_progress', 'review', 'pr_ready', 'done'];
const readiness = optional(z.object({ score: int(1, 10), reason: text }));
const list = z.array(string).transform((values) => [...new Set(values.filter(Boolean))]);
const LINKS = ['repositoryLocalPath', 'repositoryRemoteUrl', 'githubIssueUrl', 'assignee'];
const links = Object.fromEntries(LINKS.map((name) => [name, optional(string)]));

export function planningRoutes(board) {
  const columns = board.newer ? COLUMNS : COLUMNS.filter((name) => name !== 'pr_ready');
  const inProject = (query) => {
    const project = query.has('projectId') ? board.project(query.get('projectId')) : undefined;
    return (record) => (project ? record.projectId === project.id : board.projectOf(record).covered);
  };
  const newestFirst = (a, b) => b.updatedAt.localeCompare(a.updatedAt) || b.id.localeCompare(a.id);

  function apply(task, { readiness, dependsOn, ...fields }) {
    const changes = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
    if (dependsOn) changes.dependsOn = [...new Set(dependsOn.map((reference) => dependency(task, reference)))];
    for (const name of LINKS) if (changes[name] === '') changes[name] = undefined;
    if ('githubIssueUrl' in changes) changes.githubIssueNumber = issueNumber(task, changes.githubIssueUrl);
    if (readiness) {
      const { score: readinessScore, reason: readinessReason } = readiness;
      Object.assign(changes, { readinessScore, readinessReason, readinessEvaluatedAt: board.stamp() });
    }
    board.touch(task, changes);
    if (task.status === 'ready' && !board.cardOf(task)) {
      board.cards.push({ ...board.born(), ideaId: task.id, projectId: task.projectId, column: 'ready', attempts: 0 });
    }
    return { item: board.showTask(task) };
  }

  function dependency(task, reference) {
    const other = board.task(reference);
    if (other === task) refuse(400, 'A task cannot depend on itself');
    if (other.projectId !== task.projectId) refuse(400, 'Dependencies must be in the same project');
    const reached = new Set([other.id]);
    for (const id of reached) for (const next of board.taskById(id).dependsOn) reached.add(next);
    return reached.has(task.id) ? refuse(409, 'That dependency would create a cycle') : other.id;
  }

  function issueNumber(task, url) {
    if (!url) return undefined;
    const [, number] =
      url.match(/^https:\/\/github\.com\/[^/]+\/[^/]+\/issues\/(\d+)$/) ?? refuse(400, 'Invalid issue URL');
    const taken = (other) =>
      other !== task && other.projectId === task.projectId && same(other.githubIssueUrl ?? '', url);
    return board.tasks.some(taken) ? refuse(409, 'That issue is already linked') : Number(number);
  }

  return {
    'GET /api/projects': () => ({
      items: board.projects
        .filter(({ covered }) => covered)
        .map(({ id, key, title, summary, requiredApprovals, maxReviewRounds, createdAt, updatedAt }) => ({
          requiredApprovals,
          maxReviewRounds,
          id,
          key,
          title,
          summary,
          createdAt,
          updatedAt,
        })),
    }),

    'POST /api/ideas': ({ body }) => {
      const { projectId, ...fields } = parse(body, {
        projectId: text,
        title: text,
        summary: string.default(''),
        details: string.default(''),
        labels: list.default([]),
        acceptanceCriteria: list.default([]),
        dependsOn: z.array(text).default([]),
        ...links,
      });
      const project = board.project(projectId);
      const task = { ...board.born(), projectId: project.id, taskNumber: project.lastNumber + 1, status: 'idea' };
      const reply = apply(task, fields);
      project.lastNumber += 1;
      board.tasks.push(task);
      return reply;
    },

    'PATCH /api/ideas/*': ({ body }, reference) => {
      const fields = parse(body, {
        title: optional(text),
        summary: optional(string),
        details: optional(string),
        labels: optional(list),
        acceptanceCriteria: optional(list),
        dependsOn: optional(z.array(text)),
        status: optional(z.enum(['idea', 'refining', 'ready', 'denied'])),
        readiness,
        ...links,
      });
      return apply(board.task(reference), fields);
    },

    'POST /api/ideas/*/ready': ({ body = {} }, reference) =>
      apply(board.task(reference), { status: 'ready', ...parse(body, { readiness }) }),

    'GET /api/ideas/*': (_, reference) => ({ item: board.showTask(board.task(reference), true) }),

    'GET /api/ideas': ({ query }) => {
      const names = query.getAll('assignee').flatMap((value) => value.split(','));
      const tasks = board.tasks
        .filter(inProject(query))
        .filter((task) => !names.length || names.includes(task.assignee));
      return { items: tasks.sort(newestFirst).map((task) => board.showTask(task, true)) };
    },

    'GET /api/board': ({ query }) => {
      const { column } = parse(Object.fromEntries(query), { column: optional(z.enum(columns)) });
      const cards = board.cards.filter(inProject(query)).filter((card) => !column || card.column === column);
      const shown = cards.sort(newestFirst).map((card) => ({
        ...board.showCard(card),
        reviewState: board.newer && card.column === 'review' ? board.showReviews(card) : undefined,
      }));
      return {
        columns: Object.fromEntries(columns.map((name) => [name, shown.filter((card) => card.column === name)])),
      };
    },

    'GET /api/board/*': (_, reference) => ({ item: board.showCard(board.card(reference), true) }),

    'PATCH /api/board/*': ({ body }, reference) => {
      const { column } = parse(body, { column: z.enum(columns) });
      const card = board.card(reference);
      if (card.claimedAt && column !== card.column) {
        board.log(card, 'claim_ended', 'Runner', `Moved to ${column}, which ended the claim of ${card.assignee}`);
        board.endClaim(card, column);
      }
      if (column !== card.column)
        board.endReviews(board.openReviews(card), `the task was moved to ${column}`, 'Runner');
      if (card.blockedAt) board.log(card, 'unblocked', 'Runner', `Moved to ${column}`);
      const attempts = column === 'planned' ? 0 : card.attempts;
      board.unblock(card, { column, attempts });
      return { item: board.showCard(card) };
    },

    'GET /api/work-order': ({ query }) => ({
      items: board.workOrder(board.project(query.get('projectId') ?? '')).map(({ task, wave }, index) => {
        const { id, projectId, title, status, dependsOn } = task;
        const { column, id: cardId } = board.cardOf(task) ?? {};
        const blockedBy = board.blockedBy(task);
        const flags = { isBlocked: blockedBy.length > 0, isComplete: board.isFinished(task) };
        const place = {
          column,
          cardId,
          position: index + 1,
          wave,
          isActionable: !flags.isBlocked && !flags.isComplete,
        };
        return { id, taskId: board.keyOf(task), projectId, title, status, dependsOn, blockedBy, ...flags, ...place };
      }),
      cyclicTaskIds: [],
    }),
  };
}
