// What every adapter needs to know of our MCP server.

export const SERVER = 'vp';

/** A question waits for a person, and vp keeps that time itself. This is about the most that a timer can hold. */
export const LONGEST_CALL_MS = 24 * 24 * 3_600_000;
