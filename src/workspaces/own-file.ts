// An agent that was lent a checkout may have left a link there, or be making one now.
import { closeSync, constants, fstatSync, openSync, readFileSync, realpathSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { UserError } from '../errors.ts';
import { visible } from '../text/plain.ts';

export function readOwnFile(root: string, name: string): Buffer {
  const descriptor = openOwnFile(root, name);
  try {
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export async function copyOwnFile(root: string, name: string, target: string): Promise<void> {
  const descriptor = openOwnFile(root, name);
  const how = constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE;
  await copyFile(`/dev/fd/${descriptor}`, target, how).finally(() => closeSync(descriptor));
}

export function requireOwnFile(root: string, name: string): void {
  closeSync(openOwnFile(root, name));
}

/** Follows links only as far as the checkout's own files. */
function openOwnFile(root: string, name: string): number {
  const path = join(root, name);
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    // Linux can say which file was opened, whatever has become of the link since.
    const real = realpathSync.native(process.platform === 'linux' ? `/proc/self/fd/${descriptor}` : path);
    const steps = relative(root, real).split('/');
    if (fstatSync(descriptor).isFile() && !steps.includes('..') && !steps.includes('.git')) return descriptor;
    throw new UserError(
      `${visible(path)} leads to ${visible(real)}, which is not a file of the checkout, so no run is given it. ` +
        'Put the file itself there, or mount it in your own config.',
    );
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}
