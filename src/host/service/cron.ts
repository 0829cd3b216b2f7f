import { spawnSync } from 'node:child_process';
import { UserError } from '../../errors.ts';
import type { Service } from './service.ts';

const LONGEST_COMMAND = 990;

// Crons disagree on whether `\\` is one backslash, so a backslash is never left before another, or before a `%`.
const IN_QUOTES: Record<string, string> = { "'": `'\\''`, '%': '\\%', '\\': `\\''` };

/** `when` is cron's five fields, or `@reboot`. */
export function cronLine(when: string, { name, command, directory, env }: Service): string {
  const variables = Object.entries(env).map(([variable, value]) => `${variable}=${word(value)}`);
  const line = `cd ${word(directory)} && ${[...variables, ...command.map(word)].join(' ')} # ${name}`;
  const length = Buffer.byteLength(line);
  if (length <= LONGEST_COMMAND) return `${when} ${line}`;
  throw new UserError(
    `The command would be ${length} bytes long, and cron takes ${LONGEST_COMMAND}. Your PATH is ${env.PATH?.length} of them: ` +
      'run this again with a shorter one, or move flags such as --verify to the config.',
  );
}

/** Whether the user's crontab holds a line that `cronLine` made for this service. */
export function isInCrontab(name: string): boolean {
  const { stdout } = spawnSync('crontab', ['-l'], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: 5000,
  });
  return new RegExp(`^\\s*[^#\\s].* # ${name}\\s*$`, 'm').test(stdout ?? '');
}

function word(text: string): string {
  return /^[\w./:=@,+-]+$/.test(text) ? text : `'${text.replace(/['%\\]/g, (special) => IN_QUOTES[special] ?? '')}'`;
}
