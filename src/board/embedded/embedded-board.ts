import { ringAll, ringServers } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';
import type { Board } from '../board.ts';
import { cleanEnding, cleanFields, cleanHeartbeat, cleanMessage, cleanNote, cleanReport } from '../clean.ts';
import type { Project } from '../records.ts';
import { endAccept, openAccepts, takeAccept } from './accepts.ts';
import { moveCard } from './cards.ts';
import { choose, claim } from './claims.ts';
import { cancel, handOver, needsSweep, release, sweep } from './endings.ts';
import { readHistory } from './history.ts';
import { addTask, editTask } from './planning.ts';
import { ensureProject, listProjects, pause, readAutomation, readProject, resume } from './projects.ts';
import { answer, rework } from './remarks.ts';
import { addReport, readReports } from './reports.ts';
import { heldReviews, readReviewState, setReviewLimits } from './reviews.ts';
import { type CardRow, listCards, listTasks, readCard, readTask, requireOnBoard } from './tasks.ts';
import { submitReview } from './verdicts.ts';
import { HEARTBEAT_SECONDS, heartbeat, listWorkers, register, signOff, stopWorker } from './workers.ts';

export interface EmbeddedBoard extends Board {
  /** The project with this key or, given no key, the repository's first. It is created if there is none. */
  ensureProject(key: string | undefined, repository: string | undefined): Promise<Project>;
}

export function isEmbedded(board: Board): board is EmbeddedBoard {
  return board.id === 'embedded';
}

/** The board in the store. Any number of processes may use it at once. */
export function embeddedBoard(store: Store): EmbeddedBoard {
  const card = (task: string): CardRow => readCard(store, task);
  const idOf = (project: string): string => readProject(store, project).id;
  const heartbeatSeconds = HEARTBEAT_SECONDS;

  return {
    id: 'embedded',
    features: async () => ({ questions: true, reviews: true }),
    projects: async () => listProjects(store),
    ensureProject: (key, repository) => write(() => ensureProject(store, key, repository)),

    register: (request) => write(() => ({ worker: register(store, request), heartbeatSeconds })),
    heartbeat: (id, beat) =>
      write(() => ({ instructions: heartbeat(store, id, cleanHeartbeat(beat)), heartbeatSeconds })),
    signOff: (id) => announce(() => signOff(store, id)),

    claim: (request) => write(() => claim(store, request)),
    peek: (request) => read(() => choose(store, request)),
    handOver: (task, request) => announce(() => handOver(store, task, cleanEnding(request))),
    release: (task, request) => announce(() => release(store, task, cleanEnding(request))),
    addReport: (task, report) => write(() => addReport(store, card(task), cleanReport(report))),
    reports: (task, limit = 20) => read(() => readReports(store, card(task), limit)),
    history: (task) => read(() => readHistory(store, card(task))),

    submitReview: (task, request) => announce(() => submitReview(store, task, cleanEnding(request))),
    reviews: (task) => read(() => readReviewState(store, card(task))),
    heldReviews: (project, reviewer) => read(() => heldReviews(store, idOf(project), reviewer.trim())),
    setReviewLimits: (project, limits) => announce(() => setReviewLimits(store, idOf(project), limits)),

    answer: async (task, text) => {
      const message = cleanMessage('answer', text);
      return announce(() => answer(store, card(task), message));
    },
    rework: async (task, text) => {
      const feedback = cleanMessage('feedback', text);
      return announce(() => rework(store, card(task), feedback));
    },

    task: (task) => read(() => readTask(store, card(task).ideaId)),
    tasks: (project, filter) => read(() => listTasks(store, idOf(project), filter?.assignee)),
    card: (task) => read(() => requireOnBoard(card(task))),
    cards: (project, filter) => read(() => listCards(store, idOf(project), filter?.column)),
    add: (project, fields, column) =>
      announce(() => addTask(store, readProject(store, project), cleanFields(fields), column)),
    edit: (task, fields) => announce(() => editTask(store, card(task), cleanFields(fields))),
    move: (task, column) => announce(() => moveCard(store, card(task), column)),

    workers: (project) =>
      read(() => ({ workers: listWorkers(store, idOf(project)), automation: readAutomation(store, idOf(project)) })),
    pause: (project, reason) => announce(() => pause(store, project, cleanNote(reason))),
    resume: (project) => announce(() => resume(store, project)),
    stopWorker: (id) => announce(() => stopWorker(store, id)),
    cancel: (task, reason) => announce(() => cancel(store, card(task), cleanNote(reason))),

    accepts: {
      open: (project, name) => read(() => openAccepts(store, idOf(project), name)),
      take: (task, name) => write(() => takeAccept(store, card(task), name)),
      end: (task, result) =>
        announce(() => endAccept(store, card(task), { ...result, error: cleanNote(result.error) })),
    },

    close: async () => {},
  };

  // No process need be running, so whoever comes next ends the claims and reviews that ran out.
  async function read<Result>(work: () => Result): Promise<Result> {
    if (needsSweep(store)) {
      store.transaction(() => sweep(store));
      await Promise.all([ringAll(store), ringServers(store)]);
    }
    return work();
  }

  async function write<Result>(work: () => Result): Promise<Result> {
    const result = await read(() => store.transaction(work));
    await ringServers(store);
    return result;
  }

  /** A write that workers should hear of at once. */
  async function announce<Result>(work: () => Result): Promise<Result> {
    const result = await write(work);
    await ringAll(store);
    return result;
  }
}
