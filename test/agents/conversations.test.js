import { readdirSync, readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { converseWithClaude } from '../../src/agents/claude/conversation.ts';
import { unwrapped } from '../../src/agents/codex/command.ts';
import { converseWithCodex } from '../../src/agents/codex/conversation.ts';

// Output recorded from the real programs, talking to the scripted model.
const FOLDER = new URL('transcripts/', import.meta.url);
const NAMES = readdirSync(FOLDER).map((file) => file.replace('.jsonl', ''));
const linesOf = (name) =>
  readFileSync(new URL(`${name}.jsonl`, FOLDER), 'utf8')
    .trim()
    .split('\n');

function replay(name, lines = linesOf(name)) {
  const turn = { prompt: 'go', directory: '/workspace', ikwid: false, signal: new AbortController().signal };
  const converse = name.startsWith('claude') ? converseWithClaude(turn) : converseWithCodex(turn);
  const sent = [];
  const told = [];
  const conversation = converse({ write: (text) => sent.push(JSON.parse(text)) }, (event) => told.push(event));
  const read = (line) => conversation.read(typeof line === 'string' ? line : JSON.stringify(line));
  const events = lines.flatMap(read);
  return { ...conversation, sent, told, events, read, result: events.find(({ type }) => type === 'end')?.result };
}

const CODEX_STARTED = [
  { id: 1, result: {} },
  { id: 2, result: { thread: { id: 'ours' } } },
];

test.each([
  ['claude-auth-failure', { kind: 'login' }],
  ['claude-expired-login', { kind: 'login' }],
  ['claude-not-logged-in', { kind: 'login' }],
  ['claude-no-credit', { kind: 'credit' }],
  ['claude-overloaded', { kind: 'provider' }],
  ['claude-rate-limit-api-key', { kind: 'usage-limit' }],
  ['claude-usage-limit', { kind: 'usage-limit', resetsAt: 1798904496_000 }],
  ['claude-usage-limit-after-work', { kind: 'usage-limit', resetsAt: 1798904498_000 }],
  ['claude-resume-unknown', { kind: 'session-lost' }],
  ['claude-interrupt', undefined],
  ['codex-appserver-expired-login', { kind: 'login' }],
  ['codex-appserver-usage-limit', { kind: 'usage-limit', resetsAt: 1798904540_000 }],
])('%s fails with the fault %j', (name, fault) => {
  const { result } = replay(name);
  expect([result.ok, result.fault]).toEqual([false, fault]);
});

test.each([
  [
    'claude-permission-request',
    { response: { request_id: expect.stringMatching(/^b7a87bba/), response: { behavior: 'allow' } } },
  ],
  ['codex-appserver-approval', { id: 0, result: { decision: 'accept' } }],
])('%s is approved, and told as events', async (name, approval) => {
  const { sent, events, result } = replay(name);
  await setImmediate();
  expect(sent.at(-1)).toMatchObject(approval);
  expect(events.map(({ type }) => type).filter((type) => type !== 'usage')).toEqual([
    'session',
    'text',
    'tool',
    'tool-result',
    'text',
    'end',
  ]);
  expect(result).toMatchObject({
    ok: true,
    message: 'Done: added hello.txt.',
    usage: { inputTokens: 200, outputTokens: 40 },
  });
});

test('a turn that went on as extra usage succeeds, and running out of turns is the card’s own failure', () => {
  const closed = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 5 } };
  const end = (fields) => replay('claude', [closed, { type: 'result', ...fields }]).result;
  expect(end({ is_error: false, result: 'I added a usage limit page.' }).ok).toBe(true);
  expect(end({ is_error: true, errors: ['Reached maximum number of turns (1)'] })).toEqual({
    ok: false,
    message: 'Reached maximum number of turns (1)',
  });
});

test('every request gets one reply, whatever it asks', async () => {
  const known = [
    'item/tool/requestUserInput',
    'item/permissions/requestApproval',
    'mcpServer/elicitation/request',
    'can_use_tool',
  ];
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.constantFrom(...known), fc.string()), fc.jsonValue(), async (method, params) => {
      const claude = replay('claude', [
        { type: 'control_request', request_id: 'r', request: { subtype: method, input: params } },
      ]);
      const codex = replay('codex', [{ id: 'r', method, params }]);
      await setImmediate();
      expect(claude.sent.slice(1)).toMatchObject([{ response: { request_id: 'r' } }]);
      expect(codex.sent.slice(1)).toMatchObject([{ id: 'r' }]);
    }),
  );
});

test("codex's question is answered with the advice to decide for itself", async () => {
  const params = { questions: [{ id: 'colour', question: 'Which colour?' }] };
  const { sent, told } = replay('codex', [{ id: 9, method: 'item/tool/requestUserInput', params }]);
  await setImmediate();
  expect(sent.at(-1).result.answers.colour.answers[0]).toContain('Decide yourself');
  expect(told[0].text).toContain('Which colour?');
});

test("the end of a codex subagent's turn does not end ours", () => {
  const completed = (threadId) => ({ method: 'turn/completed', params: { threadId, turn: { status: 'completed' } } });
  const { result, read } = replay('codex', [...CODEX_STARTED, completed('theirs')]);
  expect(result).toBeUndefined();
  expect(read(completed('ours'))).toMatchObject([{ type: 'end' }]);
});

