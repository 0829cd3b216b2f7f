import { createReadStream } from 'node:fs';
import { MAX_BODY_BYTES, tooLarge } from '../../board/clean.ts';
import { readCapped } from '../../board/read-capped.ts';
import { expandPath } from '../../config/paths.ts';
import { messageOf, UserError } from '../../errors.ts';

/** A text for a card, from a file or, for `-`, from stdin. */
export async function readText(name: string, file: string): Promise<string> {
  try {
    const bytes = await readCapped(file === '-' ? process.stdin : createReadStream(expandPath(file)), MAX_BODY_BYTES);
    if (bytes) return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    const source = file === '-' ? 'stdin' : file;
    throw new UserError(`Cannot read the ${name} from ${source} (${messageOf(error)}). Give a UTF-8 text file.`);
  }
  throw tooLarge();
}
