// The records and rules of the vibepod-board API, in memory. Kept naive, and apart from src/, to serve as a model.
import { randomUUID } from 'node:crypto';

export class Refusal extends Error {
  constructor(status, error, details) {
    super(error);
    Object.assign(this, { status, body: { error, details } });
  }
}

export const refuse = (status, error) => {
  throw new Refusal(status, error);
};

export const same = (a, b) => a.toLowerCase() === b.toLowerCase();

export class BoardState {
  projects = [];
  tasks = [];
  cards = [];
  workers = [];
  /** Both newest first. */
  events = [];
  runs = [];
  /** Oldest first. */
  reviews = [];
  clockOffset = 0;

  constructor(settings) {
    this.settings = settings;
    this.newer = settings.revision === 'newer';
  }

  now = () => Date.now() + this.clockOffset;
  stamp = (seconds = 0) => new Date(this.now() + seconds * 1000).toISOString();
  born = () => ({ id: randomUUID(), createdAt: this.stamp(), updatedAt: this.stamp() });

  addProject(key, title, { covered = true } = {}) {
    const project = { ...this.born(), key, title, summary: '', covered, lastNumber: 0 };
    if (this.newer) Object.assign(project, { requiredApprovals: 1, maxReviewRounds: 3 });
    this.projects.unshift(project);
    return project;
  }

  project(reference) {
    const exact = this.projects.find(({ id, key }) => id === reference || same(key, reference));
    const [project, other] = exact ? [exact] : this.projects.filter(({ title }) => same(title, reference));
    if (other) refuse(400, `Ambiguous project: ${reference}`);
    if (!project) refuse(404, `Project not found: ${reference}`);
    return project.covered ? project : refuse(403, 'Token does not cover this project');
  }

  projectOf = (record) => this.projects.find(({ id }) => id === record.projectId);
  keyOf = (task) => `${this.projectOf(task).key}-${task.taskNumber}`;
  cardOf = (task) => this.cards.find(({ ideaId }) => ideaId === task.id);
  taskById = (id) => this.tasks.find((task) => task.id === id);
  eventsOf = (task) => this.events.filter(({ ideaId }) => ideaId === task.id);
  runsOf = (task) => this.runs.filter(({ ideaId }) => ideaId === task.id);

  matches(reference) {
    const named = (task) =>
      task.id === reference || same(this.keyOf(task), reference) || `${task.taskNumber}` === reference;
    return this.tasks.filter((task) => this.projectOf(task).covered && named(task));
  }

  task(reference) {
    const [task, other] = this.matches(reference);
    if (other) refuse(400, `Ambiguous task: ${reference}`);
    return task ?? refuse(404, `Task not found: ${reference}`);
  }

  card(reference) {
    const card = this.cards.find(({ id }) => id === reference) ?? this.cardOf(this.task(reference));
    return card ?? refuse(404, `Card not found: ${reference}`);
  }

  isFinished = (task) => task.status === 'denied' || this.cardOf(task)?.column === 'done';
  blockedBy = (task) => task.dependsOn.filter((id) => !this.isFinished(this.taskById(id)));

  workOrder(project) {
    const waves = new Map();
    const wave = (task) => {
      if (!waves.has(task)) waves.set(task, Math.max(-1, ...task.dependsOn.map((id) => wave(this.taskById(id)))) + 1);
      return waves.get(task);
    };
    return this.tasks
      .filter(({ projectId }) => projectId === project.id)
      .map((task) => ({ task, wave: wave(task) }))
      .sort((a, b) => a.wave - b.wave || a.task.taskNumber - b.task.taskNumber);
  }

  touch(record, changes) {
    return Object.assign(record, changes, { updatedAt: this.stamp() });
  }

  log(card, kind, actor, text, note) {
    const previous = this.events.find(({ ideaId }) => ideaId === card.ideaId);
    const createdAt = new Date(Math.max(this.now(), previous ? Date.parse(previous.createdAt) + 1 : 0)).toISOString();
    const message = note ? `${text}: ${note}` : text;
    this.events.unshift({ id: randomUUID(), ideaId: card.ideaId, kind, actor, message, createdAt });
  }

  holds = (card, name) => card?.assignee === name && Date.parse(card.claimExpiresAt) > this.now();
  claimsOf = ({ projectId, name }) =>
    this.cards.filter((card) => card.projectId === projectId && card.claimedAt && card.assignee === name);

  endClaim(card, column) {
    this.touch(this.taskById(card.ideaId), { assignee: undefined });
    this.touch(card, { column, assignee: undefined, claimedAt: undefined, claimExpiresAt: undefined });
  }

