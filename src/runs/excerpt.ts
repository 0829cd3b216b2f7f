// Together a little under what a board keeps of verify output, so that it cuts nothing more.
const HEAD = 2000;
const TAIL = 13_900;

/** The start and the end of a stream of text, in constant memory. */
export class Excerpt {
  #head = '';
  #tail = '';
  #length = 0;

  add(text: string): void {
    const room = HEAD - this.#head.length;
    this.#length += text.length;
    // A slice would keep the whole of a huge string alive.
    if (room > 0) this.#head += structuredClone(text.slice(0, room));
    this.#tail = text.length - room >= TAIL ? text.slice(-TAIL) : (this.#tail + text.slice(room)).slice(-TAIL);
  }

  toString(): string {
    const omitted = this.#length - this.#head.length - this.#tail.length;
    return (this.#head + (omitted > 0 ? `\n[… ${omitted} characters omitted …]\n` : '') + this.#tail).toWellFormed();
  }
}

/** The last lines that say anything. */
export function lastLines(text: string, lines: number): string {
  const spoken = text.split('\n').filter((line) => line.trim());
  return spoken.slice(-lines).join('\n').slice(-4000).toWellFormed();
}
