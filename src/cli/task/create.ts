import { rm } from 'node:fs/promises';
import type { Command } from 'commander';
import { EXIT, UserError } from '../../errors.ts';
import { pinFork } from '../../host/daemon/pin-fork.ts';
import { preflight } from '../../host/daemon/preflight.ts';
import { flagsOf } from '../../host/daemon/turns/flags.ts';
import { wakeDaemon } from '../../runs/daemon/wake.ts';
import { admit, requireReach } from '../../runs/queue/admit.ts';
import { enqueue, requireMessage } from '../../runs/queue/enqueue.ts';
import type { Run } from '../../runs/records.ts';
import { findSession, newSessionId, readSession, sessionDirectory } from '../../runs/sessions/records.ts';
import { keepVariables } from '../../runs/sessions/variables.ts';
import { becomeOwner } from '../../store/owners.ts';
import { readText } from '../board/read-text.ts';
import { examples } from '../examples.ts';
import { print, printJson, warn } from '../output.ts';
import { type Aim, takeAim } from './create/aim.ts';
import { addCreateOptions, type CreateFlags } from './create/flags.ts';
import { refuseDeadlock, waitForResult } from './create/wait.ts';
import { inFull } from './status.ts';
import { type Asker, withRuns } from './with-runs.ts';

export function define(command: Command): void {
  command
    .argument('[agent]', 'a backend or a named agent; not needed with --session-id or a fork')
    .argument('[prompt]', 'what it should do');
  addCreateOptions(command);
  command.action(async (first: string | undefined, second: string | undefined, flags: CreateFlags) => {
    const words = await readWords(first, second, flags);
    await withRuns((_, asker) => create(asker, words, flags));
  });
  examples(command, [
    'vp task create claude "Find out why the build is slow"',
    'vp task create --session-id 7c1e "Now fix the worst one" --sync',
    'vp task create --fork-session 7c1e --model opus "Try it with esbuild"',
    'vp task create codex --message-file plan.md --workspace --branch faster-build',
  ]);
}

async function readWords(
  first: string | undefined,
  second: string | undefined,
  flags: CreateFlags,
): Promise<{ agent?: string; message: string }> {
  const { messageFile, sessionId, forkSession, forkSelf } = flags;
  const needsAgent = sessionId === undefined && forkSession === undefined && !forkSelf;
  const [agent, prompt] =
    needsAgent || messageFile !== undefined || second !== undefined ? [first, second] : [undefined, first];
  if (prompt !== undefined && messageFile !== undefined)
    throw new UserError('Give the prompt or --message-file, and not both.', EXIT.usage);
  if ((needsAgent && agent === undefined) || (prompt ?? messageFile) === undefined) {
    const what = needsAgent
      ? 'an agent and a prompt, as in: vp task create claude "Fix the build"'
      : 'a prompt, or --message-file.';
    throw new UserError(`Give ${what}`, EXIT.usage);
  }
  const message = prompt ?? (await readText('prompt', messageFile ?? ''));
  requireMessage(message);
  return { agent, message };
}

async function create(asker: Asker, words: { agent?: string; message: string }, flags: CreateFlags): Promise<void> {
  const { paths, store, caller } = asker;
  const aim = await takeAim(asker, words.agent, flags);
  const { scope, config, settings } = aim;
  const callbackSessionId = callbackFor(asker, aim, flags);
  if (flags.sync && 'session' in aim.target) refuseDeadlock(asker, aim.target.session);
  const isNew = !('session' in aim.target);
  const launch = caller && isNew ? admit(store, config, caller, aim.target).launch : settings.launch;
  const siteFlags = flagsOf(store, { ...settings, launch });
  const given = isNew && !caller ? { ...stubSettings(), ...flags.env } : {};
  Object.assign(siteFlags.env, given);
  const checks = {
    paths,
    store,
    config,
    repository: scope.repository,
    flags: siteFlags,
    byPerson: !caller,
    onNotice: warn,
  };
  await preflight(checks);

  const waiter = flags.sync ? await becomeOwner(store) : undefined;
  const id = newSessionId();
  try {
    const fork = aim.forks && { id, of: aim.forks.id, point: await pinFork(checks, aim.forks, id) };
    const variables = Object.keys(given).length > 0 ? keepVariables(store, siteFlags.env) : launch.variables;
    const target = isNew ? { ...aim.target, fork, launch: { ...launch, variables } } : aim.target;
    const run = store.transaction(() =>
      enqueue(store, {
        ...{ kind: 'agent', scope, target, callbackSessionId, message: words.message },
        delivery: flags.queue ? 'queue' : 'steer',
        parentRunId: caller?.runId,
        depth: caller && admit(store, config, caller, target).depth,
        timeoutMs: flags.timeout,
        waiter: waiter?.id,
      }),
    );
    await wakeDaemon(paths, store);
    if (waiter) await waitForResult(asker, run, flags);
    else if (flags.json) printJson(inFull(store, run));
    else announce(asker, run);
  } finally {
    waiter?.close();
    if (aim.forks && !readSession(store, id)) await rm(sessionDirectory(store, id), { recursive: true, force: true });
  }
}

function callbackFor({ store, caller }: Asker, { scope, config }: Aim, flags: CreateFlags): string | undefined {
  const named = flags.callbackSessionId;
  if (named !== undefined)
    return (caller ? requireReach(store, config, caller, named) : findSession(store, named, scope)).id;
  if (!caller || !flags.callback) return undefined;
  if (caller.sessionId !== null || flags.sync) return caller.sessionId ?? undefined;
  throw new UserError(
    'This run has no session for the result to come back to. Add --sync to wait for it, or --no-callback.',
    EXIT.usage,
  );
}

/** The stub's switches are about this run, and the daemon has an environment of its own. */
function stubSettings(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env as Record<string, string>).filter(([name]) => name.startsWith('VP_STUB_')),
  );
}

function announce({ caller }: Asker, { id, title, sessionId, callbackSessionId }: Run): void {
  print(`Run ${id} is queued for ${title}, in session ${sessionId}.`);
  if (callbackSessionId && callbackSessionId === caller?.sessionId)
    print('Its result will come to you as a message. It may not start before your turn ends, so do not wait for it.');
  else print(`Follow it: vp task logs ${id} --follow`);
}
