import { lstatSync, readFileSync } from 'node:fs';
import { DEFAULT_PROFILE } from '../config/profiles.ts';
import type { Setup } from './backend.ts';
import { type Fields, parseFields } from './json-lines.ts';

const LARGEST_BYTES = 16 * 1024 * 1024;

/** The text of a file that a run may have replaced. A link, a pipe or a huge file reads as empty. */
export function readPlainFile(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= LARGEST_BYTES ? new TextDecoder().decode(readFileSync(path)) : '';
}

export function readJsonFile(path: string): Fields {
  return parseFields(readPlainFile(path)) ?? {};
}

export function noLoginMessage({ name, profile }: Setup, keyVariable: string): string {
  const command = `vp login ${name}${profile === DEFAULT_PROFILE ? '' : ` --profile ${profile}`}`;
  return `The profile "${profile}" has no ${name} login. Run: ${command} (or pass a key with -e ${keyVariable})`;
}
