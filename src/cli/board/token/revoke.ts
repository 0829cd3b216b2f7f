import type { Command } from 'commander';
import { listTokens, revokeToken } from '../../../board/embedded/tokens.ts';
import { withoutCredentials } from '../../../config/board-address.ts';
import { UserError } from '../../../errors.ts';
import { jsonOption, print, printJson } from '../../output.ts';
import { nonBlank } from '../../values.ts';
import { withEmbedded } from '../with-embedded.ts';

export function define(command: Command): void {
  command
    .argument('<token>', "the token's name, or its id as the list shows it", nonBlank)
    .addOption(jsonOption())
    .action((reference: string, flags: { json?: boolean }) =>
      withEmbedded((store) => {
        const named = listTokens(store).filter(({ id, name }) => [name, id, id.slice(0, 8)].includes(reference));
        const [token = named[0], other] = named.filter(({ revokedAt }) => !revokedAt);
        if (other)
          throw new UserError(`Several tokens are called "${reference}". Give an id from: vp board token list`);
        if (!token) {
          const shown = reference.startsWith('vbp_') ? withoutCredentials(reference) : reference;
          throw new UserError(`No token has the name or id "${shown}". See them with: vp board token list`);
        }
        const revoked = revokeToken(store, token.id);
        if (flags.json) printJson(revoked);
        else print(`Revoked the token ${revoked.name}.`);
      }),
    );
}
