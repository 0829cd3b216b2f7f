/** Splits `[name] [-- rest...]`. Commander drops the `--`, and with it the difference between `run claude` and `run -- claude`. */
export function splitName(words: string[]): { name?: string; rest: string[] } {
  const divider = process.argv.indexOf('--');
  const named = divider === -1 || words.length > process.argv.length - divider - 1;
  return named ? { name: words[0], rest: words.slice(1) } : { rest: words };
}
