import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { ROOT, withMachine } from '../machine.js';
import { median, ms, ROUNDS, timed } from '../measure.js';

const LARGE = Number(process.env.VP_BENCH_REQUESTS ?? 100_000);
const ASK = `vp tool ask '{"text":"Which?"}' > out.txt`;
const PERMISSION = { kind: 'permission', status: 'waiting', tool: 'Bash' };

const newId = () => randomBytes(5).toString('hex');

/** A tenth of each store's requests are open, and it has a rule for every hundred. */
export default async function inbox() {
  const [small, large] = [await measure(100), await measure(LARGE)];
  return [...small].map(([Measure, value]) => ({
    Measure,
    '100 requests': ms(value),
    [`${LARGE.toLocaleString('en')} requests`]: ms(large.get(Measure)),
  }));
}

function measure(size) {
  return withMachine({ files: 1 }, async (machine) => {
    fill(machine.store, size);
    const server = await serve(machine);
    const figures = new Map();
    /** `prepare` is not timed, and its result is given to `act`. */
    async function time(name, act, prepare = () => {}) {
      const times = [];
      for (let round = 0; round < ROUNDS; round++) {
        const subject = await prepare();
        times.push(await timed(() => act(subject)));
      }
      figures.set(name, median(times));
    }
    await timeCommands(machine, server, time);
    await timeRoutes(server, time);
    await timeAnswers(machine, server, time);
    return figures;
  });
}

async function timeCommands({ run }, { file, rule }, time) {
  const vp = (...args) => run(process.execPath, [join(ROOT, 'bin/vp'), ...args], { stdio: 'pipe' });
  const command = (args, prepare) =>
    time(`\`vp inbox ${args[0]}\``, (id) => vp('inbox', ...args.map((arg) => (arg === 'ID' ? id : arg))), prepare);
  await command(['list']);
  await command(['answer', 'ID', 'Yes'], () => file({ kind: 'question', status: 'waiting' }));
  await command(['allow', 'ID', '--always'], () => file(PERMISSION));
  await command(['deny', 'ID'], () => file(PERMISSION));
  await command(['dismiss', 'ID'], () => file({ kind: 'notice', status: 'unread' }));
  await command(['rules']);
  await command(['revoke', 'ID'], rule);
}

async function timeRoutes({ call, file, rule }, time) {
  const route = (line, prepare, body) => time(`\`${line}\``, (id) => call(line.replace(/:\w+/, id), body), prepare);
  await route('GET /api/requests');
  await route('GET /api/requests/:request', () => file(PERMISSION));
  await route('PUT /api/requests/:request', newId, { projectId: 'VP', text: 'make', ...PERMISSION });
  await route('POST /api/requests/:request/decision', () => file(PERMISSION), { status: 'denied' });
  await route('GET /api/permission-rules');
  await route('DELETE /api/permission-rules/:rule', rule);
}

/** Each clock stops when the agent itself says that it has the answer. */
async function timeAnswers(machine, { url, token, call }, time) {
  const fifo = join(machine.home, 'signs');
  machine.run('mkfifo', [fifo]);
  const signs = new Socket({ fd: openSync(fifo, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
  machine.agent(`${ASK}; echo > ${fifo}`, { mounts: [fifo] });
  const byCommand = (id) => void machine.start(['inbox', 'answer', id, 'Yes']);
  const byPage = (id) => call(`POST /api/requests/${id}/decision`, { status: 'answered', answer: 'Yes' });
  const remote = { VP_BOARD_URL: url, VP_BOARD_TOKEN: token, VP_STATE_DIR: join(machine.home, 'far') };
  for (const [name, answer, env] of [
    ['`vp inbox answer` to agent', byCommand],
    ["The page's answer to agent", byPage],
    ["The page's answer to a remote worker's agent", byPage, remote],
  ]) {
    await machine.plan(ROUNDS);
    const worker = machine.start(['board', 'work', '--agent', 'bench', '--json'], { env: { ...machine.env, ...env } });
    const asked = async () => (await worker.next('asked')).request;
    await time(name, (id) => Promise.all([once(signs, 'data'), answer(id)]), asked);
    await worker.done;
  }
  signs.destroy();
}

async function serve(machine) {
  const { token } = JSON.parse(machine.vp('board', 'token', 'create', 'bench', '--person', '--json'));
  const [printed] = await once(machine.start(['board', 'serve', '--port', '0']).child.stdout, 'data');
  const [url] = String(printed).match(/http:\/\/[\w.]+:\d+/);
  async function call(line, body) {
    const [method, path] = line.split(' ');
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${line} gave ${response.status}: ${await response.text()}`);
    return response.json();
  }
  const file = async (fields) =>
    (await call(`PUT /api/requests/${newId()}`, { projectId: 'VP', text: `echo ${newId()}`, ...fields })).item.id;
  async function rule() {
    await call(`POST /api/requests/${await file(PERMISSION)}/decision`, { status: 'allowed', lasting: 'always' });
    return (await call('GET /api/permission-rules')).items.at(-1).id;
  }
  return { url, token, call, file, rule };
}

function fill(store, size) {
  const now = new Date().toISOString();
  const request = `INSERT INTO requests (id, kind, status, board, project, repository, createdAt, closedAt, choices, text)
    VALUES (?, 'notice', ?, 'embedded', 'VP', '', ?, ?, '[]', 'A schedule failed.') ON CONFLICT DO NOTHING`;
  const rule = `INSERT INTO permission_rules VALUES (?, 'embedded', 'VP', 'Bash', ?, 1, 'bench', ?)`;
  store.transaction(() => {
    for (let index = 0; index < size; index++) {
      store.run(request, newId(), index % 10 ? 'dismissed' : 'unread', now, index % 10 ? now : null);
      if (index % 100 === 0) store.run(rule, newId(), `tool${index} *`, now);
    }
  });
}
