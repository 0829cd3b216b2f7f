import { chooseSandbox } from '../../sandbox/choose.ts';
import type { SandboxRequest } from '../../sandbox/request.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { attempt, type Finding, failed, ok, skipped, warning } from './finding.ts';
import { namespaceProblem } from './namespaces.ts';

type Request = Omit<SandboxRequest, 'dryRun' | 'onNotice'>;

export interface Confinement {
  findings: Finding[];
  /** Present when it can run a command now. */
  sandbox?: Sandbox;
}

/** The sandbox, its image, and the agent's program in it. Nothing is pulled, built or remembered. */
export async function checkSandbox(request: Request): Promise<Confinement> {
  const { agent, config } = request;
  const notices = new Set<string>();
  const choose = (program: string): Promise<Sandbox> =>
    chooseSandbox({ ...request, agent: { ...agent, program }, dryRun: true, onNotice: (text) => notices.add(text) });
  const whole = await attempt(() => choose(agent.program));
  // Every sandbox has a shell, so this tells a missing agent from a missing sandbox.
  const { value: sandbox, problem } = whole.value ? whole : await attempt(() => choose('/bin/sh'));
  const pending = [...notices].filter((text) => /^Would (pull|build) /.test(text));
  // A remembered choice is not tried again, and the machine may have changed.
  const start =
    sandbox && pending.length === 0 ? await attempt(() => sandbox.has('/bin/sh', agent.shared.mounts)) : undefined;
  const restricted = ['auto', 'bubblewrap'].includes(config.sandbox) ? await namespaceProblem() : undefined;

  const trouble = problem ?? start?.problem;
  if (trouble !== undefined || !sandbox) {
    const ofImage = /\bhas no image\b/.test(trouble ?? '') && !trouble?.includes('bubblewrap');
    const findings = ofImage
      ? [skipped('sandbox', 'It needs the image'), failed('image', trouble ?? '')]
      : [failed('sandbox', restricted ?? trouble ?? ''), skipped('image', 'It needs a sandbox')];
    return { findings: [...findings, skipped('agent', 'It needs a sandbox')] };
  }
  const confining = describe(
    sandbox,
    restricted,
    [...notices].filter((text) => !pending.includes(text)),
  );
  if (pending.length > 0) {
    const what = pending.join(' ').replaceAll('Would', 'The first run will');
    const image = warning('image', `${what} To do that now, run: vp init --agent ${agent.name}`);
    return { findings: [confining, image, skipped('agent', 'It needs the image')] };
  }
  const image = isContainer(sandbox)
    ? ok('image', 'It is on this machine')
    : skipped('image', 'This sandbox uses none');
  const program = whole.value
    ? ok('agent', `${agent.name}, as ${agent.program}`)
    : failed('agent', whole.problem ?? '');
  return { findings: [confining, image, program], sandbox };
}

export function isContainer({ kind }: Sandbox): boolean {
  return kind === 'podman' || kind === 'docker';
}

function describe({ kind, description }: Sandbox, restricted: string | undefined, remarks: string[]): Finding {
  if (kind === 'none')
    return warning('sandbox', 'There is none, so agents can do all that you can. Set sandbox to auto in the config.');
  return restricted
    ? warning('sandbox', `${description}. ${restricted}`)
    : ok('sandbox', [description, ...remarks].join('\n'));
}
