import { isatty } from 'node:tty';
import { memory } from '../../store/memory.ts';
import type { Store } from '../../store/store.ts';
import { foldersOf } from '../programs.ts';

/** What the user's shell knows about their toolchains, and cron does not. */
export interface ShellSettings {
  path: string;
  variables: Record<string, string>;
}

export const TOOLCHAIN_VARIABLE =
  /^(RUSTUP_(HOME|TOOLCHAIN)|(PY|RB|NOD)ENV_VERSION|JAVA_HOME|GOROOT|DOTNET_ROOT|VIRTUAL_ENV|CONDA_PREFIX)$/;
const STOCK_FOLDER = /^(\/usr(\/local)?|\/snap)?\/(s?bin|games)\/?$/;

/** This process's settings when they are news, and otherwise the ones remembered for the repository. */
export function shellSettings(store: Store, repository: string, remember: boolean): ShellSettings {
  const saved = memory<ShellSettings>(store, 'shell', repository);
  const known = saved.read();
  const variables = Object.entries(process.env as Record<string, string>).filter(([name]) =>
    TOOLCHAIN_VARIABLE.test(name),
  );
  const current = { path: process.env.PATH ?? '/usr/bin:/bin', variables: Object.fromEntries(variables) };
  if (known && !supersedes(current, known)) return known;
  if (remember) saved.write(current);
  return current;
}

function supersedes(current: ShellSettings, known: ShellSettings): boolean {
  const [now, before] = [foldersOf(current.path), foldersOf(known.path)];
  const richer = before.every((folder) => now.includes(folder)) && now.length > before.length;
  const personal = now.filter((folder) => !STOCK_FOLDER.test(folder));
  if (richer || personal.some((folder) => !before.includes(folder))) return true;
  // Only a person's word is taken for a toolchain having gone, or another coming first.
  return personal.length > 0 && isatty(0);
}
