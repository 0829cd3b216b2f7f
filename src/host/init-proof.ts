import { userConfigFile } from '../config/paths.ts';
import { UserError } from '../errors.ts';
import type { Site } from '../worker/shift.ts';
import { type Rig, scrubberFor } from '../worker/steps/context.ts';
import { furnish } from '../worker/steps/furnish.ts';
import { describeFailure, type Ran } from '../worker/steps/run.ts';
import { verifyCommit } from '../worker/steps/verify.ts';
import { type Errand, errorOf } from './errand.ts';

const NOT_FOUND = 127;

/** Runs setup and verify as a card's attempt would. Rejects with what to change. */
export async function prove({ paths }: Errand, rig: Rig, envFiles: string[]): Promise<void> {
  const { site, worktree } = rig;
  const { verify, sandbox } = site;
  // Verify's own setup proves the agent's, unless the two run in different places.
  if (verify?.sandbox !== sandbox) {
    const failed = await site.worktrees.withScratch(worktree.base, sandbox, (scratch) =>
      furnish(rig, scratch, sandbox),
    );
    if (failed) throw failure('setup', failed);
  }
  const ran = verify && (await verifyCommit(rig, verify, worktree.base, ''));
  if (ran && (ran.cutShort || !ran.run.result.ok)) throw failure(ran.kind, ran);

  function failure(name: 'setup' | 'verify', ran: Ran): UserError {
    if (ran.cutShort) return errorOf(ran.cutShort);
    const what = describeFailure(name, scrubberFor(rig)((name === 'setup' ? site.setup : verify?.command) ?? ''), ran);
    const advice =
      ran.run.exit.code === NOT_FOUND ? missingProgram(site) : name === 'setup' ? setupAdvice() : verifyAdvice();
    return new UserError(
      `${what}\n${advice}\nLook around with vp shell, or change the command with vp init --${name} "COMMAND".`,
    );
  }

  function setupAdvice(): string {
    const offline = site.config.network === 'none' ? ', and with the network set to none' : '';
    return (
      `Setup runs on the committed files, without your home folder${offline}. ` +
      `A private registry's address and token go under repositories in ${userConfigFile(paths)}.`
    );
  }

  function verifyAdvice(): string {
    const lacking = envFiles.filter((path) => !site.copies.entries.includes(path));
    const files = lacking.length > 0 ? `ignored files (${lacking.join(', ')})` : 'ignored files';
    return (
      `That was on the base, so every task would fail. If it passes in your checkout, it may need uncommitted changes, a submodule to be initialised, ${files} ` +
      `listed under copy in .vibepod/config.yaml, or a local service listed under hostPorts in ${userConfigFile(paths)}.`
    );
  }
}

function missingProgram({ sandbox }: Site): string {
  return sandbox.kind === 'podman' || sandbox.kind === 'docker'
    ? 'A program is missing from the image. Install it in .vibepod/overlay/Dockerfile, or with the setup command.'
    : 'A program is missing. Install it on this machine and put it on your PATH, or install it with the setup command.';
}
