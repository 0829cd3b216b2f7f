import { UserError } from '../../errors.ts';
import { oneLine } from '../../text/plain.ts';
import type { SandboxRequest } from '../request.ts';
import { SandboxError } from '../sandbox.ts';
import { ask, type Engine } from './engine.ts';

export interface Image {
  name: string;
  id: string;
}

export async function findImage(engine: Engine, name: string, signal?: AbortSignal): Promise<Image | undefined> {
  const { ok, stdout } = await ask(engine, ['image', 'inspect', '--format', '{{.Id}}', '--', name], { signal });
  return ok ? { name, id: stdout.trim() } : undefined;
}

/** Fetches a missing image. A dry run only says so, and gets none. */
export async function pullImage(engine: Engine, name: string, request: SandboxRequest): Promise<Image | undefined> {
  const { agent, dryRun, signal, onNotice } = request;
  if (name.startsWith('localhost/')) {
    throw new SandboxError(`${engine.kind} has no image ${name}. Build it, or change agents.${agent.name}.image.`);
  }
  onNotice(`${dryRun ? 'Would pull' : 'Pulling'} ${name} with ${engine.kind}.`);
  if (dryRun) return undefined;
  const { stderr } = await ask(engine, ['pull', '--quiet', '--', withRegistry(name)], { signal, slow: true });
  const image = await findImage(engine, name, signal);
  if (image) return image;
  const said = oneLine(stderr.slice(-600), 600).replace(/\.$/, '');
  throw new UserError(
    `${engine.kind} could not pull ${name}: ${said}. Check the network, and agents.${agent.name}.image.`,
  );
}

// Docker assumes its own registry; Podman would ask which one is meant.
function withRegistry(name: string): string {
  return /^[^/]*[.:][^/]*\//.test(name) ? name : `docker.io/${name}`;
}
