import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startDocker, startPodman } from '../../support/sandboxes-engines.js';
import { IMAGE, makeImage } from '../../support/sandboxes-image.js';
import { ROUNDS } from '../measure.js';
import { race } from '../race.js';

/** Needs root, for the private engines. Neither side has a network, which those engines cannot give. */
export default async function containers() {
  const folder = mkdtempSync(join(tmpdir(), 'vp-bench-'));
  const stops = [];
  try {
    const tar = makeImage(folder);
    const rows = [];
    for (const [kind, start] of Object.entries({ podman: startPodman, docker: startDocker })) {
      const env = await start(join(folder, kind), tar, (stop) => stops.unshift(stop));
      const peerOptions = {
        imageName: peerImage(kind, tar, env),
        network: 'none',
        containerUid: 0,
        containerGid: 0,
        userns: false,
        selinuxLabel: false,
      };
      const settings = { sandbox: kind, image: IMAGE, network: 'none' };
      rows.push(
        await race({
          label: `200 files, ${kind}`,
          target: '0.50 ×',
          kind,
          env,
          settings,
          peerOptions,
          rounds: Math.min(ROUNDS, 3),
        }),
      );
    }
    return rows;
  } finally {
    for (const stop of stops) await stop();
    execFileSync('rm', ['-rf', folder]);
  }
}

/** The same files, with an entrypoint that waits, as the peer expects. A bare `sleep` would cost it ten seconds a stop. */
function peerImage(kind, tar, env) {
  const name = 'localhost/vp-peer:latest';
  const changes = [
    `ENTRYPOINT ${JSON.stringify(['sh', '-c', 'trap exit TERM; sleep infinity & wait'])}`,
    'ENV PATH=/usr/bin:/bin',
  ].flatMap((change) => ['--change', change]);
  execFileSync(kind, ['import', ...changes, tar, name], {
    env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin', ...env },
    stdio: 'pipe',
  });
  return name;
}