test('codex is interrupted when it waits long to retry, unless the retry worked', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const error = {
    message: 'Reconnecting... 1/5',
    codexErrorInfo: { responseStreamDisconnected: { httpStatusCode: 429 } },
  };
  const retry = { method: 'error', params: { threadId: 'ours', turnId: 'turn', willRetry: true, error } };
  const waiting = replay('codex', [...CODEX_STARTED, retry]);
  const recovered = replay('codex', [
    ...CODEX_STARTED,
    retry,
    { method: 'item/started', params: { threadId: 'ours' } },
  ]);

  vi.runAllTimers();

  expect(recovered.sent.at(-1).method).toBe('turn/start');
  expect(waiting.sent.at(-1)).toMatchObject({ method: 'turn/interrupt', params: { threadId: 'ours', turnId: 'turn' } });
  const [end] = waiting.read({ method: 'turn/completed', params: { turn: { status: 'interrupted', error: null } } });
  expect(end.result.fault).toEqual({ kind: 'usage-limit' });
});

test('junk between events changes nothing but the notices', () => {
  const cutEvent = fc
    .tuple(fc.constantFrom(...NAMES.flatMap(linesOf)), fc.nat())
    .map(([line, at]) => line.slice(0, at % line.length));
  const junk = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.json(), cutEvent), { minLength: 1 });
  const told = ({ events, sent }) => [events.filter(({ type }) => type !== 'notice'), sent];
  fc.assert(
    fc.property(fc.constantFrom(...NAMES), junk, (name, noise) => {
      const noisy = linesOf(name).flatMap((line, index) => [noise[index % noise.length], line]);
      expect(told(replay(name, noisy))).toEqual(told(replay(name)));
    }),
  );
});

test('events with any value in any field never throw, and yield text as strings', () => {
  fc.assert(
    fc.property(fc.constantFrom(...NAMES), fc.jsonValue(), fc.integer({ min: 2, max: 40 }), (name, value, every) => {
      let field = 0;
      const damaged = linesOf(name).map((line) => JSON.parse(line, (_, held) => (++field % every ? held : value)));
      for (const { type, text, detail, id, result, usage } of replay(name, damaged).events) {
        if (usage) expect(Object.values(usage).filter(Number.isNaN)).toEqual([]);
        else expect(text ?? detail ?? id ?? result.message, type).toBeTypeOf('string');
      }
    }),
    { numRuns: 400 },
  );
  const deep = `{"type":"control_request","request":{"subtype":"can_use_tool","tool_name":"Bash","input":${'['.repeat(1e5)}${']'.repeat(1e5)}}}`;
  expect(() => replay('claude', [deep])).not.toThrow();
});

test('whenever steers and a turn’s end cross, codex answers each before the one end', async () => {
  // Its side: a steer is taken up with the next reply, at the turn's end with none, or not at all.
  const moves = fc.array(fc.constantFrom('steer', 'receive', 'reply', 'complete', 'complete-unanswered'), {
    maxLength: 30,
  });
  await fc.assert(
    fc.asyncProperty(moves, async (script) => {
      const { sent, read, steer } = replay('codex', CODEX_STARTED);
      const tell = (method, params) => ends.push(...read({ method, params }).filter(({ type }) => type === 'end'));
      const [fates, ends, pending, seen, answered] = [[], [], [], [], []];
      let [received, turns, live] = [0, 0, undefined];
      function takeUp(inputs) {
        for (const { clientUserMessageId: clientId, input } of inputs) {
          if (input[0].text.startsWith('steer')) seen.push(input[0].text);
          tell('item/started', { item: { type: 'userMessage', clientId } });
        }
      }
      const act = {
        steer: () => fates.push(steer(`steer ${fates.length}`)),
        receive() {
          for (const { method, params } of sent.slice(received)) {
            received++;
            if (method === 'turn/steer' && params.expectedTurnId === live) pending.push(params);
            if (method !== 'turn/start') continue;
            live = `turn ${++turns}`;
            tell('turn/started', { turn: { id: live } });
            takeUp([params]);
            act.reply();
          }
        },
        reply() {
          if (!live) return;
          takeUp(pending.splice(0));
          answered.push(...seen.splice(0));
          tell('item/started', { item: { type: 'agentMessage' } });
        },
        complete() {
          if (!live) return;
          [live, pending.length] = [undefined, 0];
          tell('turn/completed', { turn: { status: 'completed' } });
        },
        'complete-unanswered'() {
          takeUp(pending.splice(0));
          act.complete();
        },
      };
      for (const move of script) act[move]();
      for (let round = 0; round < 40 && ends.length === 0; round++)
        for (const move of ['receive', 'reply', 'complete']) act[move]();

      const taken = (await Promise.all(fates)).flatMap((fate, index) => (fate === 'refused' ? [] : [`steer ${index}`]));
      expect([ends.length, answered.toSorted()]).toEqual([1, taken.toSorted()]);
    }),
  );
});

test('claude’s result waits for an unread steer, but not for ever', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { steer, read, told } = replay('claude', []);
  const fate = steer('Also this.');

  expect(read({ type: 'result', is_error: false, result: 'Done.' })).toEqual([]);
  vi.runAllTimers();

  expect(told).toMatchObject([{ type: 'end', result: { ok: true, message: 'Done.' } }]);
  return expect(fate).resolves.toBe('unknown');
});

test("the script in codex's shell wrapper is shown whole, and anything else is left as it is", () => {
  const quotings = [
    (script) => `'${script.replaceAll("'", `'"'"'`)}'`,
    (script) => `"${script.replace(/[$`"\\]/g, '\\$&')}"`,
  ];
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.constantFrom(...quotings), (script, quote) => {
      expect(unwrapped(`/bin/bash -c ${quote(script)}`)).toBe(script);
      for (const other of [`/tmp/bash -c ${quote(script)}`, `/bin/sh -c ${quote(script)} more`])
        expect(unwrapped(other)).toBe(other);
    }),
  );
});
