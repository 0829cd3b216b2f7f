import type { Command } from 'commander';
import { createProject } from '../../../board/embedded/projects.ts';
import { oneLine } from '../../../text/plain.ts';
import { jsonOption, print, printJson } from '../../output.ts';
import { nonBlank } from '../../values.ts';
import { withEmbedded } from '../with-embedded.ts';

export function define(command: Command): void {
  command
    .argument('<key>', "one to three letters, which begin its cards' keys", nonBlank)
    .argument('[title]', 'its name (default: the key)', nonBlank)
    .addOption(jsonOption())
    .action((letters: string, title: string | undefined, flags: { json?: boolean }) =>
      withEmbedded((store) => {
        const key = letters.toUpperCase();
        const project = store.transaction(() => createProject(store, { key, title: oneLine(title ?? key) }));
        if (flags.json) printJson(project);
        else print(`Created the project ${key}. Plan a card with: vp board add "TITLE" --project ${key}`);
      }),
    );
}
