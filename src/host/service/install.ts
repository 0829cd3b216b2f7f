import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { EXIT, type ExitCode, messageOf, UserError } from '../../errors.ts';
import type { Described } from './describe.ts';
import type { Installed } from './installed.ts';
import type { Manager, Service } from './service.ts';

/** Writes the service's file, and starts it. If the manager refuses, the file is put back as it was. */
export async function install(manager: Manager, service: Service): Promise<string> {
  const file = join(manager.folder(), manager.fileName(service.name));
  const before = existsSync(file) ? readFileSync(file) : undefined;
  for (const path of [file, service.log]) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(file, manager.render(service), { mode: 0o644 });
  try {
    await manager.start(service.name, file);
    return file;
  } catch (error) {
    if (before) writeFileSync(file, before);
    else {
      await manager.stop(service.name).catch(() => {});
      rmSync(file);
    }
    throw new UserError(
      `${messageOf(error)} Nothing was installed. Run this in a login of your own, not under su or sudo. ` +
        `Where there is no ${manager.name}, add --cron.`,
    );
  }
}

/** Returns what the manager said, if it could not stop the service. The file goes either way. */
export async function uninstall({ name, file, manager }: Installed): Promise<string | undefined> {
  const trouble = await manager.stop(name).then(() => undefined, messageOf);
  rmSync(file);
  return trouble;
}

/** A dry run with only what the worker will be given, since nobody sees a service fail. */
export async function rehearse({ service, lacking }: Described, envFile: string): Promise<void> {
  const [program = '', ...args] = service.command;
  // What starts the service sets these.
  const given = { HOME: homedir(), XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR };
  const { failed, exitCode, stderr, shortMessage } = await execa(program, [...args, '--dry-run'], {
    cwd: service.directory,
    env: { ...given, ...service.env },
    extendEnv: false,
    stdin: 'ignore',
    stdout: 'ignore',
    reject: false,
  });
  if (!failed) return;
  const reason = stderr.replace(/^error: /m, '') || shortMessage;
  const hint = lacking.length > 0 ? `\n${lackAdvice(lacking, envFile)}` : '';
  const known = Object.values<number>(EXIT).includes(exitCode ?? -1);
  throw new UserError(`The worker would not start: ${reason}${hint}`, known ? (exitCode as ExitCode) : EXIT.error);
}

export function lackAdvice(names: string[], envFile: string): string {
  return `A service does not get this shell's secrets (${names.join(', ')}). Put those that it needs in ${envFile}, as NAME=value.`;
}
