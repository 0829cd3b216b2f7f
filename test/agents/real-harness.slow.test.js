// What a run can ask of the real programs beyond one plain turn: tools, questions, approvals, steers and forks.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { gate } from '../support/mock-model.js';
import { realAgent } from '../support/real-agents.js';
import { office } from '../tasks/office.js';
import { realWorkshop } from './turns.js';

const DONE = { say: 'Done.' };
const ONE_TURN = { inputTokens: 200, outputTokens: 40 };

/** A person who notes what was asked, and replies with `reply`. */
function noting(reply) {
  const asked = [];
  return { asked, hear: async (request) => asked.push(request) && reply(request) };
}

describe.each(['claude', 'codex', 'gemini', 'opencode'])('the real %s', (name) => {
  test("calls vp's tools unasked, with a token that is in no file or argument, and has each turn's briefing", async () => {
    const { turn, mock, machine } = await realWorkshop(name);
    const { asked, hear } = noting(() => 'The teal one.');
    const services = { ask: hear, current: async () => ({ key: 'from-the-shell' }) };
    mock.play([{ vp: 'ask', input: { text: 'Which?' } }, { shell: '"$VP_RUN_BIN/vp" tool current' }, DONE]);

    const first = await turn({
      services,
      systemPrompt: 'Be a walrus.',
      briefing: 'You are session one.',
      abandon: true,
    });

    expect([first.result.message, asked]).toEqual(['Done.', [{ text: 'Which?' }]]);
    for (const part of ['The teal one.', 'from-the-shell', 'Be a walrus.', 'You are session one.'])
      expect(mock.heard().includes(part), part).toBe(true);
    const [token] = first.api.secrets;
    expect(first.invocation.command.join(' ')).not.toMatch(new RegExp(`${token}|walrus`));
    expect(() => execFileSync('grep', ['-rlF', token, machine.root])).toThrow(expect.objectContaining({ status: 1 }));

    mock.play([{ vp: 'ask', input: { text: 'And now?' } }, DONE]);
    await turn({ services, briefing: 'You have a new colleague.', resume: first.id });
    expect([mock.heard().includes('You have a new colleague.'), asked.length]).toEqual([true, 2]);
  });
});

test('the real codex is told a briefing again only when it has changed', async () => {
  const { turn, mock } = await realWorkshop('codex');
  const { id } = await turn({ briefing: 'Be a walrus.' });
  for (const briefing of ['Be a walrus.', 'Be an otter.', 'Be an otter.']) await turn({ briefing, resume: id });
  expect(mock.heard().match(/Be an? (walrus|otter)/g)).toEqual(['Be a walrus', 'Be an otter']);
});

test.each(['during', 'after'])(
  'the real codex gets the answer to a question it did not wait for, %s its reply',
  async (when) => {
    const { turn, mock } = await realWorkshop('codex');
    const input = { questions: [{ title: 'Which colour?', options: ['Red', 'Blue'] }] };
    const [reply, answer] = [gate(), gate()];
    const heard = (history) => ({ say: history.includes('Answer: Teal') ? 'Teal it is.' : 'Deaf.' });
    mock.play([{ tool: { name: 'request_user_input_async', input } }, { say: 'Waiting.', hold: reply }, heard]);
    const { asked, hear } = noting(() => answer.released.then(() => 'Teal'));
    // Its usage comes last in a reply, and only the turn's end follows.
    const onEvent = ({ usage }) => usage?.outputTokens === 40 && setImmediate(answer.release);

    const turning = turn({ person: { ask: hear }, onEvent });
    await reply.reached;
    if (when === 'during') answer.release();
    reply.release();
    const { result, all } = await turning;

    expect(asked).toEqual([{ text: 'Which colour?', choices: ['Red', 'Blue'] }]);
    expect([result.message.endsWith('Teal it is.'), all('end').length]).toEqual([true, 1]);
  },
);

