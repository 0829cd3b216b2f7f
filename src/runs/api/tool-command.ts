import { once } from 'node:events';
import { z } from 'zod';
import { EXIT, UserError } from '../../errors.ts';
import { oneLine, plain } from '../../text/plain.ts';
import type { Opening } from './protocol.ts';
import type { Grant } from './reception.ts';
import { type Tool, toolsOf } from './tools.ts';
import type { Wire } from './wire.ts';

const USAGE = `Usage: vp tool NAME [JSON | -]

Example:
  vp tool report '{"kind":"progress","text":"The tests pass."}'
`;

/** `vp tool NAME [JSON]`: the tools, for an agent that has no MCP client. */
export async function callTool(grant: Grant, { args, input }: Opening, wire: Wire): Promise<number> {
  const tools = toolsOf(grant);
  const [, name = '--help', json = '{}', ...extra] = args;
  if (args.includes('--help') || args.includes('-h') || name === '--help') {
    await wire.send({ out: [USAGE, ...[...tools].map(describe)].join('\n') });
    return EXIT.ok;
  }
  const tool = tools.get(name);
  const refuse = (why: string): UserError => new UserError(`${why}\nRun: vp tool --help`, EXIT.usage);
  if (!tool) throw refuse(`There is no tool "${oneLine(name)}". This run has ${[...tools.keys()].join(', ')}.`);
  const given = extra.length === 0 ? parse(json === '-' ? input : json) : undefined;
  if (given === undefined) throw refuse(`The input of ${name} must be one JSON object, in one argument.`);
  const { data, error } = tool.input.safeParse(given);
  if (error) throw refuse(`The input of ${name} is not right:\n${plain(z.prettifyError(error).slice(0, 2000))}`);
  if (wire.closed.aborted) return EXIT.error;
  // A question may outlast the run, which must not wait for it.
  const reply = await Promise.race([tool.call(data), once(wire.closed, 'abort').then(() => '')]);
  await wire.send({ out: `${plain(reply)}\n` });
  return EXIT.ok;
}

function describe([name, { description, input }]: [string, Tool]): string {
  const { properties, required = [] } = z.toJSONSchema(input, { io: 'input' });
  const fields = Object.keys(properties ?? {}).map((field) => (required.includes(field) ? field : `${field}?`));
  return `${name} {${fields.join(', ')}}\n  ${description}\n`;
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
