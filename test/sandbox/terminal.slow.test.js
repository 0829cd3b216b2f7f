import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { KINDS, needPrograms } from '../support/sandboxes.js';
import { OWNER, owning } from '../support/sandboxes-owner.js';

test.for([...KINDS, 'none'])('%s gives a terminal with Ctrl+C, job control and resizing', async (kind, context) => {
  needPrograms(context, 'script');
  const machine = await owning(context, kind);
  const launch = { command: ['bash', '--norc', '-i'], env: { WORD: "it's\nhere", PS1: 'prompt> ' } };
  const { type, until } = inTerminal(machine, machine.instructions('', { launch, interactive: true }));
  const [, terminal] = await until(/(\/dev\/pts\/\d+)/);
  await until(/prompt> /);

  type('echo "$WORD" $(stat -Lc %d:%i /dev/stdin)\r');
  const [, identity] = await until(/it's\s+here (\d+:\d+)/);
  // Input can be pushed only into a process's own terminal.
  const { dev, ino } = statSync(terminal);
  expect(identity === `${dev}:${ino}`).toBe(kind === 'none');
  if (kind !== 'none') {
    type(`echo "first has $(cut -d' ' -f7 /proc/1/stat)."\r`);
    expect((await until(/first has (\d+)\./))[1]).toBe('0');
  }

  type(`sh -c 'echo job-$((1+1)); exec sleep 600'\r`);
  await until(/job-2/);
  type('\u001a');
  await until(/Stopped[\s\S]*prompt> /);
  type(`kill -9 %1; sh -c 'echo job-$((1+2)); exec sleep 600'\r`);
  await until(/job-3/);
  type('\u0003');
  await until(/prompt> /);

  type(`sh -c 'echo job-$((1+3)); until [ "$(stty size)" = "41 113" ]; do sleep 0.05; done'; exit 7\r`);
  await until(/job-4/);
  // Podman now and then loses a resize, so the window keeps being dragged until the run has seen it.
  const drag = () => spawnSync('stty', ['-F', terminal, 'cols', '112', 'rows', '41', 'cols', '113']);
  const dragging = setInterval(drag, 500);
  drag();
  const [, report] = await until(/REPORT (.*\})\s/).finally(() => clearInterval(dragging));
  expect(JSON.parse(report).exit).toEqual({ code: 7 });
});

/** `until` waits for output after the previous match. */
function inTerminal({ env }, instructions) {
  const child = spawn('script', ['-qec', `tty; ${process.execPath} ${OWNER} ${instructions}`, '/dev/null'], { env });
  let unread = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    unread += text;
  });
  onTestFinished(() => child.kill('SIGKILL'));
  async function until(pattern) {
    while (!pattern.test(unread)) {
      await once(child.stdout, 'data', { signal: AbortSignal.timeout(30_000) }).catch(() => {
        throw new Error(`The terminal never showed ${pattern}:\n${unread}`);
      });
    }
    const match = unread.match(pattern);
    unread = unread.slice(match.index + match[0].length);
    return match;
  }
  return { until, type: (keys) => child.stdin.write(keys) };
}