test("the real codex offers vp's tools outright, and no terminal that would get round approvals", async () => {
  const { turn, mock, workspace } = await realWorkshop('codex');
  const type = (history) => ({
    session_id: Number(/session ID (\d+)/.exec(history)?.[1] ?? 1),
    chars: 'touch typed\n',
  });
  mock.play([
    { tool: { name: 'exec_command', input: { cmd: 'sh', tty: true, yield_time_ms: 300 } } },
    (history) => ({ tool: { name: 'write_stdin', input: type(history) } }),
    DONE,
  ]);

  const { result } = await turn({ services: {}, person: { permit: async () => ({ allow: true }) } });

  expect([result.ok, readdirSync(workspace).includes('typed')]).toEqual([true, false]);
  expect(JSON.stringify(mock.requests[0].body).includes('"name":"report"')).toBe(true);
});

describe.each(['claude', 'codex', 'opencode'])('the real %s', (name) => {
  test('forks a session, which neither side then shares, and counts only its own turn', async () => {
    const { turn, mock } = await realWorkshop(name);
    const knows = () => ['walrus', 'otter', 'heron'].filter((word) => mock.heard().includes(word));
    const { id } = await turn({ prompt: 'Remember the walrus.' });

    const fork = await turn({
      prompt: 'And the otter.',
      session: 'fork',
      forkFrom: 'session',
      resume: id,
      model: 'other',
      briefing: 'You are the fork.',
    });
    expect(fork.result).toMatchObject({ ok: true, usage: ONE_TURN });
    expect([fork.id === id, knows(), mock.requests.at(-1).body.model]).toEqual([false, ['walrus', 'otter'], 'other']);
    expect(mock.heard().includes('You are the fork.')).toBe(true);

    await turn({ prompt: 'And the heron.', resume: id });
    expect(knows()).toEqual(['walrus', 'heron']);
    await turn({ session: 'fork', resume: fork.id });
    expect(knows()).toEqual(['walrus', 'otter']);
    const lost = await turn({ session: 'lost', forkFrom: 'gone', resume: id });
    expect(lost.result.fault).toEqual({ kind: 'session-lost' });
  });
});

