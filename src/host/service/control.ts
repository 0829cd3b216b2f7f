import { UserError } from '../../errors.ts';
import { oneLine } from '../../text/plain.ts';

const LIMIT_MS = 120_000;

/** Runs systemctl or launchctl. */
export async function ask(program: string, args: string[]): Promise<{ ok: boolean; said: string }> {
  const { execa } = await import('execa');
  const { failed, all, code, shortMessage } = await execa(program, args, {
    stdin: 'ignore',
    all: true,
    reject: false,
    timeout: LIMIT_MS,
  });
  return { ok: !failed, said: code === 'ENOENT' ? 'it is not installed' : all || shortMessage || '' };
}

export async function order(program: string, args: string[]): Promise<void> {
  const { ok, said } = await ask(program, args);
  if (!ok) throw new UserError(`\`${program} ${args.join(' ')}\` failed: ${oneLine(said, 400).replace(/\.$/, '')}.`);
}
