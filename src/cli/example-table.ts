import type { Command } from 'commander';
import { examples } from './examples.ts';

/** For a command that declares no examples itself. Loaded only for help. */
export function addListedExamples(command: Command, path: string[]): void {
  const name = path.join(' ');
  const lines = ARGUMENTS[name]?.map((rest) => `vp ${name} ${rest}`.trim());
  if (lines) examples(command, lines);
}

const ARGUMENTS: Record<string, string[]> = {
  'board work': [
    '--agent claude',
    '--agent codex --task VP-12 --verify "npm test"',
    '--agent claude --poll 2m --jobs 4',
    '--agent claude --dry-run',
  ],
  'board add': [
    '"Export reports as CSV" --accept "The file has a header row"',
    '"Document the export" --depends-on VP-12 --details-file notes.md',
  ],
  'board import': ['plan.md --dry-run', '--github owner/repo --label agent'],
  'board export': ['> plan.yaml'],
  'board list': ['', '--column review --json'],
  'board show': ['VP-12'],
  'board edit': ['VP-12 --title "Export reports as TSV"', 'VP-12 --clear depends-on'],
  'board move': ['VP-12 planned'],
  'board review': [''],
  'board diff': ['VP-12', 'VP-12 --stat'],
  'board accept': ['VP-12 VP-13'],
  'board rework': ['VP-12 "Quote the fields that hold a comma"'],
  'board answer': ['VP-12 "Use UTC"'],
  'board pause': ['--reason "Release in progress"'],
  'board resume': [''],
  'board cancel': ['VP-12 --reason "No longer needed"'],
  'board stop': ['', 'claude@laptop'],
  'board workers': [''],
  'board serve': ['--open', '--host 0.0.0.0 --allow-host board.example.com'],
  'board project create': ['OPS "Operations"'],
  'board project list': [''],
  'board token create': ['spare-machine --project VP'],
  'board token list': [''],
  'board token revoke': ['spare-machine'],
  'task list': ['--agent claude --limit 5'],
  'task status': ['VP-12', '3f2a'],
  'task logs': ['VP-12 --follow'],
  'task cancel': ['3f2a'],
  'task rm': ['3f2a', '--all'],
  init: ['', '--setup "npm ci" --verify "npm test"'],
  shell: ['', 'VP-12 -- npm test'],
  run: ['claude', 'claude -- --continue'],
  login: ['claude', 'codex --profile work'],
  clean: ['--dry-run'],
  'profile list': [''],
  'profile create': ['work'],
  'profile remove': ['work'],
  'config show': [''],
  'config path': ['', '--global'],
  'config allow-dir': ['~/src/app'],
  'config remove-dir': ['~/src/app'],
  'config list-allowed-dirs': [''],
};
