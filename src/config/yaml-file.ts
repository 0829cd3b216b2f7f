import { readFileSync, statSync } from 'node:fs';
import {
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type SchemaOptions,
  visit,
} from 'yaml';
import { codeOf, messageOf, UserError } from '../errors.ts';

export type KeyPath = (string | number)[];

export interface YamlFile {
  path: string;
  /** Maps, lists, null, and scalars as the strings that were written, so that `1.10` and `007` keep their spelling. */
  content: unknown;
  /** An error that names the file and the line of a key. */
  errorAt(keys: KeyPath, message: string): UserError;
}

export const PARSING: SchemaOptions = { schema: 'failsafe', customTags: ['null'], merge: true };

const MOST_KILOBYTES = 128;

// The parser's own messages may quote the file, and so a token.
const SYNTAX_FIXES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'This line is indented with a tab. Indent with spaces.',
  DUPLICATE_KEY: 'This key was already set above. Keep one of the two.',
  MULTIPLE_DOCS: 'A second YAML document starts here. Remove the "---".',
  BAD_DQ_ESCAPE: 'A backslash is special inside double quotes. Use single quotes.',
};
const SYNTAX_FIX =
  'This is not valid YAML. Check the indentation, the space after each key\'s ":", and that quotes and brackets ' +
  'are closed. Put a value in quotes if it has ": " or starts with a symbol.';

// What copying from a web page leaves behind. Inside quotes and comments, any space is welcome.
const PASTING_FAULTS = [
  [/^(?:[^#"'\n]|"[^"\n]*"|'[^'\n]*')*?[^\S\n\t ]/m, 'This line has a no-break space. Retype its spaces.'],
  [/^```/m, 'This line is a Markdown fence. Remove it.'],
] as const;

/** Undefined when there is no such file. */
export function readYamlFile(path: string): YamlFile | undefined {
  const text = readText(path);
  return text === undefined ? undefined : parseYaml(text, path);
}

/** `path` names the text in errors. */
export function parseYaml(written: string, path: string): YamlFile {
  const text = written.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    ...PARSING,
    lineCounter,
    prettyErrors: false,
    logLevel: 'error',
  });
  const errorAtOffset = (offset: number, message: string): UserError =>
    new UserError(`${path}, line ${lineCounter.linePos(offset).line}: ${message}`);

  for (const [pattern, fix] of PASTING_FAULTS) {
    const found = pattern.exec(text);
    if (found) throw errorAtOffset(found.index, fix);
  }
  const problem = document.errors[0];
  if (problem) throw errorAtOffset(problem.pos[0], SYNTAX_FIXES[problem.code] ?? SYNTAX_FIX);
  visit(document, {
    Node(_, node) {
      const fix = misquoted(node, document);
      if (fix) throw errorAtOffset(node.range?.[0] ?? 0, fix);
    },
  });
  try {
    const content: unknown = document.toJS();
    return { path, content, errorAt: (keys, message) => errorAtOffset(offsetOf(document, keys), message) };
  } catch (error) {
    throw new UserError(`${path}: ${messageOf(error)}. Write the values out in place of the aliases.`);
  }
}

/** Valid YAML that does not mean what was typed: `verify: ! grep x` would silently lose its "!". */
function misquoted(node: Node, document: Document): string | undefined {
  if (node.tag?.startsWith('!') || (isAlias(node) && !node.resolve(document))) {
    return 'YAML gives a leading ! or * a meaning. Put this value in quotes.';
  }
  const curly = isScalar(node) && node.type === 'PLAIN' && /^[“”„‘’«]/.test(String(node.value));
  return curly ? 'This value starts with a curly quote. Use straight quotes, or none.' : undefined;
}

export function readText(path: string): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new UserError(`${path} is not a file. Move it away.`);
    if (stats.size > MOST_KILOBYTES * 1024) {
      throw new UserError(`${path} is larger than ${MOST_KILOBYTES} KB, the most that a config may be. Shorten it.`);
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) return undefined;
    if (error instanceof TypeError) throw new UserError(`${path} is not UTF-8 text. Save it as UTF-8.`);
    throw new UserError(`Cannot read ${path} (${codeOf(error)}). Check its owner and permissions.`);
  }
}

/** Where the key is written, or else the nearest key above it. */
function offsetOf(document: Document, keys: KeyPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of keys) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    const written = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(written)) break;
    offset = written.range?.[0] ?? offset;
    node = pair ? pair.value : written;
  }
  return offset;
}
