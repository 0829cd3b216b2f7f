import type { Context } from 'hono';
import { BoardError } from '../board/board.ts';
import { listProjects } from '../board/embedded/projects.ts';
import { type CardRow, noSuchTask, readCard, requireOnBoard, type Scope } from '../board/embedded/tasks.ts';
import { useToken } from '../board/embedded/tokens.ts';
import { readWorker, type WorkerRow } from '../board/embedded/workers.ts';
import type { Project } from '../board/records.ts';
import { fold, pickProject } from '../board/rules.ts';
import type { Store } from '../store/store.ts';
import { ADMIN } from './logins.ts';
import type { Route, Services } from './route.ts';

/** Who is asking. Routes look up every reference through it, so nothing outside its projects can be named. */
export class Caller {
  readonly name: string;
  readonly scope: Scope;
  readonly #store: Store;

  constructor(store: Store, name: string, scope: Scope) {
    this.#store = store;
    this.name = name;
    this.scope = scope;
  }

  projects(): ReturnType<typeof listProjects> {
    return listProjects(this.#store).filter(({ id }) => this.scope?.includes(id) ?? true);
  }

  project(reference: string): Project {
    const isNamed = ({ id, key, title }: Project): boolean => [id, key, title].map(fold).includes(fold(reference));
    const covered = this.projects();
    if (!covered.some(isNamed) && listProjects(this.#store).some(isNamed)) {
      throw new BoardError('forbidden', `The token does not cover the project "${reference}"`);
    }
    return pickProject(covered, reference);
  }

  /** The one that is named, or all. */
  projectIds(reference: string | undefined): string[] {
    return (reference === undefined ? this.projects() : [this.project(reference)]).map(({ id }) => id);
  }

  task(reference: string): CardRow {
    const card = readCard(this.#store, reference, this.scope);
    if (card.id === fold(reference)) throw noSuchTask(reference);
    return card;
  }

  card(reference: string, expectedUpdatedAt?: string): CardRow {
    return requireFresh(requireOnBoard(readCard(this.#store, reference, this.scope)), expectedUpdatedAt);
  }

  worker(id: string): WorkerRow {
    return readWorker(this.#store, id, this.scope);
  }
}

export function identify({ store, logins }: Services, context: Context, access: Route['access']): Caller {
  if (access === 'anyone') return new Caller(store, '', []);
  if (logins.isSignedIn(context)) return new Caller(store, ADMIN, undefined);
  const [, secret] = /^Bearer (\S+)$/.exec(context.req.header('authorization') ?? '') ?? [];
  const token = secret && useToken(store, secret);
  if (!token) throw new BoardError('unauthorized', 'Authentication required');
  if (access === 'admin') throw new BoardError('forbidden', 'Admin access required');
  if (access === 'person' && !token.person) {
    const fix = 'Sign in on the page, or use a token made with: vp board token create NAME --person';
    throw new BoardError('forbidden', `This is for a person, and the token is a worker's. ${fix}`);
  }
  return new Caller(store, token.name, token.projectIds);
}

export function requireFresh<Found extends { key: string; updatedAt: string }>(
  record: Found,
  expected?: string,
): Found {
  if (expected === undefined || expected === record.updatedAt) return record;
  throw new BoardError('conflict', `Task ${record.key} was changed at ${record.updatedAt}. Read it again first.`);
}
