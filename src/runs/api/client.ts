// The `vp` of a sandbox. It is built on its own, and runs on whatever Node the run has.
import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { connect } from 'node:net';
import { basename, dirname } from 'node:path';
import { readCapped } from '../../board/read-capped.ts';
import { codeOf, messageOf } from '../../errors.ts';
import { FILE_FLAG, type Frame, LONGEST_INPUT, type Opening, TOKEN_VARIABLE } from './protocol.ts';

process.stdout.on('error', () => process.exit());
main(process.argv.slice(2)).catch((error) => fail(messageOf(error)));

async function main([path = '', ...words]: string[]): Promise<void> {
  const token = process.env[TOKEN_VARIABLE];
  if (!token) throw new Error(`${TOKEN_VARIABLE} is not set. This vp needs the environment that its run started with.`);
  const { args, file } = withoutFile(words);
  relay(path, { token, args, input: file === undefined ? '' : await readInput(file) });
}

/** Puts `-` in the place of the one file that a command names. */
function withoutFile(words: string[]): { args: string[]; file: string | undefined } {
  const args = [...words];
  const files: string[] = [];
  for (let place = 0; place < args.length && args[place] !== '--'; place++) {
    const [word = '', next] = args.slice(place);
    const [flag = ''] = word.split('=');
    if (word === '-') files.push(word);
    else if (!FILE_FLAG.test(flag)) continue;
    else if (flag !== word) {
      files.push(word.slice(flag.length + 1));
      args[place] = `${flag}=-`;
    } else if (next !== undefined) {
      files.push(next);
      args[++place] = '-';
    }
  }
  if (files.length > 1) throw new Error(`A command in a run reads one file at most, and got ${files.join(' and ')}.`);
  return { args, file: files[0] };
}

async function readInput(file: string): Promise<string> {
  const name = file === '-' ? 'the standard input' : file;
  const bytes = await readCapped(file === '-' ? process.stdin : createReadStream(file), LONGEST_INPUT).catch(
    (error) => {
      throw new Error(`Cannot read ${name}: ${messageOf(error)}`);
    },
  );
  if (!bytes) throw new Error(`Cannot send ${name}, which is over 1 MB. Shorten it.`);
  if (!isUtf8(bytes)) throw new Error(`Cannot send ${name}, which is not UTF-8 text. Convert it.`);
  return bytes.toString();
}

function relay(path: string, opening: Opening): void {
  // A socket's path is cut at about 100 bytes.
  process.chdir(dirname(path));
  const socket = connect(`./${basename(path)}`).setEncoding('utf8');
  let pending = '';
  let answered = false;
  let trouble = '';

  function read(text: string): void {
    const lines = (pending + text).split('\n');
    pending = lines.pop() ?? '';
    for (const line of lines) obey(JSON.parse(line));
  }

  function obey(frame: Frame): void {
    if ('out' in frame) process.stdout.write(frame.out);
    else if ('err' in frame) process.stderr.write(frame.err);
    else if ('exit' in frame) {
      answered = true;
      process.exitCode = frame.exit;
    } else {
      answered = true;
      process.stdin.pipe(socket.off('data', read)).pipe(process.stdout);
      socket.on('close', () => process.stdin.destroy());
    }
  }

  socket.on('data', read).on('error', (error) => {
    trouble = ` (${codeOf(error)})`;
  });
  socket.on('close', () => answered || fail(`The run's owner did not answer${trouble}. The run may have ended.`));
  socket.write(`${JSON.stringify(opening)}\n`);
}

function fail(message: string): void {
  process.stderr.write(`error: ${message}\n`);
  process.exitCode = 1;
}
