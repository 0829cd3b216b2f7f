// Vitest's global set-up. It starts an engine, or makes the ordinary user, when the first test asks for it.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startDocker, startPodman } from './sandboxes-engines.js';
import { makeImage } from './sandboxes-image.js';
import { makeUser } from './sandboxes-user.js';

export default async function setUp(project) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'vp-suite-')));
  chmodSync(folder, 0o755);
  const stops = [];
  const onStop = (stop) => stops.unshift(stop);
  const started = new Map();
  const services = {
    image: async () => makeImage(folder),
    user: () => makeUser(join(folder, 'user'), onStop),
    docker: async () => startDocker(join(folder, 'docker'), await service('image'), onStop),
    podman: async () => startPodman(join(folder, 'podman'), await service('image'), onStop),
    rootless: async () => startPodman(join(folder, 'rootless'), await service('image'), onStop, await service('user')),
  };

  function service(name) {
    if (!started.has(name)) started.set(name, services[name]());
    return started.get(name);
  }

  const server = createServer(async (request, response) => {
    const answer = await service(request.url.slice(1)).then(
      (value) => ({ value }),
      (error) => ({ error: `${error.stderr ?? error.message}`.slice(-1000) }),
    );
    response.end(JSON.stringify(answer));
  });
  await once(server.listen(join(folder, 'services')), 'listening');
  project.provide('sandboxServices', join(folder, 'services'));

  return async () => {
    server.close();
    await Promise.allSettled(started.values());
    for (const stop of stops) await stop();
    execFileSync('rm', ['-rf', folder]);
  };
}
