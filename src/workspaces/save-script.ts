import { randomBytes } from 'node:crypto';
import { closeSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../errors.ts';
import { type Confined, type Sandbox, SandboxError } from '../sandbox/sandbox.ts';
import { oneLine } from '../text/plain.ts';
import type { Fence } from './fence.ts';
import leftovers from './save-script/leftovers.sh';
import main from './save-script/main.sh';
import nested from './save-script/nested.sh';
import start from './save-script/start.sh';

/** See the top of save-script/start.sh. */
export type SaveMode = 'all' | 'tracked' | 'aside' | 'commits' | 'discard';

export interface Order {
  message?: string;
  start?: string;
  /** The commit that the run started from has no submodules, which lets the script take a short cut. */
  simple?: boolean;
}

/** The script, started and waiting for its order. */
interface Helper {
  process: Confined;
  /** What it prints last, on success. */
  farewell: Buffer;
  alive: boolean;
}

const SCRIPT = [start, nested, leftovers, main].join('\n');
const TIME_LIMIT_MS = 10 * 60_000;
const LARGEST_OUTPUT_GIB = 2;
const proven = new WeakSet<Sandbox>();
const waiting = new WeakMap<Fence, Promise<Helper | undefined>>();

/** Proves, once for each sandbox, that a run's work could be saved, before any run does some. */
export async function checkFence(fence: Fence): Promise<void> {
  const { sandbox } = fence.confinement;
  if (proven.has(sandbox)) return;
  await runSaveScript(fence, 'check').catch((error: unknown) => {
    if (error instanceof SandboxError) throw error;
    throw new SandboxError(
      `git does not work in ${sandbox.description} (${messageOf(error)}). It needs git 2.34 or later, and nested mounts.`,
    );
  });
  proven.add(sandbox);
}

/** Starts the script's sandbox while the run works, so that saving does not wait for a container. It shares no process with the run. */
export function standBy(fence: Fence): void {
  // The run's own sandbox goes first.
  const helper = nextTurn().then(() => startHelper(fence));
  waiting.set(
    fence,
    helper.catch(() => undefined),
  );
}

/** For a fence that will not be saved now. */
export async function standDown(fence: Fence): Promise<void> {
  const { process } = (await takeWaiting(fence)) ?? {};
  process?.stdin.end();
  process?.stdout.resume();
  process?.stderr.resume();
}

/** Runs the script behind the fence, and returns the file that holds its output. It outlives any cancellation. */
export async function runSaveScript(
  fence: Fence,
  mode: SaveMode | 'check' | 'pristine' | 'lfs',
  { message = '', start = fence.record.tip, simple }: Order = {},
): Promise<string> {
  const ready = await takeWaiting(fence);
  if (ready) fence.enter();
  const { process, farewell } = ready?.alive ? ready : await startHelper(fence);
  process.stdin.end(`${mode} ${start} ${simple ? 'simple' : 'any'} ${oneLine(message)}\n`);
  let complaint = '';
  process.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(-600);
  });
  const timer = setTimeout(() => process.kill(), TIME_LIMIT_MS);
  const output = join(fence.folder, `${mode}.out`);
  try {
    if (await receive(process, farewell, output)) return output;
    const { code } = await process.exited;
    throw new Error(oneLine(complaint, 600) || `exit code ${code}`);
  } catch (error) {
    process.kill();
    process.stdout.resume();
    await process.exited;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

function takeWaiting(fence: Fence): Promise<Helper | undefined> | undefined {
  const helper = waiting.get(fence);
  waiting.delete(fence);
  return helper;
}

async function startHelper(fence: Fence): Promise<Helper> {
  const { sandbox, owner } = fence.confinement;
  const farewell = randomBytes(16).toString('hex');
  const process = await sandbox.start({
    id: randomBytes(6).toString('hex'),
    owner,
    command: [
      'sh',
      '-c',
      SCRIPT,
      'save',
      sandbox.pathOf(fence.git),
      sandbox.pathOf(fence.seed),
      fence.record.ref,
      farewell,
    ],
    env: {},
    workspace: fence.workspace,
    mounts: [...fence.enter(), fence.seed],
    offline: true,
  });
  process.stdin.on('error', () => {});
  const helper = { process, farewell: Buffer.from(farewell), alive: true };
  void process.exited.then(() => {
    helper.alive = false;
  });
  return helper;
}

/** True at the farewell. An engine then takes a while to remove the container, and nothing needs to wait for that. */
async function receive({ stdout }: Confined, farewell: Buffer, path: string): Promise<boolean> {
  const file = openSync(path, 'w');
  let size = 0;
  let last = Buffer.alloc(0);
  try {
    for await (const chunk of stdout.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > LARGEST_OUTPUT_GIB * 2 ** 30)
        throw new Error(`the new commits are larger than ${LARGEST_OUTPUT_GIB} GiB`);
      writeFileSync(file, chunk);
      last = Buffer.concat([last, chunk.subarray(-farewell.length)]).subarray(-farewell.length);
      if (!last.equals(farewell)) continue;
      ftruncateSync(file, size - farewell.length);
      return true;
    }
    return false;
  } finally {
    closeSync(file);
    stdout.resume();
  }
}
