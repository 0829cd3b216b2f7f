import { lstatSync, readFileSync, renameSync, rmSync, type Stats, writeFileSync } from 'node:fs';
import { DEFAULT_PROFILE } from '../config/profiles.ts';
import type { Setup } from './backend.ts';
import { type Fields, parseFields } from './json-lines.ts';

const LARGEST_BYTES = 16 * 1024 * 1024;

/** What is at the path, without following a last link. Undefined too when a file or a loop stands in for a parent. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** The text of a file that a run may have replaced. A link, a pipe or a huge file reads as empty. */
export function readPlainFile(path: string): string {
  const stats = entryAt(path);
  return stats?.isFile() && stats.size <= LARGEST_BYTES ? new TextDecoder().decode(readFileSync(path)) : '';
}

export function readJsonFile(path: string): Fields {
  return parseFields(readPlainFile(path)) ?? {};
}

export function replaceJsonFile(path: string, content: Fields): void {
  const draft = `${path}.${process.pid}`;
  rmSync(draft, { force: true });
  writeFileSync(draft, JSON.stringify(content), { mode: 0o600 });
  renameSync(draft, path);
}

export function noLoginMessage({ name, profile }: Setup, keyVariable: string): string {
  const command = `vp login ${name}${profile === DEFAULT_PROFILE ? '' : ` --profile ${profile}`}`;
  return `The profile "${profile}" has no ${name} login. Run: ${command} (or pass a key with -e ${keyVariable})`;
}
