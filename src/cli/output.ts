import { Option } from 'commander';
import { oneLine, plain } from '../text/plain.ts';

export function jsonOption(): Option {
  return new Option('--json', 'print JSON');
}

/** Prints text that may come from a card or an agent. */
export function print(text: string): void {
  process.stdout.write(`${plain(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function printJson(value: unknown, indent = 2): void {
  // JSON leaves DEL and the C1 controls as they are, and terminals obey them.
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  process.stdout.write(`${JSON.stringify(value, null, indent).replace(/[\u007f-\u009f]/g, escaped)}\n`);
}

/** Prints aligned columns, each cell on one line. Put free text last, where its width disturbs nothing. */
export function printTable(header: string[], rows: string[][]): void {
  const lines = [header, ...rows].map((row) => row.map((cell) => oneLine(cell)));
  const widths = header.map((_, column) => lines.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const align = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  process.stdout.write(`${lines.map((row) => align(row).trimEnd()).join('\n')}\n`);
}

/** Prints labelled values under a heading, leaving out the empty ones. */
export function printFacts(facts: Record<string, string | null | undefined>): void {
  const given = Object.entries(facts).filter(([, value]) => value);
  const width = Math.max(...given.map(([label]) => label.length));
  for (const [label, value] of given) print(`  ${label.padEnd(width)}  ${oneLine(value ?? '', 2000)}`);
}
