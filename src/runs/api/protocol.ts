// What the client in the sandbox and the run's owner say to each other: one JSON value a line.

export const TOKEN_VARIABLE = 'VP_RUN_TOKEN';
/** The most that a command may be given on stdin or in a file. */
export const LONGEST_INPUT = 1024 * 1024;

/** A connection's first line. `args` are the words after `vp`. */
export interface Opening {
  token: string;
  args: string[];
  input: string;
}

/** After `bridge`, both sides speak MCP. */
export type Frame = { out: string } | { err: string } | { exit: number } | { bridge: true };

/** A flag that names a file. The client reads it in the sandbox, and the host takes only `-` for it. */
export const FILE_FLAG = /^--[a-z-]+-file$/;
