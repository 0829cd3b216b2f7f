import type { Command } from 'commander';
import { listTokens, type Token } from '../../../board/embedded/tokens.ts';
import { localTime } from '../../../text/time.ts';
import { jsonOption, print, printJson, printTable } from '../../output.ts';
import { withEmbedded } from '../with-embedded.ts';

export function define(command: Command): void {
  command.addOption(jsonOption()).action((flags: { json?: boolean }) =>
    withEmbedded((store) => {
      const tokens = listTokens(store);
      if (flags.json) printJson(tokens);
      else if (tokens.length > 0) printTable(['ID', 'STATE', 'FOR', 'LAST USED', 'PROJECTS', 'NAME'], tokens.map(row));
      else print('There are no tokens. Create one with: vp board token create NAME');
    }),
  );
}

function row({ id, name, projects, person, lastUsedAt, revokedAt }: Token): string[] {
  const keys = projects.map(({ key }) => key).join(',');
  return [
    id.slice(0, 8),
    revokedAt ? 'revoked' : 'live',
    person ? 'person' : 'worker',
    lastUsedAt ? localTime(lastUsedAt) : 'never',
    keys,
    name,
  ];
}
