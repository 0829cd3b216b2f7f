// A scripted model on loopback, which speaks enough of Anthropic's, OpenAI's and Google's protocols for the real agent programs.
//
// A turn is two requests: the first is answered with a tool call, and the one that carries its result with a summary.
// Each reply reports 100 tokens in, 30 of them cached, and 20 out.
// `SCENARIO=<name>` in a prompt overrides the script's scenario; the last one in the conversation wins:
//   success           the tool call, then the summary          text    the summary alone
//   limit-after-work  the tool call, then `usage-limit`        hang    no reply
//   hang-after-work   the tool call, then no reply
//   cut               a reply that breaks off                  or any name in mock-errors.js
//
// For anything longer, `mock.play([step, …])` answers each request with the next step, and then goes on as above:
//   { say: text }                 ends the turn                { shell: command }        runs a command
//   { vp: tool, input }           calls a tool of vp's server  { write: file, text }     writes a file with the edit tool
//   { question: text, choices }   the agent's own way to ask   { tool: { name, input } } calls any tool
//   { fail: name }                an error of mock-errors.js
// A step may be a function of the conversation's text. One with `hold: gate()` waits for `release()`.
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { anthropicError, geminiError, openaiError } from './mock-errors.js';

export const COMMIT_HELLO = 'echo hello >> hello.txt && git add hello.txt && git commit -m "Add hello.txt"';
export const SUMMARY = 'Done: added hello.txt.';

/** Holds a step back: `reached` resolves when the agent waits for it, and `release()` lets the model reply. */
export function gate() {
  const held = {};
  held.reached = new Promise((resolve) => Object.assign(held, { reach: resolve }));
  held.released = new Promise((resolve) => Object.assign(held, { release: resolve }));
  return held;
}

/**
 * `script` may be changed between turns. Its `command` is the shell command to run, or a function from the
 * conversation's text to one; `tool: { name, input }` calls another tool instead. `errorHeaders` go with each failure.
 */
export async function startMock(given = {}) {
  const script = { scenario: 'success', command: COMMIT_HELLO, summary: SUMMARY, ...given };
  const requests = [];
  const plays = [];
  const arrivals = new EventEmitter();
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    const apis = { messages: anthropic, responses: openai, completions: openaiChat, streamGenerateContent: gemini };
    const api = body && apis[request.url.split('?')[0].split(/[/:]/).at(-1)];
    if (!api) return sendJson(response, request.headers.upgrade ? 426 : 404, { error: { message: 'Not scripted.' } });
    requests.push({ url: request.url, headers: request.headers, body });
    arrivals.emit('request');
    const history = JSON.stringify(body.messages ?? body.input ?? body.contents);
    const next = plays.find(({ steps, when }) => steps.length > 0 && history.includes(when))?.steps.shift();
    const step = typeof next === 'function' ? await next(history) : (next ?? usualStep(api, body, history, script));
    step.hold?.reach();
    await step.hold?.released;
    answer(api, body, response, step, script);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return {
    url: `http://127.0.0.1:${port}`,
    port,
    script,
    requests,
    /** With `when`, the steps are only for a conversation that holds that text. */
    play: (steps, { when = '' } = {}) => void plays.push({ steps: [...steps], when }),
    /** All of the newest request, as JSON: the system prompt, the conversation and the tools' results. */
    heard: () => JSON.stringify(requests.at(-1).body),
    /** Resolves once this many model requests have come. */
    async requested(count = 1) {
      while (requests.length < count) await once(arrivals, 'request');
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

function usualStep(api, body, history, script) {
  const asked = [...history.matchAll(/SCENARIO=([a-z-]+)/g)].at(-1)?.[1] ?? script.scenario;
  // A resumed conversation holds the tool results of earlier turns, so only the newest message counts.
  const toolRan = api.endsWithToolResult(body);
  const scenario = (toolRan && { 'limit-after-work': 'usage-limit', 'hang-after-work': 'hang' }[asked]) || asked;
  if (scenario === 'hang' || scenario === 'cut' || api.error(scenario, 0)) return { fail: scenario };
  const shell = typeof script.command === 'function' ? script.command(history) : script.command;
  if (toolRan || scenario === 'text') return { say: script.summary };
  return script.tool ? { tool: script.tool } : { shell };
}

function callOf(api, step) {
  if (step.shell) return api.shell(step.shell);
  if (step.vp) return { ...api.mcp('vp', step.vp), input: step.input ?? {} };
  if (step.write) return api.write(step.write, step.text ?? 'written');
  const options = (step.choices ?? ['Yes', 'No']).map((label) => ({ label, description: label }));
  return step.question ? api.ask({ question: step.question, header: 'Question', options }) : step.tool;
}

function answer(api, body, response, step, script) {
  if (step.fail === 'hang') return;
  if (step.fail === 'cut') return response.writeHead(200, EVENT_STREAM).write('data: {"ty', () => response.destroy());
  const error = step.fail && api.error(step.fail, Math.floor(Date.now() / 1000) + 3600);
  if (error) return sendJson(response, error[0], error[1], { ...script.errorHeaders, ...error[2] });

  const events = api.reply(body, step.say ?? 'Writing the file.', callOf(api, step));
  const frames = events.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
  );
  response.writeHead(200, EVENT_STREAM).end(frames.join(''));
}

const EVENT_STREAM = { 'content-type': 'text/event-stream' };
let serial = 0;
const newId = (prefix) => `${prefix}_mock${++serial}`;

function sendJson(response, status, body, headers) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

const anthropic = {
  error: anthropicError,
  shell: (command) => ({ name: 'Bash', input: { command } }),
  mcp: (server, tool) => ({ name: `mcp__${server}__${tool}` }),
  write: (file, content) => ({ name: 'Write', input: { file_path: `/workspace/${file}`, content } }),
  ask: (question) => ({ name: 'AskUserQuestion', input: { questions: [{ ...question, multiSelect: false }] } }),
  endsWithToolResult({ messages }) {
    const { content } = messages.findLast(({ role }) => role === 'user');
    const blocks = Array.isArray(content) ? content : [];
    return blocks.findLast(({ text }) => !text?.startsWith('<system-reminder>'))?.type === 'tool_result';
  },
  reply({ model }, text, call) {
    const blocks = [
      [
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ],
    ];
    if (call) {
      const start = { type: 'tool_use', id: newId('toolu'), name: call.name, input: {} };
      blocks.push([start, { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }]);
    }
    const usage = { input_tokens: 60, cache_creation_input_tokens: 10, cache_read_input_tokens: 30, output_tokens: 1 };
    return [
      {
        type: 'message_start',
        message: { id: newId('msg'), type: 'message', role: 'assistant', model, content: [], usage },
      },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 20 } },
      { type: 'message_stop' },
    ];
  },
};

