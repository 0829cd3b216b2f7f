import { stripVTControlCharacters } from 'node:util';

// Control characters other than newline and tab, and the marks that reorder a line on screen.
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text that cannot drive a terminal. */
export function plain(text: string): string {
  // Nearly all text is plain already, and every escape sequence starts with a control character.
  return text.search(UNSAFE) < 0 ? text : stripVTControlCharacters(text).replace(UNSAFE, '');
}

/** The same for text under review, where nothing may be hidden: each such character is spelled out. */
export function visible(text: string): string {
  const spelled = (character: string): string =>
    `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`;
  return text.replace(UNSAFE, (character, at: number) =>
    text.startsWith('\r\n', at) ? character : spelled(character),
  );
}

/** Plain text on one line, cut to `width` characters. */
export function oneLine(text: string, width = 200): string {
  if (text.length <= width && /^[!-~]+( [!-~]+)*$/.test(text)) return text;
  const characters = [
    ...plain(text.slice(0, width * 8))
      .replace(/\s+/g, ' ')
      .trim(),
  ];
  return characters.length > width ? `${characters.slice(0, width - 1).join('')}…` : characters.join('');
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}
