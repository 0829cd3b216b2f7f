import { constants } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import script from './entry.sh';
import { type Exit, SandboxError } from './sandbox.ts';

/** The arguments of a shell that greets its owner, waits for its variables, and then runs `command`. */
export function entryArguments(channel: 'fd 3' | 'stdio', command: string[]): string[] {
  return ['-c', script, 'sh', ...(channel === 'stdio' ? ['0', '1'] : ['3', '3']), ...command];
}

/** Waits for the entry's one-byte greeting. False when the stream ends without it. */
export function greeted(stream: Readable): Promise<boolean> {
  return new Promise((resolve) => {
    const settle = (): void => {
      const greeting = stream.read(1) !== null;
      if (!greeting && stream.readable) return;
      stream.off('readable', settle).off('close', settle).off('end', settle);
      resolve(greeting);
    };
    stream.on('readable', settle).on('close', settle).on('end', settle);
    settle();
  });
}

/** Lets the command start. Variables travel this way so that no program outside the sandbox ever holds them. */
export function admit(channel: Writable, env: Record<string, string>): void {
  const exports = Object.entries(env).map(([name, value]) => {
    if (!/^[A-Za-z_]\w*$/.test(name) || value.includes('\0')) {
      throw new SandboxError(
        `Cannot pass the variable ${JSON.stringify(name)} to a run. Use letters, digits and _ in its name, and no NUL in its value.`,
      );
    }
    return `export ${name}=${shellWord(value).replaceAll('\n', `'"$vp_newline"'`)};`;
  });
  channel.write(`${exports.join('')}\n`);
}

export function shellWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Behind a shell, death by signal N and `exit 128+N` look alike, so both count as the signal. */
export function exitOf(code: number | null, signal: NodeJS.Signals | null): Exit {
  if (signal) return { code: 128 + constants.signals[signal], signal };
  const status = code ?? 1;
  const named = Object.entries(constants.signals).find(([, number]) => number === status - 128);
  return named ? { code: status, signal: named[0] as NodeJS.Signals } : { code: status };
}
