import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { inspectConfig } from '../../config/load.ts';
import type { Paths } from '../../config/paths.ts';
import { EXIT, UserError } from '../../errors.ts';
import { findRepository } from '../../git/checkout.ts';
import { oneLine, visible } from '../../text/plain.ts';
import { envFileOf, environmentFor, openEnvFile } from './environment.ts';
import { daemonName, logOf, type Service, workerName } from './service.ts';

export interface WorkerOrder {
  /** What follows `vp board work`. */
  args: string[];
  project?: string;
  repo?: string;
  /** Its name on the board, or else its agent and mode. */
  role: string;
}

export interface Described {
  service: Service;
  /** Secret variables that this shell has, and the service would lack. */
  lacking: string[];
}

// A shorter value would turn up in paths by chance.
const SHORTEST_SECRET = 8;

/** The service for a worker in the current folder or, without one, for the daemon. */
export async function describeService(paths: Paths, worker?: WorkerOrder): Promise<Described> {
  const root = worker && (await findRepository(worker.repo ?? process.cwd()))?.root;
  const { config } = inspectConfig(paths, root);
  const { env, secrets } = environmentFor(paths, config);
  const file = envFileOf(paths);
  const variables = openEnvFile(paths);
  const place = worker?.project ?? root ?? '';
  const name = worker
    ? workerName(`${basename(place)} ${worker.role}`, [paths.state, place, worker.role])
    : daemonName(paths);
  const vp = [process.execPath, `--env-file=${file}`, join(import.meta.dirname, '../bin/vp')];
  const service = {
    name,
    description: worker ? 'vp board worker' : 'vp daemon',
    command: [...vp, ...(worker ? ['board', 'work', ...worker.args] : ['daemon'])],
    directory: worker ? process.cwd() : homedir(),
    // Node lets the environment outrank the file, and the file is the user's word.
    env: Object.fromEntries(
      Object.entries(env).filter(([variable]) => variable === 'PATH' || !(variable in variables)),
    ),
    log: logOf(paths, name),
  };
  const configured = { 'board.token': config.board.token, 'notify.webhook': config.notify.webhook };
  refuseSecrets(worker?.args ?? [], { ...variables, ...secrets, ...configured }, file);
  refuseControlCharacters(service);
  return { service, lacking: Object.keys(secrets).filter((variable) => !(variable in variables)) };
}

function refuseSecrets(args: string[], secrets: Record<string, string | undefined>, envFile: string): void {
  for (const [name, value = ''] of Object.entries(secrets)) {
    if (value.length < SHORTEST_SECRET || !args.some((word) => word.includes(value))) continue;
    throw new UserError(
      `An argument holds the value of ${name}, and a service's file is no place for a secret. Keep it in ${envFile}, and pass it with -e.`,
      EXIT.usage,
    );
  }
}

function refuseControlCharacters({ command, directory, env }: Service): void {
  const odd = [...command, directory, ...Object.values(env)].find((text) => /\p{Cc}/u.test(text));
  if (odd === undefined) return;
  throw new UserError(
    `"${oneLine(visible(odd))}" has a line break or another control character, which a service cannot take. Put a long command in the config or a script.`,
    EXIT.usage,
  );
}
