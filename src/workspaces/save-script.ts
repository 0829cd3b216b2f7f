import { randomBytes } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../errors.ts';
import { type Sandbox, SandboxError } from '../sandbox/sandbox.ts';
import { oneLine } from '../text/plain.ts';
import type { Fence } from './fence.ts';
import script from './save.sh';

/** See the top of save.sh. */
export type SaveMode = 'all' | 'tracked' | 'aside' | 'commits' | 'discard';

const TIME_LIMIT_MS = 10 * 60_000;
const LARGEST_PACK_GIB = 2;
const proven = new WeakSet<Sandbox>();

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

/** Runs save.sh behind the fence, and returns the file that holds its output. It outlives any cancellation. */
export async function runSaveScript(
  fence: Fence,
  mode: SaveMode | 'check' | 'pristine' | 'lfs',
  { message = '', start = fence.record.tip }: { message?: string; start?: string } = {},
): Promise<string> {
  const { sandbox, owner } = fence.confinement;
  const places = [sandbox.pathOf(fence.git), sandbox.pathOf(fence.seed)];
  const helper = await sandbox.start({
    id: randomBytes(6).toString('hex'),
    owner,
    command: ['sh', '-c', script, 'save', mode, ...places, fence.record.ref, start],
    env: { VP_MESSAGE: message },
    workspace: fence.workspace,
    mounts: [...fence.enter(), fence.seed],
    offline: true,
  });
  helper.stdin.on('error', () => {}).end();
  let complaint = '';
  helper.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(-600);
  });
  const timer = setTimeout(() => helper.kill(), TIME_LIMIT_MS);
  const output = join(fence.folder, `${mode}.out`);
  try {
    await pipeline(helper.stdout, capped, createWriteStream(output));
  } catch (error) {
    helper.kill();
    throw error;
  } finally {
    await helper.exited;
    clearTimeout(timer);
  }
  const { code } = await helper.exited;
  if (code !== 0) throw new Error(oneLine(complaint, 600) || `exit code ${code}`);
  return output;
}

async function* capped(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > LARGEST_PACK_GIB * 2 ** 30) throw new Error(`the new commits are larger than ${LARGEST_PACK_GIB} GiB`);
    yield chunk;
  }
}
