import { existsSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { SandboxKind } from '../config/config.ts';
import { EXIT, UserError } from '../errors.ts';
import { memory } from '../store/memory.ts';
import { openBubblewrap } from './bubblewrap/open.ts';
import { unconfined } from './none.ts';
import { isInWorkspace, notOnPath, type Opened, type SandboxRequest, type Setting } from './request.ts';
import { type Sandbox, SandboxError } from './sandbox.ts';
import { shellSettings } from './toolchains/shell-settings.ts';

type ConfiningKind = Exclude<SandboxKind, 'none'>;

interface Choice {
  /** Everything that the choice rests on. */
  basis: string;
  kind: ConfiningKind;
  proof: unknown;
}

/** The sandbox for this agent in this repository, checked and ready. Never `none`, unless the config says so. */
export async function chooseSandbox(request: SandboxRequest): Promise<Sandbox> {
  const { config, store, agent, repositoryRoot = '', dryRun } = request;
  if (config.sandbox === 'none') return openUnconfined(request);

  const shell = shellSettings(store, repositoryRoot, !dryRun);
  const image = config.agents[agent.name]?.image;
  const overlay = (image ?? agent.defaultImage) ? findOverlay(request) : undefined;
  const basis = JSON.stringify([
    config.sandbox,
    config.network,
    image,
    overlay,
    agent.program,
    agent.shared.mounts,
    shell,
  ]);
  const saved = memory<Choice>(store, 'sandbox', repositoryRoot, agent.name);
  const last = saved.read();
  const known = last?.basis === basis ? last : undefined;

  const kinds = config.sandbox === 'auto' ? automaticKinds(request, overlay) : [config.sandbox];
  const refusals: SandboxError[] = [];
  for (const kind of new Set(known ? [known.kind, ...kinds] : kinds)) {
    // Said before a pull or a build is, which would otherwise come as a surprise.
    const why = refusals[0] && kinds[0] === 'bubblewrap' ? [`Using ${kind}. ${refusals[0].message}`] : [];
    const tell = (...more: string[]): void => {
      for (const text of [...why.splice(0), ...more]) request.onNotice(text);
    };
    try {
      const { sandbox, proof } = await open(
        kind,
        { ...request, onNotice: tell },
        {
          shell,
          overlay,
          proof: kind === known?.kind ? known.proof : undefined,
        },
      );
      const choice = { basis, kind, proof };
      if (JSON.stringify(choice) === JSON.stringify(last)) return sandbox;
      tell();
      if (overlay && kind === 'bubblewrap') request.onNotice(`bubblewrap uses no image, so ${overlay} is ignored.`);
      if (!dryRun) saved.write(choice);
      return sandbox;
    } catch (error) {
      if (!(error instanceof SandboxError) || kinds.length === 1) throw error;
      refusals.push(error);
    }
  }
  throw new SandboxError(
    [`No sandbox can run ${agent.name}:`, ...refusals.map(({ message }) => `- ${message}`)].join('\n'),
    refusals.every(({ exitCode }) => exitCode === EXIT.noSandbox) ? EXIT.noSandbox : EXIT.error,
  );
}

function automaticKinds({ config, agent }: SandboxRequest, overlay: string | undefined): ConfiningKind[] {
  const namedNetwork = ![undefined, 'none', 'host'].includes(config.network);
  if (config.agents[agent.name]?.image || overlay || namedNetwork) return ['docker', 'podman'];
  if (process.platform !== 'linux') return ['docker', 'podman'];
  return agent.defaultImage ? ['bubblewrap', 'docker', 'podman'] : ['bubblewrap'];
}

/** Checks one kind of sandbox and returns it, or throws a SandboxError that says why it will not do. */
async function open(kind: ConfiningKind, request: SandboxRequest, setting: Setting): Promise<Opened> {
  if (kind === 'bubblewrap') return openBubblewrap(request, setting);
  const { openContainers } = await import('./oci/open.ts');
  return openContainers(kind, request, setting);
}

async function openUnconfined({ config, agent }: SandboxRequest): Promise<Sandbox> {
  const sandbox = unconfined(config);
  if (isInWorkspace(agent.program) || (await sandbox.has(agent.program, []))) return sandbox;
  throw notOnPath(agent);
}

function findOverlay({ config, agent, overlay, repositoryRoot }: SandboxRequest): string | undefined {
  if (!overlay || !repositoryRoot || config.agents[agent.name]?.overlay === false) return undefined;
  const shared = join(repositoryRoot, '.vibepod/overlay');
  const found = [join(shared, agent.name), shared].find((folder) => existsSync(join(folder, 'Dockerfile')));
  // The whole folder goes to the build, and an agent may have made the link.
  const isOutside = (path: string): boolean =>
    ['', '..', '.git'].includes(relative(realpathSync(repositoryRoot), realpathSync(path)).split('/')[0] ?? '');
  if (!found || ![found, join(found, 'Dockerfile')].some(isOutside)) return found;
  throw new UserError(
    `The overlay ${found} leads through a link out of the checkout. Copy it in, or pass --no-overlay.`,
  );
}
