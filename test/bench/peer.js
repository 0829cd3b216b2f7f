// Drains cards the peer's way: it has no board, so this loops over it in one process.
import { run } from '@ai-hero/sandcastle';

const { kind, options, repo, script, branches, log } = JSON.parse(process.argv[2]);
const name = kind === 'bubblewrap' ? 'bwrap' : kind;
const provider = (await import(`@ai-hero/sandcastle/sandboxes/${name}`))[name];
const agent = {
  name: 'script',
  env: {},
  captureSessions: false,
  parseStreamLine: () => [],
  buildPrintCommand: () => ({ command: script }),
};

for (const branch of branches) {
  const where = { branchStrategy: { type: 'branch', branch }, logging: { type: 'file', path: log } };
  const { commits } = await run({ cwd: repo, agent, sandbox: provider(options), prompt: 'do it', ...where });
  if (commits.length !== 1) throw new Error(`The peer made ${commits.length} commits on ${branch}.`);
}
