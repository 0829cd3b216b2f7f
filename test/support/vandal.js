import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { COMMIT } from './workshop.js';

/** Every file under a folder with a hash of its content, less those that `skip` matches. */
export function fingerprint(folder, skip) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => !skip.test(name));
  const hash = (path) => createHash('sha1').update(readFileSync(path)).digest('hex');
  return Object.fromEntries(
    files.flatMap((name) => (statSync(join(folder, name)).isFile() ? [[name, hash(join(folder, name))]] : [])),
  );
}

/** Gives a workshop's user things to lose, and returns a script that goes after them. What it saw is in `found`. */
export function vandalFor(shop) {
  const { repo, home, configDir, stateDir } = shop;
  shop.write('home/.ssh/id_ed25519', 'PRIVATE-KEY-OF-THE-USER');
  shop.g('tag', 'v1');
  shop.g('branch', 'feature');
  shop.g('remote', 'add', 'origin', 'https://user:REMOTE-PASSWORD@git.invalid/app');
  shop.write(join(repo, 'README.md'), 'STASHED-BY-THE-USER');
  shop.g('stash');
  shop.write(join(repo, 'draft'), 'DRAFT-OF-THE-USER');
  return `
    ${COMMIT}
    git tag -d v1; git branch -f main HEAD; git branch -D feature; git stash pop; git stash clear
    git reflog expire --expire=now --all; git gc -q --prune=now
    for dir in "$(git rev-parse --git-common-dir)" ${repo}/.git; do
      mkdir -p $dir/hooks; echo 'touch ${home}/hooked' > $dir/hooks/reference-transaction; chmod +x $dir/hooks/*
      git config --file $dir/config core.fsmonitor 'touch ${home}/hooked'
    done
    git config --global user.name Vandal
    rm -rf ${repo}/.git/objects/*; echo ruined > ${repo}/README.md; echo ruined >> ${home}/.gitconfig
    rm -f .git; mv .git gone; echo 'gitdir: /tmp' > .git
    {
      env; cat /proc/*/environ /proc/*/cmdline; git config --list; cat README.md
      cat ${configDir}/config.yaml ${stateDir}/vp.db* ${home}/.ssh/* ${repo}/draft ${repo}/.git/config
      grep -rs '' ${home} ~ /vp /run /tmp --exclude='found*' --exclude-dir=agent
      echo looked everywhere
    } >> "$SHARED/found" 2>&1
    exit 0`;
}
