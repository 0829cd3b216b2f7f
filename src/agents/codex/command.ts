const WRAPPED = /^(?:(?:\/usr)?\/bin\/)?(?:ba|da|z)?sh -l?c (.+)$/s;
const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|([^\s'"\\]+)/gsy;

/** The script in Codex's `/bin/bash -c 'script'`. Anything else is returned whole, so that nothing is hidden. */
export function unwrapped(command: string): string {
  const quoted = WRAPPED.exec(command)?.[1] ?? '';
  const pieces = [...quoted.matchAll(PIECE)];
  if (!quoted || pieces.map(([piece]) => piece).join('') !== quoted) return command;
  return pieces.map(([, single, double, bare]) => single ?? bare ?? double?.replace(/\\([$`"\\])/g, '$1')).join('');
}
