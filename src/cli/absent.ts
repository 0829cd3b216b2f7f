// Words that people bring from the Python vp or from habit. The nearest spelling would mislead: --no-push is not --push.
const INSTEAD = new Map([
  ['version', 'Did you mean vp --version?'],
  ['provider', 'Model endpoints go under "providers" in config.yaml, and --provider chooses one.'],
  ['-w', 'Name the repository with --repo.'],
  ['--no-push', 'Leave it out: only --push and --pr push.'],
  ['--instance', 'Leave it out: --name tells two workers apart.'],
  ['--require-fetch', 'Leave it out: the base is fetched before each task, and work goes on if that fails.'],
]);

/** Commander's error, with what to do instead of an unknown word in the place of its guess. */
export function explainAbsent(error: string): string {
  const [unknown, word = ''] = /^error: unknown (?:command|option) '([^'=]+).*/.exec(error) ?? [];
  return INSTEAD.has(word) ? `${unknown}\n(${INSTEAD.get(word)})\n` : error;
}
