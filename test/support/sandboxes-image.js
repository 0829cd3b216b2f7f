// A small image made from this machine's own programs, so that no test needs a registry.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const IMAGE = 'localhost/vp-test:latest';
export const IMAGE_SETTINGS = ['ENTRYPOINT ["/entrypoint"]', 'ENV PATH=/opt/image/bin:/usr/bin:/bin'];

const PROGRAMS = `sh bash git find xargs grep sed awk basename cat chmod chown cmp comm cp cut date dd df dirname du echo env
  expr false flock head id kill ln ls mkdir mkfifo mktemp mv nohup od printenv printf pwd readlink realpath rm rmdir seq setsid
  sha256sum sleep sort stat stty sync tail tee test timeout touch tr true truncate tty uname uniq wc whoami yes`;

const BUILD = String.raw`
set -e
mkdir -p usr/bin usr/lib usr/lib64 usr/share etc opt/image/bin root
mkdir -m 1777 tmp
ln -s usr/bin bin; ln -s usr/lib lib; ln -s usr/lib64 lib64
for name; do cp -L "$(PATH=/usr/bin:/bin which "$name")" usr/bin/; done
libraries=$(ldd usr/bin/* | grep -o '[[:space:]]/[^ :]*' | sort -u)
# The agent programs need these beside the C library.
libc=$(dirname $(echo "$libraries" | grep -m1 '/libc\.so'))
for file in $libraries $(ls $libc/libm.so.* $libc/libdl.so.* $libc/librt.so.* $libc/libpthread.so.* $libc/libgcc_s.so.*); do
  mkdir -p ".$(dirname "$file")"; cp -L "$file" ".$file"
done
helpers=$(/usr/bin/git --exec-path)
mkdir -p ".$helpers"; ln -s /usr/bin/git ".$helpers/git"
cp "$helpers"/git-sh-setup "$helpers"/git-sh-i18n "$helpers"/git-submodule ".$helpers"
ln -s git usr/bin/git-upload-pack
cp -r /usr/share/git-core usr/share/
echo root:x:0:0::/root:/bin/sh >etc/passwd; echo root:x:0: >etc/group
printf '#!/bin/sh\necho "from the image"\n' >opt/image/bin/image-tool
# Like the published agent images' entrypoints, it needs root and splits its arguments again.
printf '#!/bin/sh\nchown 1:1 /root || exit 99\nexec sh -c "$*"\n' >entrypoint
chmod +x entrypoint opt/image/bin/image-tool
tar --owner=0 --group=0 -cf ../image.tar .
`;

/** Returns the path of the image's tar. */
export function makeImage(folder) {
  const script = `umask 022; mkdir image; cd image\n${BUILD}`;
  execFileSync('sh', ['-c', script, 'sh', ...PROGRAMS.split(/\s+/)], { cwd: folder, stdio: 'pipe' });
  return join(folder, 'image.tar');
}
