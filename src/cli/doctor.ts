import type { Command } from 'commander';
import { EXIT, UserError } from '../errors.ts';
import { type Examination, examine } from '../host/doctor/doctor.ts';
import type { Finding } from '../host/doctor/finding.ts';
import { count, plain } from '../text/plain.ts';
import { paint } from './board/morning/page.ts';
import { boardUrlOption } from './board/options.ts';
import { startErrand } from './errand.ts';
import { examples } from './examples.ts';
import { addSiteOptions } from './launch-options.ts';
import { jsonOption, print, printJson } from './output.ts';
import { nonBlank } from './values.ts';

type DoctorFlags = Examination['flags'] & { json?: boolean };

const COLOURS = { ok: 'green', warning: 'yellow', failed: 'red', skipped: 'dim' } as const;
const [STATUS_WIDTH, CHECK_WIDTH] = [9, 11];

export function define(command: Command): void {
  command
    .option('--quick', 'do not run setup and verify')
    .option('--setup <command>', "the setup command to try (default: the config's)", nonBlank)
    .option('--verify <command>', "the verify command to try (default: the config's)", nonBlank);
  addSiteOptions(command)
    .option('--profile <name>', 'the set of saved logins to check', nonBlank)
    .option('--provider <name>', 'a model endpoint named in the config', nonBlank)
    .addOption(boardUrlOption())
    .addOption(jsonOption())
    .action(doctor);
  examples(command, ['vp doctor', 'vp doctor --agent codex --quick', 'vp doctor --json']);
}

async function doctor(flags: DoctorFlags): Promise<void> {
  const errand = startErrand(flags, () => {});
  const emit: Examination['emit'] = (event) => {
    if (event.type === 'run-started' && !flags.json && process.stdout.isTTY) print(`Running ${event.title}`);
  };
  const checks: Finding[] = [];
  for await (const finding of examine({ ...errand, flags, emit })) {
    if (errand.signal.aborted) throw new UserError('Interrupted.', EXIT.interrupted);
    checks.push(finding);
    if (!flags.json) show(finding);
  }
  const failures = checks.filter(({ status }) => status === 'failed').length;
  if (flags.json) printJson({ ok: failures === 0, checks });
  else print(`\n${failures > 0 ? `${count(failures, 'check')} failed.` : 'No check failed.'}`);
  if (failures > 0) process.exitCode = EXIT.error;
}

function show({ check, status, message }: Finding): void {
  const text = plain(message).replaceAll('\n', `\n${' '.repeat(STATUS_WIDTH + CHECK_WIDTH)}`);
  process.stdout.write(`${paint[COLOURS[status]](status.padEnd(STATUS_WIDTH))}${check.padEnd(CHECK_WIDTH)}${text}\n`);
}
