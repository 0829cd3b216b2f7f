import { EXIT } from '../../errors.ts';
import { oneLine } from '../../text/plain.ts';
import { SandboxError } from '../sandbox.ts';
import { ask, type Engine } from './engine.ts';

/** How an engine is set up, where that changes how we start a container. */
export interface Traits {
  rootless: boolean;
  /** Its containers run in a virtual machine, as with Docker Desktop and `podman machine`. */
  virtual: boolean;
  limitsMemory: boolean;
  limitsProcesses: boolean;
}

interface Info {
  // Podman
  host?: {
    security: { rootless: boolean };
    cgroupVersion: string;
    cgroupControllers?: string[];
    serviceIsRemote: boolean;
  };
  // Docker
  ServerErrors?: string[];
  SecurityOptions?: string[];
  OperatingSystem?: string;
  MemoryLimit?: boolean;
  PidsLimit?: boolean;
}

const ADVICE = {
  docker: 'Start Docker, and check that your user may use it.',
  podman: 'Check that `podman info` works; on macOS, run: podman machine start',
};

export async function askTraits(engine: Engine, signal: AbortSignal | undefined): Promise<Traits> {
  const { ok, stdout, stderr } = await ask(engine, ['info', '--format', '{{json .}}'], { signal });
  const info: Info = stdout.startsWith('{') ? JSON.parse(stdout) : {};
  if (!ok || info.ServerErrors) {
    const words = oneLine(info.ServerErrors?.join(' ') ?? stderr, 400);
    throw new SandboxError(`${engine.kind} does not answer (${words}). ${ADVICE[engine.kind]}`, EXIT.noSandbox);
  }
  if (!info.host) {
    return {
      rootless: info.SecurityOptions?.includes('name=rootless') ?? false,
      virtual: process.platform !== 'linux' || info.OperatingSystem === 'Docker Desktop',
      limitsMemory: info.MemoryLimit ?? false,
      limitsProcesses: info.PidsLimit ?? false,
    };
  }
  if (engine.kind === 'docker') {
    throw new SandboxError(`${engine.program} is Podman under another name. Use --sandbox podman.`, EXIT.noSandbox);
  }
  const { security, cgroupVersion, cgroupControllers, serviceIsRemote } = info.host;
  const controls = (name: string): boolean =>
    !security.rootless || (cgroupVersion === 'v2' && (cgroupControllers?.includes(name) ?? false));
  return {
    rootless: security.rootless,
    virtual: serviceIsRemote,
    limitsMemory: controls('memory'),
    limitsProcesses: controls('pids'),
  };
}
