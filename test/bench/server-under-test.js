import { once } from 'node:events';
import { Pool } from 'undici';
import { withMachine } from './machine.js';

const PASSWORD = 'the password of the benchmark';

/** Runs `use` against a `vp board serve` whose project VP has this many cards in Planned. */
export function withServer(cards, use) {
  return withMachine({ files: 1, env: { VP_ADMIN_PASSWORD: PASSWORD } }, async (machine) => {
    await machine.plan(cards, () => ({
      details: 'What the card asks for, in a few lines. '.repeat(5),
      labels: ['agent'],
    }));
    const { token } = JSON.parse(machine.vp('board', 'token', 'create', 'bench', '--json'));
    const [printed] = await once(machine.start(['board', 'serve', '--port', '0']).child.stdout, 'data');
    const [url] = String(printed).match(/http:\S+/);
    const pool = new Pool(url);
    const asToken = { authorization: `Bearer ${token}` };

    async function send(line, body, headers = asToken) {
      const [method, path] = line.split(' ');
      const request = {
        method,
        path,
        headers: { ...headers, 'content-type': 'application/json' },
        body: JSON.stringify(body),
      };
      const response = await pool.request(request);
      if (response.statusCode >= 400)
        throw new Error(`${line} gave ${response.statusCode}: ${await response.body.text()}`);
      return response;
    }
    const call = async (...request) => (await send(...request)).body.json();
    const follow = async (worker) =>
      (await send(`GET /api/events?projectId=VP&worker=${worker}`)).body.on('error', () => {}).resume();
    try {
      return await use({ url, token, send, call, follow, login: { username: 'admin', password: PASSWORD } });
    } finally {
      await pool.destroy();
    }
  });
}
