import { type Board, isBoardError } from '../board/board.ts';
import { embeddedBoard, isEmbedded } from '../board/embedded/embedded-board.ts';
import type { Project } from '../board/records.ts';
import { pickProject, projectChoices } from '../board/rules.ts';
import type { Config } from '../config/config.ts';
import { UserError } from '../errors.ts';
import type { Store } from '../store/store.ts';

/** The remote board when a URL is set, and otherwise the embedded one. */
export async function openBoard({ url, token }: Config['board'], store: Store): Promise<Board> {
  if (!url && !token) return embeddedBoard(store);
  if (!url) {
    throw new UserError(
      'A board token is set, but no board URL. Set VP_BOARD_URL or board.url in the config, ' +
        'or remove the token to use the embedded board.',
    );
  }
  if (!token) {
    throw new UserError(
      `The board at ${url} needs a token. Create one there, and set VP_BOARD_TOKEN or board.token in the config to it.`,
    );
  }
  const { remoteBoard } = await import('../board/remote/remote-board.ts');
  return remoteBoard(url, token);
}

/** The project that is named or, when none is, the one that is implied. Never creates one. */
export async function findProject(
  board: Board,
  reference: string | undefined,
  repositoryRoot: string | undefined,
): Promise<Project> {
  const projects = await board.projects();
  if (projects.length === 0) {
    const missing = reference === undefined ? 'no project' : `no project "${reference}", nor any other`;
    throw new UserError(
      isEmbedded(board)
        ? `The embedded board has ${missing} yet. Plan a first card, inside its repository: vp board add "TITLE"`
        : `The token covers ${missing} on ${board.id}. Give it a project on the board.`,
    );
  }
  if (reference !== undefined) return pickProject(projects, reference);
  const choices = projectChoices(projects);
  if (!isEmbedded(board)) {
    if (projects[0] && projects.length === 1) return projects[0];
    throw new UserError(`The token covers several projects. ${choices}`);
  }
  if (!repositoryRoot)
    throw new UserError(`This folder is not in a git repository, so it implies no project. ${choices}`);
  const own = projects.find((project) => project.repositoryLocalPath === repositoryRoot);
  if (own) return own;
  throw new UserError(`${repositoryRoot} has no project yet; \`vp board add "TITLE"\` starts one. ${choices}`);
}

/** Like `findProject`, but the embedded board gets a project for a new key, or for a repository that has none. */
export async function findOrCreateProject(
  board: Board,
  reference: string | undefined,
  repositoryRoot: string | undefined,
): Promise<Project> {
  if (!isEmbedded(board)) return findProject(board, reference, repositoryRoot);
  if (reference === undefined) {
    if (repositoryRoot) return board.ensureProject(undefined, repositoryRoot);
    throw new UserError('This folder is not in a git repository. Run the command in one, or pass --repo or --project.');
  }
  try {
    return pickProject(await board.projects(), reference);
  } catch (error) {
    if (!isBoardError(error, 'not-found')) throw error;
    if (/^[a-z]{1,3}$/i.test(reference)) return board.ensureProject(reference.toUpperCase(), repositoryRoot);
    throw new UserError(`${error.message} To start a project, give a new key of one to three letters.`);
  }
}
