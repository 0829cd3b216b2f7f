// Runs an agent's turns in a real sandbox, on a scratch repository whose git directory is at /vp/git.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished, vi } from 'vitest';
import { createAgent } from '../../src/agents/create.ts';
import { loadConfig } from '../../src/config/load.ts';
import { openRunApi } from '../../src/runs/api/open.ts';
import { chooseSandbox } from '../../src/sandbox/choose.ts';
import { becomeOwner } from '../../src/store/owners.ts';
import { Store } from '../../src/store/store.ts';
import { realAgent } from '../support/real-agents.js';
import { scratch } from '../support/scratch.js';

export function agentOn(machine, request) {
  const paths = { config: machine.configDir, state: machine.stateDir };
  const { config } = loadConfig(paths);
  const agent = createAgent({ config, paths, profile: 'default', ikwid: false, env: {}, ...request });
  return { agent, config, paths };
}

export function workshop(machine, name, files) {
  for (const [variable, value] of Object.entries(machine.env)) vi.stubEnv(variable, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const gitDir = join(machine.root, 'git');
  const workspace = machine.repository('app', files, [`--separate-git-dir=${gitDir}`]);
  const git = (...args) => machine.git(workspace, ...args);
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.invalid');
  const gitMounts = [
    { source: gitDir, target: '/vp/git', writable: true },
    { source: machine.write('pointer', 'gitdir: /vp/git\n'), target: '/workspace/.git', writable: false },
  ];

  /**
   * `onEvent` may kill or steer the run. With `abandon`, nothing cleans up, as when the worker is killed too.
   * `services` are what vp's MCP server does; without them the agent has no such server.
   */
  async function turn({ session = 'session', forkFrom, services, onEvent, abandon, ...given } = {}) {
    const { prompt = 'Work.', resume, budgetUsd, briefing, person, ...request } = given;
    const { agent, config, paths } = agentOn(machine, { name, ...request });
    const store = new Store(paths.state);
    const sandbox = await chooseSandbox({ config, paths, store, agent, overlay: false, onNotice() {} });
    const owner = services && (await becomeOwner(store));
    const api = services && (await openRunApi({ store, owner }, { runId: 'run', sandbox, services }));
    onTestFinished(() => api?.close().then(owner.close));
    const place = {
      workspace,
      sessionDirectory: join(paths.state, session),
      forkFrom: forkFrom && join(paths.state, forkFrom),
    };
    const wishes = { prompt, resume, budgetUsd, briefing, person, tools: api?.tools };
    const invocation = await agent.turn({ ...place, ...wishes }, sandbox);
    const env = { ...invocation.env, ...api?.env, VP_TASK_KEY: 'VP-7' };
    const mounts = [...invocation.mounts, ...gitMounts, ...(api?.mounts ?? [])];
    const run = await sandbox.start({ ...invocation, id: randomUUID(), owner: 'test', workspace, env, mounts });
    onTestFinished(() => run.kill());
    const events = [];
    const stderr = [];
    function take(event) {
      events.push(event);
      onEvent?.(event, { kill: () => run.kill(), steer: conversation.steer });
      if (event.type === 'end') run.stdin.end();
    }
    const conversation = invocation.converse(
      run.stdin.on('error', () => {}),
      take,
    );
    const eachLine = (input, read) => once(createInterface({ input }).on('line', read), 'close');
    await Promise.all([
      eachLine(run.stdout, (line) => conversation.read(line).forEach(take)),
      eachLine(run.stderr, (line) => {
        stderr.push(`${line}\n`);
        conversation.readError?.(line).forEach(take);
      }),
    ]);
    const exit = await run.exited;
    conversation.finish?.(exit).forEach(take);
    if (!abandon) await invocation.cleanUp();
    const all = (type) => events.filter((event) => event.type === type);
    const textOf = (type) => all(type).map((event) => event.text);
    const result = all('end')[0]?.result;
    const id = all('session')[0]?.id;
    return { agent, invocation, api, conversation, exit, all, textOf, result, id, stderr: stderr.join('') };
  }

  return { workspace, git, turn };
}

/** A workshop with a real agent. Its turns use the scripted model as their provider unless told otherwise. */
export async function realWorkshop(name, { files, ...options } = {}) {
  const machine = scratch();
  const real = await realAgent(machine, name, options);
  machine.configure({ ...real.config, sandbox: 'bubblewrap', network: 'none' });
  const shop = workshop(machine, name, files);
  const turn = (request) => shop.turn({ provider: 'mock', env: real.env, ...request });
  const lastRequest = () => JSON.stringify(real.mock.requests.at(-1).body);
  const profile = join(machine.configDir, 'agents', name);
  const addCodexSettings = (toml) => name === 'codex' && appendFileSync(join(profile, '.codex/config.toml'), toml);
  return { ...shop, ...real, machine, turn, lastRequest, profile, addCodexSettings };
}
