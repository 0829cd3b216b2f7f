import type { Command } from 'commander';
import { loadConfig } from '../config/load.ts';
import { findPaths } from '../config/paths.ts';
import { clean, type Finding } from '../host/clean.ts';
import { Store } from '../store/store.ts';
import { oneLine } from '../text/plain.ts';
import { jsonOption, print, printJson, warn } from './output.ts';

export function define(command: Command): void {
  command
    .option('--dry-run', 'show what would be removed, and remove nothing', false)
    .addOption(jsonOption())
    .action(async ({ dryRun, json }: { dryRun: boolean; json?: boolean }) => {
      const paths = findPaths();
      const { config, notices } = loadConfig(paths);
      notices.forEach(warn);
      const store = new Store(paths.state);
      const findings: Finding[] = [];
      for await (const finding of clean({ paths, config, store, dryRun })) {
        findings.push(finding);
        const { what, path, kept } = finding;
        const verb = kept ? 'Kept' : dryRun ? 'Would remove' : 'Removed';
        if (!json) print(oneLine(`${verb} ${what}${path ? ` (${path})` : ''}${kept ? `: ${kept}` : ''}`, 2000));
      }
      store.close();
      if (json) printJson(findings);
      else if (findings.length === 0) print('Nothing to remove.');
    });
}
