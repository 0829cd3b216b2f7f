import { EXIT } from '../../errors.ts';
import { ownAccount } from '../account.ts';
import { installLine } from '../install-line.ts';
import { planner } from '../plan.ts';
import { tryNetwork } from '../probe.ts';
import { isInWorkspace, type Opened, type SandboxRequest, type Setting } from '../request.ts';
import { SandboxError } from '../sandbox.ts';
import { HOME } from './arguments.ts';
import { Containers } from './container.ts';
import { type EngineKind, findEngine } from './engine.ts';
import { findImage, pullImage } from './image.ts';
import { overlayImage } from './overlay.ts';
import { askTraits, type Traits } from './traits.ts';

interface Proof {
  traits: Traits;
  /** The id of the image in which the agent's program was found. */
  image: string | undefined;
}

export async function openContainers(kind: EngineKind, request: SandboxRequest, setting: Setting): Promise<Opened> {
  const { config, paths, store, agent, signal, onNotice } = request;
  const known = setting.proof as Proof | undefined;
  const engine = findEngine(kind, config, setting.shell.path);
  if (!engine) {
    const line = installLine(kind === 'docker' ? 'docker.io' : 'podman');
    throw new SandboxError(`${kind} is not installed. Run: ${line}`, EXIT.noSandbox);
  }
  const name = config.agents[agent.name]?.image ?? agent.defaultImage;
  if (!name) throw new SandboxError(`Agent ${agent.name} has no image for ${kind}. Set agents.${agent.name}.image.`);

  // An engine that finds the image has answered, which spares the slower `info`.
  const present = await findImage(engine, name, signal);
  const traits = (present && known?.traits) || (await askTraits(engine, signal));
  const base = present ?? (await pullImage(engine, name, request));
  const image = base && setting.overlay ? await overlayImage(engine, base, setting.overlay, request) : base;

  // Rootless Docker maps the user to the container's root, and has no other way to keep their files theirs.
  const asRoot = kind === 'docker' && traits.rootless ? { name: 'root', uid: 0, gid: 0 } : {};
  const account = { ...ownAccount(HOME), ...asRoot };
  const sandbox = new Containers(
    `${kind} with image ${name}${setting.overlay ? ` and the overlay ${setting.overlay}` : ''}`,
    { engine, traits, account, image: image?.id ?? name, limits: config.limits, stateDirectory: store.directory },
    planner(config, paths),
  );

  if (image && image.id !== known?.image) {
    if (!isInWorkspace(agent.program) && !(await sandbox.has(agent.program, agent.shared.mounts))) {
      throw new SandboxError(
        `The image ${name} has no program "${agent.program}" for agent ${agent.name}. Change agents.${agent.name}.image, or add the program with an overlay or a mount.`,
      );
    }
    if (!['none', 'host'].includes(config.network ?? '')) await tryNetwork(sandbox.start);
    if (!traits.limitsMemory || !traits.limitsProcesses) {
      onNotice(`${kind} cannot enforce the memory and process limits on this machine; that needs cgroups v2.`);
    }
  }
  return { sandbox, proof: { traits, image: image?.id } satisfies Proof };
}
