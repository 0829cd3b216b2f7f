import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Document, isMap, isScalar, parseDocument } from 'yaml';
import { UserError } from '../errors.ts';
import { repositoryConfigFile } from './paths.ts';
import { findKey } from './spelling.ts';
import { PARSING, readText } from './yaml-file.ts';

const FORMAT = { lineWidth: 0, flowCollectionPadding: false };

/**
 * Sets commands in a repository's valid config, and keeps all else in it. An empty command counts as unset.
 * `copy` is added as a comment. Returns the file's path if it changed.
 */
export function writeCommands(root: string, commands: Record<string, string>, copy: string[]): string | undefined {
  const before = readText(repositoryConfigFile(root));
  const old = (before ?? '').replace(/\r\n?/g, '\n');
  let text = Object.keys(commands).length > 0 ? withValues(old, commands) : old;
  if (copy.length > 0 && !/^# copy:/m.test(text)) {
    const hint = ['Worktrees lack your ignored files. To give them these, which agents can then read:', 'copy:'];
    const comment = [...hint, ...copy.map((path) => `  - ${JSON.stringify(path)}`)].map((line) => `# ${line}\n`);
    text = `${text}${text.trim() ? '\n' : ''}${comment.join('')}`;
  }
  if (text === old) return undefined;
  return writeRepositoryFile(root, 'config.yaml', before?.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}

/** Writes a file under `.vibepod`, whole or not at all, and returns its path. */
export function writeRepositoryFile(root: string, name: string, text: string): string {
  const file = join(root, '.vibepod', name);
  // Whoever can commit could aim a link at any file of the user's.
  for (let path = file; path !== root; path = dirname(path)) {
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new UserError(`${path} is a symbolic link, and vp does not write through one. Edit ${file} yourself.`);
    }
  }
  mkdirSync(dirname(file), { recursive: true });
  rmSync(`${file}.new`, { force: true });
  writeFileSync(`${file}.new`, text, { flag: 'wx' });
  renameSync(`${file}.new`, file);
  return file;
}

function withValues(text: string, values: Record<string, string>): string {
  const document = parseDocument(text, PARSING);
  if (!isMap(document.contents)) {
    // Only comments so far, which may hang on an empty node.
    const given = Object.entries(values).filter(([, value]) => value);
    const added = given.length > 0 ? new Document(Object.fromEntries(given), PARSING).toString(FORMAT) : '';
    return `${text.replace(/^(\.\.\.|~|null)\s*$/gm, '').replace(/(?<=[^\n])$/, '\n')}${added}`;
  }
  for (const [name, value] of Object.entries(values)) {
    const key = document.contents.items
      .map((pair) => pair.key)
      .find((written) => isScalar(written) && findKey(String(written.value), [name]));
    const place = isScalar(key) ? key.value : name;
    const old = document.get(place, true);
    // An emptied block scalar would be written with its comment as its content.
    if (isScalar(old)) old.type = undefined;
    if (value || key) document.set(place, value);
  }
  return document.toString(FORMAT);
}
