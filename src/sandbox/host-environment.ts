import type { Config } from '../config/config.ts';

// These say how git reaches a server or who commits; every other GIT_ variable can point it at another repository.
const HARMLESS_GIT = /^GIT_(AUTHOR_|COMMITTER_|SSL_|SSH|ASKPASS$|TERMINAL_PROMPT$|EDITOR$|PAGER$)/;

/** This process's variables, less the tokens of the board and GitHub, and anything that redirects git. */
export function hostEnvironment(config: Config): Record<string, string> {
  const tokens = [config.board.token, process.env.VP_BOARD_TOKEN].filter((token): token is string => Boolean(token));
  const kept = Object.entries(process.env as Record<string, string>).filter(
    ([name, value]) =>
      !['VP_BOARD_TOKEN', 'GITHUB_TOKEN', 'GH_TOKEN'].includes(name) &&
      (!name.startsWith('GIT_') || HARMLESS_GIT.test(name)) &&
      !tokens.some((token) => value.includes(token)),
  );
  return Object.fromEntries(kept);
}