  countFailure(card, kind, actor, note, limit = this.settings.maxAttempts) {
    this.endClaim(card, 'planned');
    card.attempts += 1;
    if (card.attempts < limit) return this.log(card, kind, actor, `Attempt ${card.attempts} failed`, note);
    const reason = `Failed ${card.attempts} attempt${card.attempts === 1 ? '' : 's'}${note ? `: ${note}` : ''}`;
    Object.assign(card, { blockedAt: this.stamp(), blockedReason: reason });
    this.log(card, 'blocked', actor, reason);
  }

  sweep(project) {
    for (const card of this.cards) {
      if (!card.claimedAt || this.holds(card, card.assignee) || (project && card.projectId !== project.id)) continue;
      this.countFailure(card, 'expired', undefined, `the claim of ${card.assignee} expired`);
    }
    const expired = (review) => review.open && Date.parse(review.leaseExpiresAt) <= this.now();
    const due = this.reviews.filter((review) => expired(review) && (!project || review.projectId === project.id));
    this.endReviews(
      due.sort((a, b) => a.leaseExpiresAt.localeCompare(b.leaseExpiresAt)),
      'its lease expired',
    );
  }

  openReviews = (card) => this.reviews.filter(({ ideaId, open }) => open && ideaId === card?.ideaId);
  reviewsBy = ({ projectId, name }) =>
    this.reviews.filter((review) => review.open && review.projectId === projectId && review.reviewer === name);
  liveReview = (card, name) =>
    this.openReviews(card).find((review) => review.reviewer === name && Date.parse(review.leaseExpiresAt) > this.now());

  /** Who gave the card's present head one of these verdicts. */
  judges(card, ...verdicts) {
    const isPresent = ({ headSha, createdAt }) =>
      card.headSha ? headSha === card.headSha : !headSha && createdAt >= card.handedOverAt;
    const reviews = this.reviews.filter((review) => review.ideaId === card.ideaId && isPresent(review));
    return [...new Set(reviews.filter(({ verdict }) => verdicts.includes(verdict)).map(({ reviewer }) => reviewer))];
  }

  endReviews(reviews, endedReason, actor) {
    for (const review of reviews) {
      this.touch(review, { open: false, endedAt: this.stamp(), endedReason });
      this.log(review, 'review_ended', actor, `Review by ${review.reviewer} ended`, endedReason);
    }
  }

  ask(card, actor, question) {
    this.touch(card, { question, blockedAt: this.stamp(), blockedReason: `Needs input: ${question}` });
    this.log(card, 'question', actor, question);
  }

  unblock = (card, changes) =>
    this.touch(card, { blockedAt: undefined, blockedReason: undefined, question: undefined, ...changes });

  showReviews(card) {
    const { requiredApprovals, maxReviewRounds } = this.projectOf(card);
    const { ideaId: taskId, column, headSha, reviewRounds = 0 } = card;
    const approvedBy = this.judges(card, 'approve').sort();
    const counts = { approvals: approvedBy.length, openReviews: this.openReviews(card).length, reviewRounds };
    const items = this.reviews.filter(({ ideaId }) => ideaId === taskId).reverse();
    const taskKey = this.keyOf(this.taskById(taskId));
    return { taskId, taskKey, column, headSha, requiredApprovals, maxReviewRounds, approvedBy, ...counts, items };
  }

  /** The wire's forms. Undefined fields drop out as they become JSON. */
  showTask(task, withKey) {
    const blocks = this.tasks.filter(({ dependsOn }) => dependsOn.includes(task.id)).map(({ id }) => id);
    return { ...task, key: withKey ? this.keyOf(task) : undefined, blocks, blockedBy: this.blockedBy(task) };
  }

  showCard(card, withKey) {
    const { id, taskNumber, status, summary, acceptanceCriteria, blocks, ...shared } = this.showTask(
      this.taskById(card.ideaId),
      withKey,
    );
    return { ...shared, details: shared.details || summary, ...(this.newer && { reviewRounds: 0 }), ...card };
  }

  isOnline = (worker) =>
    !worker.stoppedAt && this.now() - Date.parse(worker.lastSeenAt) <= this.settings.offlineSeconds * 1000;
  showWorker = (worker) => ({ ...worker, status: this.isOnline(worker) ? worker.status : 'offline' });
  showAutomation = ({ id, pausedAt, pauseReason }) => ({
    projectId: id,
    paused: Boolean(pausedAt),
    pausedAt,
    reason: pauseReason,
  });
}
