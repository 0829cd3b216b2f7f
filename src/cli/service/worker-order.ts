import { Command } from 'commander';
import { expandPath } from '../../config/paths.ts';
import { EXIT, UserError } from '../../errors.ts';
import type { WorkerOrder } from '../../host/service/describe.ts';
import { addWorkOptions, type WorkFlags } from '../board/work/flags.ts';

const UNFIT = {
  cron: ['--poll', '--max', '--task', '--dry-run'],
  service: ['--once', '--max', '--task', '--dry-run'],
};

/** Reads the flags as `vp board work` will, and adds those that suit its starter. */
export function readWorkerOrder(
  args: string[],
  starter: keyof typeof UNFIT,
  parent: Command,
  envFile: string,
): WorkerOrder {
  const work = addWorkOptions(new Command('work').copyInheritedSettings(parent));
  // A value could be a secret. Whether a variable is set is for the rehearsal to find, in the service's environment.
  work.options
    .find(({ long }) => long === '--env')
    ?.argParser((text) => {
      if (!text.includes('=')) return {};
      const name = text.split('=')[0];
      throw new UserError(
        `A service's file holds no variable's value. Put ${name}=… in ${envFile}, and pass -e ${name} alone.`,
        EXIT.usage,
      );
    });
  const flags = work.parse(args, { from: 'user' }).opts<WorkFlags>();
  const unfit = work.options.find(
    (option) =>
      UNFIT[starter].includes(option.long ?? '') && work.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (unfit) {
    const how = starter === 'cron' ? 'cron starts the worker for one task at a time' : 'a service keeps polling';
    throw new UserError(`${unfit.long} has no use here, since ${how}. Leave it out.`, EXIT.usage);
  }
  const wanted =
    starter === 'cron' ? [!flags.once && '--once', !flags.quiet && '--quiet'] : [!flags.poll && '--poll=2m'];
  return {
    args: [...wanted.filter((flag) => flag !== false), ...args],
    project: work.args[0],
    repo: flags.repo && expandPath(flags.repo),
    role: flags.name ?? `${flags.agent}${flags.mode === 'review' ? '-review' : ''}`,
  };
}
