import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, withMachine } from '../machine.js';
import { median, ms, ROUNDS, timed } from '../measure.js';

const TASK = ['task', 'create', 'bench', 'Work', '--workspace', '--branch', 'work', '--sync'];
const SIZES = (process.env.VP_BENCH_FILES ?? '200,50000').split(',').map(Number);

/** Each command and route, with twenty edited files and a new one of 1 MB, against a served board and a local origin. */
export default async function workspaces() {
  const columns = [];
  for (const files of SIZES) columns.push([`${files.toLocaleString('en')} files`, await measure(files)]);
  return Object.keys(columns[0][1]).map((name) => ({
    Measure: `\`${name}\``,
    ...Object.fromEntries(columns.map(([title, times]) => [title, ms(median(times[name]))])),
  }));
}

function measure(files) {
  return withMachine({ files }, async (machine) => {
    const { home, repo, run, vp } = machine;
    const { token } = JSON.parse(vp('board', 'token', 'create', 'bench', '--json'));
    const [printed] = await once(machine.start(['board', 'serve', '--port', '0']).child.stdout, 'data');
    const [url] = String(printed).match(/http:[^/]*\/\/[^\s/]+/);
    machine.agent('true', { board: { url, token } });
    const git = (...args) => run('git', args);
    git('clone', '-q', '--bare', '.', join(home, 'app.git'));
    git('remote', 'add', 'origin', join(home, 'app.git'));
    git('switch', '-qc', 'work');
    git('push', '-q', 'origin', 'main', 'work');
    const edited = String(git('ls-files')).split('\n').slice(0, 20);

    const times = {};
    async function time(name, work) {
      times[name] = [...(times[name] ?? []), await timed(work)];
    }
    const command = (name, ...args) => time(`vp workspace ${name}`, () => vp('workspace', name, ...args));
    function edit() {
      for (const name of edited) appendFileSync(join(repo, name), 'One more line\n');
      writeFileSync(join(repo, 'new.bin'), randomBytes(1_000_000));
    }

    for (let round = 0; round < ROUNDS; round++) {
      await command('add');
      edit();
      await time('git status', () => git('status'));
      for (const name of ['list', 'show', 'handoff', 'handoffs', 'receive', 'stash']) await command(name);
      edit();
      await command('commit', '-m', 'Work');
      await command('reset');
      await time('vp task create --workspace --sync', () =>
        run(process.execPath, [join(ROOT, 'bin/vp'), ...TASK], { stdio: 'pipe' }),
      );
      vp('daemon', 'stop');
      await command('remove', 'app');
      await timeRoutes(url, token, time);
    }
    return times;
  });
}

async function timeRoutes(url, token, time) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  let id;
  const go = (line, body) =>
    time(line, async () => {
      const [method, path] = line.replace('{id}', id).split(' ');
      const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
      if (!response.ok) throw new Error(`${line} gave ${response.status}: ${await response.text()}`);
      id = (await response.json()).item?.id ?? id;
    });
  const patch = randomBytes(2 ** 20);
  const sha256 = createHash('sha256').update(patch).digest('hex');
  const fields = {
    branch: 'work',
    head: sha256,
    tree: sha256,
    files: 1,
    machine: 'bench',
    bytes: patch.length,
    sha256,
  };
  await go('POST /api/handoffs', { projectId: 'VP', ...fields });
  await go('PUT /api/handoffs/{id}/parts/0', { data: patch.toString('base64') });
  await go('POST /api/handoffs/{id}/seal', {});
  await go('GET /api/handoffs');
  await go('GET /api/handoffs/{id}/parts/0');
  await go('POST /api/handoffs/{id}/received', { machine: 'bench' });
  await go('DELETE /api/handoffs/{id}');
}
