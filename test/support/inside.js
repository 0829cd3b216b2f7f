// A live run whose agent types what the test tells it to.
import { join } from 'node:path';
import { COMMIT } from './workshop.js';

/**
 * Starts a run of `mine` on a `workshop()`: by default a new card's, else the one that `begin` starts.
 * `sh(script)` runs in its sandbox, and gives `{ code, stdout, stderr }`. Descriptor 7 leads to the transcript.
 * `leave()` lets it commit and end.
 */
export async function inside(shop, { name = 'inside', begin = () => workOneCard(shop) } = {}) {
  const gate = shop.gate(name);
  const at = `"$SHARED/${name}"`;
  const step = `sh ${at}.sh >${at}.out 2>${at}.err </dev/null; echo $? >${at}.code`;
  shop.setScript(`{ exec 7>&1; while ${gate.wait}; [ -s ${at}.sh ]; do ${step}; done; ${COMMIT}; exit; }`);
  const { worker } = await begin();
  const reached = () => Promise.race([gate.reached(), worker?.done.then(endedEarly) ?? new Promise(() => {})]);
  await reached();

  function send(script) {
    shop.write(join(shop.shared, `${name}.sh`), script);
    gate.open();
  }

  async function sh(script) {
    send(script);
    await reached();
    const [code, stdout, stderr] = ['code', 'out', 'err'].map((part) => shop.read(`${name}.${part}`));
    return { code: Number(code), stdout, stderr };
  }

  async function ok(script) {
    const { code, stdout, stderr } = await sh(script);
    if (code !== 0) throw new Error(`${script} exited ${code}:\n${stdout}${stderr}`);
    return stdout;
  }

  function leave() {
    send('');
    return worker?.done;
  }

  return { worker, send, sh, ok, leave, json: async (script) => JSON.parse(await ok(script)) };
}

export async function workOneCard(shop, ...flags) {
  return { worker: shop.startWork(['--task', await shop.plan('The open card'), ...flags]) };
}

function endedEarly({ output }) {
  throw new Error(`The worker ended while its agent was wanted:\n${output}`);
}

/** A script that speaks MCP to the server that `command` starts, one call after another, and prints the replies. */
export function mcpScript(calls, command = 'vp mcp') {
  const client = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const line = (message) => `'${JSON.stringify({ jsonrpc: '2.0', ...message }).replaceAll("'", `'\\''`)}'`;
  const ask = ([method, params], id) => `printf '%s\\n' ${line({ id, method, params })}; head -n1 <&3 >&4`;
  const steps = [['initialize', client], ...calls].map(ask);
  steps.splice(1, 0, `printf '%s\\n' ${line({ method: 'notifications/initialized' })}`);
  return `cd $(mktemp -d); mkfifo replies; exec 4>&1; { exec 3<replies; ${steps.join('\n')}; } | ${command} >replies`;
}

/** The results that `mcpScript` printed, after that of `initialize`. */
export function resultsOf(stdout) {
  const replies = stdout.trim().split('\n').slice(1);
  return replies.map((text) => JSON.parse(text)).map(({ result, error }) => result ?? { error });
}
