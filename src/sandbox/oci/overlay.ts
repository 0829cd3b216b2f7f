import { createHash, type Hash } from 'node:crypto';
import {
  createReadStream,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../../errors.ts';
import { plain } from '../../text/plain.ts';
import type { SandboxRequest } from '../request.ts';
import { inTurn } from './build-queue.ts';
import { ask, type Engine } from './engine.ts';
import { findImage, type Image } from './image.ts';

/** The base image with the repository's additions, built unless this content was built before. A dry run builds nothing. */
export async function overlayImage(
  engine: Engine,
  base: Image,
  folder: string,
  request: SandboxRequest,
): Promise<Image | undefined> {
  const { store, dryRun, signal, onNotice } = request;
  const steps = readSteps(join(folder, 'Dockerfile'));
  const hash = createHash('sha256').update(base.id).update(steps);
  await hashFolder(hash, folder, '');
  const name = `localhost/vibepod/overlay:${hash.digest('hex').slice(0, 16)}`;
  const find = (): Promise<Image | undefined> => findImage(engine, name, signal);

  const built = await find();
  if (built) return built;
  if (dryRun) return void onNotice(`Would build ${folder} on ${base.name}.`);
  return inTurn(store, name, signal, async () => {
    const builtMeanwhile = await find();
    if (builtMeanwhile) return builtMeanwhile;
    onNotice(`Building ${folder} on ${base.name}.`);
    // BuildKit takes an id for the name of an image to pull.
    const dockerfile = `FROM ${engine.kind === 'podman' ? base.id : base.name}\n${steps}`;
    const output = await build(engine, name, dockerfile, folder, request);
    const image = await find();
    if (image) return image;
    const ending = plain(output).trim().split('\n').slice(-20).join('\n');
    throw new UserError(`The overlay ${folder} did not build. Fix it, or pass --no-overlay.\n${ending}`);
  });
}

function readSteps(file: string): string {
  const steps = new TextDecoder().decode(readFileSync(file));
  if (!/^FROM\s+\S+(\s+as\s+\S+)?\s*$|^FROM\s+--/im.test(steps)) return steps;
  throw new UserError(`${file} has a FROM line. Remove it: an overlay is built on the agent's image.`);
}

async function hashFolder(hash: Hash, root: string, folder: string): Promise<void> {
  const entries = readdirSync(join(root, folder), { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const entry of entries) {
    const name = join(folder, entry.name);
    const path = join(root, name);
    hash.update(`${name}\0`);
    if (entry.isDirectory()) await hashFolder(hash, root, name);
    if (entry.isSymbolicLink()) hash.update(`link ${readlinkSync(path)}\0`);
    if (!entry.isFile()) continue;
    const { mode, size } = statSync(path);
    hash.update(`${mode & 0o100} ${size}\0`);
    for await (const chunk of createReadStream(path)) hash.update(chunk);
  }
}

async function build(
  engine: Engine,
  name: string,
  dockerfile: string,
  context: string,
  { config, signal }: SandboxRequest,
): Promise<string> {
  const scratch = mkdtempSync(join(tmpdir(), 'vp-overlay-'));
  try {
    const file = join(scratch, 'Dockerfile');
    writeFileSync(file, dockerfile);
    const network = ['none', 'host'].includes(config.network ?? '') ? [`--network=${config.network}`] : [];
    const args = ['build', '--force-rm', ...network, '--tag', name, '--file', file, context];
    const { stdout, stderr } = await ask(engine, args, { signal, slow: true });
    return stdout + stderr;
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
