// A real daemon on a served board. Each clock starts before the order is sent.
import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { withMachine } from './machine.js';
import { median, timed } from './measure.js';

export function timeConsole({ url, token, send, call, login }, rounds = 10) {
  return withMachine({ env: { VP_BOARD_URL: url, VP_BOARD_TOKEN: token } }, async (machine) => {
    const admin = { cookie: (await send('POST /api/auth/login', login)).headers['set-cookie'].split(';')[0] };
    const order = async (line, body) => (await call(line, { projectId: 'VP', ...body }, admin)).item;
    const events = (await send('GET /api/events?projectId=VP')).body.on('error', () => {}).resume();
    async function until(path, pick) {
      for (;;) {
        const changed = new Promise((resolve) => events.once('data', resolve));
        const found = pick(await call(`GET /api/${path}`, undefined, admin));
        if (found) return found;
        await changed;
      }
    }
    const fifo = join(machine.home, 'signs');
    machine.run('mkfifo', [fifo]);
    const signs = new Socket({ fd: openSync(fifo, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
    machine.agent(`trap 'echo > ${fifo}; exit' TERM; echo Hello; echo > ${fifo}; sleep 600 & wait`, { mounts: [fifo] });
    machine.vp('workspace', 'add');
    machine.start(['daemon'], { stdio: ['ignore', 'pipe', 'ignore'] });
    const asPerson = (
      await call(
        'POST /api/tokens',
        { name: 'me', projectIds: [(await call('GET /api/projects')).items[0].id], person: true },
        admin,
      )
    ).token;
    const vp = (...args) =>
      machine
        .start(['console', ...args], {
          env: { ...machine.env, VP_BOARD_TOKEN: asPerson },
          stdio: ['ignore', 'pipe', 'ignore'],
        })
        .done.then(([code]) => {
          if (code !== 0) throw new Error(`vp console ${args.join(' ')} exited ${code}.`);
        });

    const times = new Map();
    const time = async (what, work) => times.set(what, [...(times.get(what) ?? []), await timed(work)]);
    const untilSign = (work) => Promise.all([once(signs, 'data'), work()]);
    for (let round = 0; round < rounds; round++) {
      const { name } = await until(
        'machines?projectId=VP',
        ({ items }) => items[0]?.workspaces[0].busy === false && items[0],
      );
      const id = `run-${round}`;
      await time('order to agent started', () =>
        untilSign(() => order('POST /api/runs', { id, agent: 'bench', prompt: 'Work' })),
      );
      await time('agent started to its words on the board', () =>
        until(`runs/${id}/transcript`, ({ text }) => text.includes('Hello')),
      );
      await time('cancel to agent signalled', () => untilSign(() => order(`POST /api/runs/${id}/cancel`)));
      await until(`runs/${id}`, ({ item }) => item.finishedAt);
      for (const args of [['machines'], ['runs'], ['logs', id], ['cancel', id], ['workspace', 'show', name, 'app']])
        await time(`vp console ${args[0]}`, () => vp(...args));
      for (const args of [
        ['start', '--agent', 'bench'],
        ['send', id],
      ]) {
        await untilSign(() => time(`vp console ${args[0]}`, () => vp(...args, 'Work')));
        const live = await until('runs?projectId=VP', ({ items }) => items.find(({ finishedAt }) => !finishedAt));
        await untilSign(() => order(`POST /api/runs/${live.id}/cancel`));
        await until(`runs/${live.id}`, ({ item }) => item.finishedAt);
      }
    }
    signs.destroy();
    return [...times].map(([what, values]) => [`Console, ${what}: median`, median(values)]);
  });
}
