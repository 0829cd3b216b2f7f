import type { Card } from '../board/records.ts';
import { isAllowed, notAllowedMessage } from '../config/allowed-dirs.ts';
import { findPaths, type Paths } from '../config/paths.ts';
import { UserError } from '../errors.ts';
import type { WorkerEvent } from '../worker/events.ts';
import { type Receipt, receiptOf } from '../worker/landing/receipt.ts';
import { workOf } from '../worker/landing/work-of.ts';
import type { Acceptor } from '../worker/served/accepts.ts';
import type { AcceptFlags } from './accept.ts';
import { isClone } from './clones.ts';
import { type Desk, locate, needsCheckout } from './handed-over.ts';

/** Accepts with the settings that a card was worked with or, if another machine worked it, with the worker's own. */
export function createAcceptor(own: Desk & { flags: AcceptFlags }, emit: (event: WorkerEvent) => void): Acceptor {
  return {
    async reaches(card) {
      // No other worker fetches the branch, so the one that pushed it has to answer, or the request waits for ever.
      if (fromClone(card)) return true;
      try {
        const { repository, base } = await locate(deskFor(card), card);
        // A clone has no base of its own to land on.
        if (isClone(findPaths(), repository.root)) return false;
        return (await workOf(card, repository, base)).head !== undefined;
      } catch (error) {
        if (error instanceof UserError) return false;
        throw error;
      }
    },
    async accept(card, signal) {
      const receipt = fromClone(card);
      if (receipt) throw needsCheckout(card, receipt);
      // The board shows the diff of the commit that was handed over, so that is all that its request can mean.
      const { accept } = await import('./accept.ts');
      await accept(deskFor(card), { key: card.ideaId, seen: card.headSha, signal, emit, requireAllowed });
    },
  };

  /** The receipt of the commit in review, if this machine handed it over from a clone. */
  function fromClone({ ideaId, headSha }: Card): Receipt | undefined {
    const receipt = receiptOf(own, ideaId).read();
    return receipt && receipt.tip === headSha && isClone(findPaths(), receipt.repository) ? receipt : undefined;
  }

  function deskFor(card: Card): typeof own {
    const withheld = receiptOf(own, card.ideaId).read()?.method.withheld;
    if (!withheld) return own;
    const { env, fetch } = own.flags;
    const commands = Object.fromEntries(withheld.commands.map((name) => [name, own.flags[name]]));
    return { ...own, flags: { env, fetch, ...commands } };
  }
}

async function requireAllowed(paths: Paths, directory: string): Promise<void> {
  if (!isAllowed(paths, directory)) throw new UserError(notAllowedMessage(directory));
}
