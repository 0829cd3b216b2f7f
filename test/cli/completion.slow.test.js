// Real shells on a real terminal, with Tab pressed in them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { needPrograms } from '../support/sandboxes.js';
import { SYSTEM_PATH, scratch, VP } from '../support/scratch.js';

const PROFILES = { bash: '.bashrc', zsh: '.zshrc', fish: '.config/fish/completions/vp.fish' };

// What is typed, and the words that the line then holds.
const CASES = [
  ['vp boa\timp\t--dry\t', 'board|import|--dry-run'],
  ['vp board token rev\t', 'board|token|revoke'],
  ['vp board work --sandbox bub\t--agent cod\t', 'board|work|--sandbox|bubblewrap|--agent|codex'],
  ['vp board work --sandbox=pod\t', 'board|work|--sandbox=podman'],
  ['vp board work --sandbox=none -a mi\t', 'board|work|--sandbox=none|-a|mine'],
  ['vp run revi\t', 'run|reviewer'],
  ['vp board move VP-1 pla\t', 'board|move|VP-1|planned'],
  ['vp board add "a b" --details-file my\t', 'board|add|a b|--details-file|my plan.md'],
  ['vp board show my\t', 'board|show|my'],
];

test.for(Object.keys(PROFILES))('%s completes commands, flags, values and files', async (shell, context) => {
  needPrograms(context, shell, 'script');
  const machine = scratch({ env: { TERM: 'xterm' } });
  machine.configure({ agents: { mine: { command: ['true'] } } });
  await machine.ok(['agent', 'create', 'reviewer', '--backend', 'mine']);
  machine.write('home/my plan.md', '');
  // Spares fish from reading every manual page in the background.
  mkdirSync(join(machine.home, '.local/share/fish/generated_completions'), { recursive: true });
  machine.write('programs/show', `#!/bin/sh\nshift; IFS='|'; echo "<<$*>>"\n`, 0o755);
  symlinkSync(VP, join(machine.root, 'programs/vp'));
  machine.write(join(machine.home, PROFILES[shell]), await machine.ok(['completion', shell]));
  const env = { ...machine.env, PATH: `${join(machine.root, 'programs')}:${SYSTEM_PATH}` };
  const terminal = spawn('script', ['-qc', `stty cols 200 rows 50; exec ${shell} -i`, '/dev/null'], {
    cwd: machine.home,
    env,
  });
  onTestFinished(() => void terminal.kill('SIGKILL'));
  let screen = '';
  terminal.stdout.on('data', (text) => {
    screen += text;
  });
  async function shown(pattern) {
    while (!pattern.test(screen)) await once(terminal.stdout, 'data');
    return pattern.exec(screen)[1];
  }

  for (const [typed, words] of CASES) {
    // Keys that come before the shell's line editor is on would be the terminal's to edit.
    await shown(/\[\?2004h/);
    screen = '';
    // Ctrl+A goes to the start of the line.
    terminal.stdin.write(`${typed}\x01show \r`);
    expect(await shown(/<<(.*)>>/)).toBe(words);
    screen = screen.slice(screen.indexOf('>>'));
  }
});
