import { cpSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Mount } from '../config/config.ts';
import { type Sandbox, WORKSPACE } from '../sandbox/sandbox.ts';
import type { SessionPlace } from './agent.ts';

/** An agent's config folder, made for one run and then thrown away, so that no run can plant anything for the next. */
export interface Home {
  /** On the host. */
  directory: string;
  /** As the run sees it. */
  path: string;
  mounts: Mount[];
  remove(): Promise<void>;
}

export interface HomeLayout {
  /** The profile's folder that settings are copied from. */
  from: string;
  settings: string[];
  /** The subfolder that the agent keeps its conversations in. It alone lasts from run to run. */
  history: string;
  /** Written for the run, by name. None may lie inside one of `settings`, which could be a link. */
  files?: Record<string, string>;
}

export async function createHome(layout: HomeLayout, place: SessionPlace, sandbox: Sandbox): Promise<Home> {
  const inSession = (name: string): string => join(place.sessionDirectory, name);
  const history = openHistory(place);
  const leftOver = readdirSync(place.sessionDirectory).filter(isAbandonedHome);
  await Promise.all(leftOver.map((name) => discard(inSession(name))));

  const directory = mkdtempSync(inSession(`home-${process.pid}-`));
  for (const name of layout.settings) {
    const source = join(layout.from, name);
    if (!lstatSync(source, { throwIfNoEntry: false })) continue;
    // Links stay links: the Python tool lets its agents write to this folder, so one may point at anything.
    cpSync(source, join(directory, name), { recursive: true, verbatimSymlinks: true });
  }
  const placeFor = (name: string): string => {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    return join(directory, name);
  };
  for (const [name, content] of Object.entries(layout.files ?? {})) writeFileSync(placeFor(name), content);
  symlinkSync(sandbox.pathOf(history), placeFor(layout.history));
  const home = { source: directory, target: '/vp/agent', writable: true };
  return { directory, path: sandbox.pathOf(home), mounts: [home, history], remove: () => discard(directory) };
}

/** A run can write inside the history, so the host never looks there. */
export function historyOf(sessionDirectory: string): Mount {
  return { source: join(sessionDirectory, 'history'), target: '/vp/history', writable: true };
}

export function openHistory({ sessionDirectory }: SessionPlace): Mount {
  const history = historyOf(sessionDirectory);
  mkdirSync(history.source, { recursive: true, mode: 0o700 });
  return history;
}

export function workspacePath({ workspace }: SessionPlace, sandbox: Sandbox): string {
  return sandbox.pathOf({ source: workspace, target: WORKSPACE, writable: true });
}

/** Two terminals may share a session directory, so only a dead process's home may go. */
function isAbandonedHome(name: string): boolean {
  const pid = /^home-(\d+)-/.exec(name)?.[1];
  try {
    return pid !== undefined && !process.kill(Number(pid), 0);
  } catch {
    return true;
  }
}

/** What cannot be removed is never used again, so it must not fail a run. */
async function discard(directory: string): Promise<void> {
  await rm(directory, { recursive: true, force: true }).catch(() => {});
}
