import { accessSync, constants } from 'node:fs';
import { hostPath } from '../../config/host-path.ts';
import { EXIT, messageOf } from '../../errors.ts';
import { installLine } from '../install-line.ts';
import { planner } from '../plan.ts';
import { tryNetwork } from '../probe.ts';
import { findProgram } from '../programs.ts';
import { isInWorkspace, notOnPath, type Opened, type SandboxRequest, type Setting } from '../request.ts';
import { SandboxError } from '../sandbox.ts';
import { headOf } from '../toolchains/files.ts';
import { Bubblewrap } from './bubblewrap.ts';
import { hostView } from './host-view.ts';
import type { Tools } from './network.ts';

const OTHER_NETWORKS = 'or choose --network none, or --network host, which lets runs reach your local services';

export async function openBubblewrap(
  { config, paths, repositoryRoot, agent }: SandboxRequest,
  { shell, proof }: Setting,
): Promise<Opened> {
  if (![undefined, 'none', 'host'].includes(config.network)) {
    throw new SandboxError(
      `bubblewrap cannot join the container network "${config.network}". Use --sandbox docker or --sandbox podman.`,
    );
  }
  const tools = findTools(`${hostPath(shell.path)}:/usr/bin:/bin`, config.network === undefined);
  const offLimits = [paths.config, paths.state, ...(repositoryRoot ? [repositoryRoot] : [])];
  const view = hostView({ shell, program: agent.program, offLimits });
  const sandbox = new Bubblewrap(tools, view, planner(config, paths));

  const found = findProgram(agent.program, shell.path) ?? null;
  if (proof === undefined) {
    await tryNetwork(sandbox.start).catch((error) => {
      throw new SandboxError(`${messageOf(error)}${namespaceAdvice()}`, EXIT.noSandbox);
    });
  }
  if (proof !== found && !isInWorkspace(agent.program) && !(await sandbox.has(agent.program, agent.shared.mounts))) {
    if (!found) throw notOnPath(agent);
    throw new SandboxError(
      `${found} is hidden from the sandbox, like all of your checkout and vp's own folders. Install it elsewhere, or add it to agents.${agent.name}.mounts.`,
    );
  }
  return { sandbox, proof: found };
}

function findTools(path: string, outbound: boolean): Tools {
  const missing = (message: string): SandboxError => new SandboxError(message, EXIT.noSandbox);
  if (process.platform !== 'linux') throw missing('bubblewrap runs only on Linux.');
  const [bwrap, slirp4netns, nsenter] = ['bwrap', 'slirp4netns', 'nsenter'].map((name) => findProgram(name, path));
  if (!bwrap) throw missing(`bubblewrap is not installed. Run: ${installLine('bubblewrap', 'slirp4netns')}`);
  if (outbound && !slirp4netns) {
    throw missing(
      `bubblewrap's private network needs slirp4netns. Run: ${installLine('slirp4netns')} (${OTHER_NETWORKS})`,
    );
  }
  try {
    if (outbound) accessSync('/dev/net/tun', constants.R_OK | constants.W_OK);
  } catch {
    throw missing(
      `bubblewrap's private network needs /dev/net/tun, which you cannot open. Run: sudo modprobe tun; sudo chmod 666 /dev/net/tun (${OTHER_NETWORKS})`,
    );
  }
  return { bwrap, slirp4netns: slirp4netns ?? 'slirp4netns', nsenter: nsenter ?? 'nsenter' };
}

function namespaceAdvice(): string {
  return headOf('/proc/sys/kernel/apparmor_restrict_unprivileged_userns').startsWith('1')
    ? ' AppArmor restricts user namespaces here: give bwrap a profile that allows "userns", or use --sandbox podman.'
    : ' Check that this machine allows user namespaces, or use --sandbox podman or --sandbox docker.';
}
