/** The project that a run, session or trigger belongs to. Two are the same when their board and key are. */
export interface Scope {
  /** The board's URL, or `embedded`. */
  board: string;
  /** The project's key. */
  project: string;
  /** The root of the checkout that its work starts from. */
  repository: string;
}

export function sameProject(one: Omit<Scope, 'repository'>, other: Omit<Scope, 'repository'>): boolean {
  return one.board === other.board && one.project === other.project;
}
