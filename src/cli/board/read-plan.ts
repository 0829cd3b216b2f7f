import { createReadStream } from 'node:fs';
import type { PlannedCard } from '../../board/plans/plan.ts';
import { readCapped } from '../../board/read-capped.ts';
import { expandPath } from '../../config/paths.ts';
import { messageOf, UserError } from '../../errors.ts';

const MOST_KILOBYTES = { yaml: 8192, markdown: 256 };
const LIKE_YAML =
  /^(?:[ \t]*(?:(?:#|---).*)?\n)*[ \t]*(?:[{[]\s*["{]|(?:cards|tasks):\s*(?:\[\]|-(?!\s*\[))|- +\w+:\s)/i;

/** From a file or, for `-`, from stdin. The name's ending gives the format, and otherwise the first lines do. */
export async function readPlan(file: string): Promise<PlannedCard[]> {
  const source = file === '-' ? 'stdin' : file;
  const text = await read(file, source);
  const isYaml = /\.(ya?ml|json)$/i.test(file) || (!/\.(md|markdown)$/i.test(file) && LIKE_YAML.test(opening(text)));
  if (isYaml) return (await import('../../board/plans/yaml.ts')).readYamlPlan(text, source);
  if (Buffer.byteLength(text) > MOST_KILOBYTES.markdown * 1024) throw tooLarge(source);
  const cards = (await import('../../board/plans/markdown.ts')).readMarkdownPlan(text, source);
  if (cards.length > 0) return cards;
  throw new UserError(`${source} has no cards. Write each as "- [ ] TITLE", or in YAML as a list under "cards:".`);
}

function opening(text: string): string {
  return text.slice(0, 4096).replace(/\r\n?/g, '\n');
}

async function read(file: string, source: string): Promise<string> {
  try {
    const stream = file === '-' ? process.stdin : createReadStream(expandPath(file));
    const bytes = await readCapped(stream, MOST_KILOBYTES.yaml * 1024);
    if (bytes) return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    throw new UserError(`Cannot read the plan from ${source} (${messageOf(error)}). Give a UTF-8 text file.`);
  }
  throw tooLarge(source);
}

function tooLarge(source: string): UserError {
  const { yaml, markdown } = MOST_KILOBYTES;
  return new UserError(
    `${source} is too large: a plan is at most ${yaml} KB of YAML or ${markdown} KB of Markdown. Split it.`,
  );
}
