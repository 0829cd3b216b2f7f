import { Argument, type Command, Option } from 'commander';
import { findPaths } from '../../config/paths.ts';
import { EXIT, UserError } from '../../errors.ts';
import { cronLine } from '../../host/service/cron.ts';
import { describeService } from '../../host/service/describe.ts';
import { envFileOf } from '../../host/service/environment.ts';
import { install, lackAdvice, rehearse } from '../../host/service/install.ts';
import { MANAGERS } from '../../host/service/installed.ts';
import { examples } from '../examples.ts';
import { print, warn } from '../output.ts';
import { readWorkerOrder } from './worker-order.ts';

interface InstallFlags {
  cron?: boolean;
  print?: boolean;
  manager?: keyof typeof MANAGERS;
}

export function define(command: Command): void {
  command
    .usage('[options] [daemon | worker flags...]')
    .addArgument(new Argument('[kind]', 'what to keep running').choices(['daemon', 'worker']).default('daemon'))
    .argument('[flags...]', 'for a worker, the project and flags of vp board work')
    .addOption(
      new Option('--cron', 'print a line for your crontab, and install nothing').conflicts(['print', 'manager']),
    )
    .option('--print', "print the service's file, and install nothing")
    .addOption(
      new Option('--manager <name>', 'what runs it (default: launchd on macOS, else systemd)').choices(
        Object.keys(MANAGERS),
      ),
    )
    .allowUnknownOption()
    .action(installService);
  examples(command, [
    'vp service install',
    'vp service install worker --agent claude --poll 2m',
    'vp service install --cron worker --agent claude',
  ]);
}

async function installService(kind: string, words: string[], flags: InstallFlags, command: Command): Promise<void> {
  if (kind === 'daemon' && words.length > 0) {
    throw new UserError(
      `The daemon takes no "${words[0]?.split('=')[0]}". For a worker: vp service install worker FLAGS`,
      EXIT.usage,
    );
  }
  const paths = findPaths();
  const args = words.filter((word) => word !== '--');
  const worker =
    kind === 'worker' ? readWorkerOrder(args, flags.cron ? 'cron' : 'service', command, envFileOf(paths)) : undefined;
  const described = await describeService(paths, worker);
  const { service, lacking } = described;
  if (worker) await rehearse(described, envFileOf(paths));
  const manager = MANAGERS[flags.manager ?? (process.platform === 'darwin' ? 'launchd' : 'systemd')];

  if (flags.cron) {
    process.stdout.write(`${cronLine(worker ? '*/10 * * * *' : '@reboot', service)}\n`);
    if (process.stdout.isTTY) warn('Add this line with: crontab -e');
  } else if (flags.print) process.stdout.write(manager.render(service));
  else {
    print(`Installed and started ${service.name}, from ${await install(manager, service)}.`);
    print(`Its output: ${manager.logCommand(service)}`);
    const advice = manager.rebootAdvice();
    if (advice) print(advice);
  }
  if (lacking.length > 0) warn(lackAdvice(lacking, envFileOf(paths)));
}
