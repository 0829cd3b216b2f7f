import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { PROJECT_ROOT } from '../support/scratch.js';
import { callsIn, commandOf } from './command-lines.js';
import { fullName } from './command-reference.js';

const everyNode = (node) => [node, ...(node.children ?? []).flatMap(everyNode)];
// The reference is generated, has no links, and is as long as all the rest.
const written = readdirSync(join(PROJECT_ROOT, 'docs')).filter((name) => /(?<!^commands)\.md$/.test(name));
const pages = new Map(
  ['README.md', ...written.map((name) => `docs/${name}`)].map((page) => [
    page,
    everyNode(fromMarkdown(readFileSync(join(PROJECT_ROOT, page), 'utf8'))),
  ]),
);
const all = (...types) =>
  [...pages].flatMap(([page, nodes]) => nodes.filter(({ type }) => types.includes(type)).map((node) => [page, node]));

/** As GitHub makes them. */
function anchorsOf(page) {
  const headings = readFileSync(join(PROJECT_ROOT, page), 'utf8')
    .replace(/^```.*?^```/gms, '')
    .match(/(?<=^#+ ).*/gm);
  return headings.map((text) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

const links = all('link', 'image')
  .filter(([, { url }]) => !/^\w+:/.test(url))
  .map(([page, { url }]) => {
    const [path, anchor] = url.split('#');
    return { page, target: path ? join(dirname(page), path) : page, anchor };
  });

test('every relative link and anchor resolves', () => {
  const resolves = ({ target, anchor }) =>
    existsSync(join(PROJECT_ROOT, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
  expect(links.length).toBeGreaterThan(pages.size);
  expect(links.filter((link) => !resolves(link))).toEqual([]);
});

test('the README links to every page', () => {
  const listed = links.filter(({ page }) => page === 'README.md').map(({ target }) => target);
  expect([...pages.keys()].filter((page) => page !== 'README.md' && !listed.includes(page))).toEqual([]);
});

const everyBelow = (command) => [command, ...command.commands.flatMap(everyBelow)];

function examplesOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.split('\nExamples:\n')[1]?.match(/\S.*/g) ?? [];
}

test('every command has an example, and each example parses as that command', async () => {
  const described = everyBelow(await createProgram(() => true, true)).filter(
    (command) => !command.parent || command.commands.length === 0,
  );
  const lines = described.map((command) => [fullName(command), examplesOf(command)]);
  expect(lines.filter(([, own]) => own.length === 0).map(([name]) => name)).toEqual([]);

  for (const [name, own] of lines) {
    const reached = [];
    for (const line of own) reached.push(await commandOf(line));
    if (name !== 'vp') expect(reached).toContain(name);
  }
});

test('every vp command in a code block parses', async () => {
  const calls = all('code')
    .filter(([, { lang }]) => ['sh', 'console', 'cron'].includes(lang))
    .flatMap(([page, { value }]) =>
      value
        .replaceAll('\\\n', ' ')
        .split('\n')
        .flatMap(callsIn)
        .map((call) => [page, call]),
    )
    // Only the vp in a run's sandbox has these.
    .filter(([, call]) => !/^vp (tool|mcp)\b/.test(call));
  const refused = [];
  for (const [page, call] of calls) await commandOf(call).catch(({ message }) => refused.push(`${page}: ${message}`));
  expect(calls.length).toBeGreaterThan(pages.size);
  expect(refused).toEqual([]);
});
