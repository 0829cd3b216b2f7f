import type { Confined, Exit } from '../sandbox/sandbox.ts';

const AFTER_KILL_MS = 30_000;

export interface StopLadder {
  /** Closes stdin, then sends SIGTERM, then SIGKILL, a grace period apart. */
  ask(): void;
  /** Starts at SIGTERM. */
  force(): void;
  /** Undefined when the run outlived SIGKILL. */
  readonly ended: Promise<Exit | undefined>;
}

export function stopLadder(run: Confined, graceMs: number): StopLadder {
  let giveUp = (): void => {};
  const unstoppable = new Promise<undefined>((resolve) => {
    giveUp = () => resolve(undefined);
  });
  const rungs: [() => void, number][] = [
    [() => run.stdin.end(), graceMs],
    [() => run.terminate(), graceMs],
    [() => run.kill(), AFTER_KILL_MS],
    [giveUp, 0],
  ];
  let next = 0;
  let timer: NodeJS.Timeout | undefined;

  function climbTo(rung: number): void {
    for (const [act, wait] of rungs.slice(next, rung + 1)) {
      next++;
      clearTimeout(timer);
      timer = setTimeout(() => climbTo(next), wait);
      act();
    }
  }

  const ended = Promise.race([run.exited, unstoppable]).finally(() => {
    next = rungs.length;
    clearTimeout(timer);
  });
  return { ask: () => climbTo(0), force: () => climbTo(1), ended };
}