describe.each(['claude', 'codex'])('the real %s', (name) => {
  test('sends the reasoning effort, in a resumed turn too', async () => {
    const { turn, mock } = await realWorkshop(name);
    const effort = () =>
      (({ output_config, reasoning }) => (output_config ?? reasoning).effort)(mock.requests.at(-1).body);
    const { id } = await turn({ reasoningEffort: 'low' });
    expect(effort()).toBe('low');
    await turn({ reasoningEffort: 'high', resume: id });
    expect(effort()).toBe('high');
  });

  test.each([
    ['Teal, please.', 'Teal, please.'],
    [undefined, 'Decide yourself'],
  ])('puts its own question to the person, whose answer is %s', async (answer, heard) => {
    const { turn, mock } = await realWorkshop(name);
    const { asked, hear } = noting(() => answer);
    mock.play([{ question: 'Which colour?', choices: ['Red', 'Blue'] }, DONE]);

    const { result } = await turn({ person: { ask: hear }, ikwid: true });

    expect([result.ok, asked]).toEqual([true, [{ text: 'Which colour?', choices: ['Red', 'Blue'] }]]);
    expect(mock.heard().includes(heard)).toBe(true);
  });

  test("asks the person before each command and edit, even with ikwid, but not for vp's tools", async () => {
    const { turn, mock, workspace } = await realWorkshop(name);
    const { asked, hear } = noting(({ detail }) => ({ allow: !detail.includes('denied'), message: 'Not that file.' }));
    const command = `echo "it's $VP_TASK_KEY" '\\!' > ran\nls`;
    const steps = [
      { shell: command },
      { shell: 'ls' },
      { shell: 'touch denied' },
      { write: 'edited' },
      { write: 'denied-edit' },
    ];
    mock.play([...steps, { vp: 'current' }, DONE]);

    const services = { current: async () => ({ key: 'from-the-tool' }) };
    const { result } = await turn({ person: { permit: hear }, services, ikwid: true });

    const edit = name === 'claude' ? 'Write' : 'Edit';
    expect(asked).toEqual([
      ...[command, 'ls', 'touch denied'].map((detail) => ({ tool: 'Bash', detail })),
      ...['edited', 'denied-edit'].map((file) => ({ tool: edit, detail: `/workspace/${file}` })),
    ]);
    expect([result.ok, readdirSync(workspace)]).toEqual([true, ['.git', 'README.md', 'edited', 'ran']]);
    expect(['Not that file.', 'from-the-tool'].map((part) => mock.heard().includes(part))).toEqual([true, true]);
  });

  test.each([
    ['a tool call', { shell: 'true' }],
    ['its last reply', { say: 'First.' }],
  ])('answers steers that come while the model makes %s, within the one turn', async (_, step) => {
    const { turn, mock } = await realWorkshop(name);
    const held = gate();
    const messages = ['/clear', 'Also the walrus.', '!and the otter'];
    const reply = (history) => ({ say: `Heard ${messages.filter((one) => history.includes(`${one}`)).length}.` });
    mock.play([{ ...step, hold: held }, reply, reply, reply]);
    let steer;
    const turning = turn({ onEvent: (_, run) => (steer ??= run.steer) });
    await held.reached;

    const fates = messages.map((message) => steer(message));
    held.release();
    const { result, all, conversation } = await turning;

    expect(await Promise.all([...fates, conversation.steer('Late.')])).toEqual(['taken', 'taken', 'taken', 'refused']);
    expect([result.ok, result.message.endsWith('Heard 3.'), all('end').length, all('session').at(-1).id]).toEqual([
      true,
      true,
      1,
      all('session')[0].id,
    ]);
    // Codex drops the reply that it was waiting for.
    if (name === 'claude') expect(result.usage.outputTokens).toBe(20 * mock.requests.length);
  });

  test("a steer that races the turn's end is answered in it", async () => {
    const { turn, mock } = await realWorkshop(name);
    const cues = [({ type }) => type === 'session', ({ type }) => type === 'text', ({ type }) => type === 'usage'];
    for (const [index, cue] of cues.entries()) {
      const word = `walrus-${index}`;
      mock.play(
        Array(3).fill((history) => ({ say: history.includes(word) ? 'Heard.' : 'Done.' })),
        { when: `race-${index}` },
      );
      let fate;
      const { result } = await turn({
        prompt: `race-${index}`,
        onEvent(event, { steer }) {
          if (cue(event)) fate ??= steer(word);
        },
      });
      expect([await fate, result.message.endsWith('Heard.')]).toEqual(['taken', true]);
    }
  });

  test('a steer that it has not read when it is killed is refused, and is not in the session', async () => {
    const { turn, mock } = await realWorkshop(name);
    const { id } = await turn();
    const held = gate();
    mock.play([{ ...DONE, hold: held }]);
    let live;
    const turning = turn({ resume: id, onEvent: (_, run) => (live ??= run) });
    await held.reached;

    const fate = live.steer('The walrus.');
    live.kill();
    await turning;
    await turn({ resume: id });

    expect([await fate, mock.heard().includes('walrus')]).toEqual(['refused', false]);
  });
});

describe.each(['claude', 'codex'])('the real %s', (name) => {
  test.each(['none', 'docker'])("forks, and reaches vp's tools, with the sandbox %s", async (kind) => {
    const shop = await office({ kind });
    const { mock, config, env } = await realAgent(shop, name, { settings: { image: shop.image } });
    shop.configure({ ...config, sandbox: kind });
    const say = (...args) => shop.finish([...args, '--provider', 'mock'], { env });
    const { sessionId } = await say(name, 'Remember the walrus.');
    mock.play([{ vp: 'report', input: { kind: 'progress', text: 'Half way.' } }, DONE]);

    const fork = await shop.finish(['--fork-session', sessionId, 'Go on.'], { env });

    expect([fork.status, mock.heard().includes('Remember the walrus.')]).toEqual(['completed', true]);
    expect(await shop.cli(['task', 'logs', fork.id])).toContain('Half way.');
  });
});