const openai = {
  error: openaiError,
  shell: (cmd) => ({ name: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
  mcp: (server, name) => ({ namespace: `mcp__${server}`, name }),
  write: (file, text) =>
    openai.shell(`apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${file}\n+${text}\n*** End Patch\nEOF`),
  ask: (question) => ({ name: 'request_user_input', input: { questions: [{ id: 'only', ...question }] } }),
  endsWithToolResult: ({ input }) =>
    input.findLast(({ type, role }) => role === 'user' || type === 'function_call_output').role !== 'user',
  reply(_, text, call) {
    const items = [{ type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text }] }];
    if (call) {
      const ids = { id: newId('fc'), call_id: newId('call') };
      items.push({
        type: 'function_call',
        ...ids,
        name: call.name,
        namespace: call.namespace,
        arguments: JSON.stringify(call.input),
      });
    }
    const id = newId('resp');
    return [
      { type: 'response.created', response: { id } },
      ...items.map((item, output_index) => ({ type: 'response.output_item.done', output_index, item })),
      {
        type: 'response.completed',
        response: {
          id,
          usage: {
            input_tokens: 100,
            input_tokens_details: { cached_tokens: 30 },
            output_tokens: 20,
            total_tokens: 120,
          },
        },
      },
    ];
  },
};

const gemini = {
  error: geminiError,
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
  mcp: (server, tool) => ({ name: `mcp_${server}_${tool}` }),
  endsWithToolResult: ({ contents }) => 'functionResponse' in contents.at(-1).parts.at(-1),
  reply(_, text, call) {
    const chunk = (parts, finishReason) => ({ candidates: [{ content: { role: 'model', parts }, finishReason }] });
    const calls = call ? [{ functionCall: { name: call.name, args: call.input } }] : [];
    const usageMetadata = {
      promptTokenCount: 100,
      cachedContentTokenCount: 30,
      candidatesTokenCount: 15,
      thoughtsTokenCount: 5,
      totalTokenCount: 120,
    };
    return [
      chunk([{ text: text.slice(0, 3) }]),
      { ...chunk([{ text: text.slice(3) }, ...calls], 'STOP'), usageMetadata },
    ];
  },
};

const openaiChat = {
  error: openaiError,
  shell: (command) => ({ name: 'bash', input: { command, description: 'Run it' } }),
  mcp: (server, tool) => ({ name: `${server}_${tool}` }),
  endsWithToolResult: ({ messages }) => messages.at(-1).role === 'tool',
  reply(_, content, call) {
    const invocation = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const tool_calls = call && [{ index: 0, id: newId('call'), type: 'function', function: invocation }];
    const usage = {
      prompt_tokens: 100,
      prompt_tokens_details: { cached_tokens: 30 },
      completion_tokens: 20,
      completion_tokens_details: { reasoning_tokens: 5 },
    };
    return [
      { choices: [{ index: 0, delta: { content, tool_calls }, finish_reason: call ? 'tool_calls' : 'stop' }], usage },
    ];
  },
};
