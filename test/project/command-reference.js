import { createProgram } from '../../src/cli/program.ts';

/** Every command, parents first, with its code loaded. */
export async function allCommands() {
  const below = (command) => command.commands.flatMap((child) => [child, ...below(child)]);
  return below(await createProgram(() => true));
}

export function fullName(command) {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

export function renderReference(commands) {
  const intro = 'Generated from the program by `npm run docs`. Every command also takes `--help`.';
  return `${['# Commands', intro, ...commands.flatMap(renderCommand)].join('\n\n')}\n`;
}

function renderCommand(command) {
  const help = command.createHelp();
  const heading = `${command.parent.parent ? '###' : '##'} ${fullName(command)}`;
  const summary = `${cell(command.description()).replace(/\.$/, '')}.`;
  if (command.commands.length > 0) return [heading, summary];
  const options = command.options.filter((option) => !option.hidden);
  const rows = [
    ...command.registeredArguments.map((argument) => [argument.name(), help.argumentDescription(argument)]),
    ...options.map((option) => [option.flags, help.optionDescription(option)]),
  ].map(([term, meaning]) => [`\`${term.replaceAll('|', '\\|')}\``, cell(meaning)]);
  const table = renderTable(['Argument or option', 'Meaning'], rows);
  return [heading, summary, `\`\`\`\n${help.commandUsage(command)}\n\`\`\``, ...(rows.length > 0 ? [table] : [])];
}

// Padded as the formatter would, so that it leaves the page alone.
function renderTable(header, rows) {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  const lines = [header, widths.map((width) => '-'.repeat(width)), ...rows];
  return lines.map((row) => `| ${row.map((text, column) => text.padEnd(widths[column])).join(' | ')} |`).join('\n');
}

function cell(text) {
  return text.replace(/[|<*]/g, '\\$&').replaceAll('\n', ' ');
}
