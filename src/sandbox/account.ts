import { userInfo } from 'node:os';

export interface Account {
  name: string;
  uid: number;
  gid: number;
  home: string;
}

export function ownAccount(home: string): Account {
  return { name: ownName(), uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0, home };
}

/** A sandbox's /etc/passwd. Git, ssh and many runtimes refuse to work for a user who has no entry. */
export function passwdOf({ name, uid, gid, home }: Account): string {
  return [
    `${name}:x:${uid}:${gid}::${home}:/bin/sh\n`,
    uid === 0 ? '' : 'root:x:0:0::/root:/bin/sh\n',
    'nobody:x:65534:65534::/nonexistent:/bin/false\n',
  ].join('');
}

export function groupOf({ name, gid }: Account): string {
  return `${gid === 0 ? '' : `${name}:x:${gid}:\n`}root:x:0:\nnogroup:x:65534:\n`;
}

function ownName(): string {
  try {
    return userInfo().username;
  } catch {
    // The host has no entry for this user either.
    return 'vp';
  }
}
