import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ENGINES, IS_ROOT, need } from '../support/sandboxes.js';
import { owning } from '../support/sandboxes-owner.js';

const AUTO = { sandbox: 'auto', agents: {} };
const noDocker = (machine) => ({ DOCKER_HOST: `unix://${machine.root}/no-docker.sock` });

/** Starts the owner on a machine where these files cannot be run or opened. */
function without(context, files) {
  need(context, !IS_ROOT && 'needs root, to hide programs');
  const hide = `for file in ${files}; do [ ! -e $file ] || mount --bind -o ro /etc/passwd $file; done; exec "$@"`;
  return { through: ['unshare', '--mount', 'sh', '-c', hide, 'sh'] };
}

test('auto takes bubblewrap for a program on the host, and a container when the config or the program asks', async (context) => {
  const machine = await owning(context, 'podman');
  const choose = (config, agent) =>
    machine.choose({ config: { ...AUTO, ...config }, agent, host: { env: noDocker(machine) } });
  const agent = { defaultImage: machine.image };
  expect(await choose({}, agent)).toMatchObject({ kind: 'bubblewrap', notices: [] });
  expect(await choose({ agents: { mine: { image: machine.image } } })).toMatchObject({
    description: `podman with image ${machine.image}`,
  });
  const onlyInImage = { ...agent, program: 'image-tool' };
  expect(await choose({}, onlyInImage)).toMatchObject({
    kind: 'podman',
    notices: [expect.stringContaining('not found')],
  });
  expect(await choose({}, onlyInImage)).toMatchObject({ kind: 'podman', notices: [] });
  const { notices } = await machine.choose({
    ...{ config: AUTO, host: { env: noDocker(machine) }, request: { dryRun: true } },
    agent: { program: 'absent', defaultImage: '127.0.0.1:1/agent' },
  });
  expect(notices).toEqual([
    expect.stringMatching(/^Using podman\. .*not found/s),
    expect.stringMatching(/^Would pull/),
  ]);
});

test('with no sandbox installed, auto exits 3 with the line that installs one', async (context) => {
  const host = without(context, '/usr/bin/bwrap /usr/bin/podman /usr/bin/docker /usr/local/bin/docker');
  const machine = await owning(context, 'bubblewrap');
  const { error } = await machine.launch('echo ran', { config: AUTO, agent: { defaultImage: 'localhost/none' }, host });
  expect(error).toMatchObject({
    exitCode: 3,
    message: expect.stringMatching(/Run: .* bubblewrap slirp4netns\n.*docker.*\n.*podman/),
  });
});

test.for([
  ['/usr/bin/slirp4netns', /needs slirp4netns\. Run: .*--network none/],
  ['/dev/net/tun', /needs \/dev\/net\/tun.*--network none/],
])(
  "without %s, bubblewrap refuses the default network rather than use the host's",
  async ([file, message], context) => {
    const host = without(context, file);
    const machine = await owning(context, 'bubblewrap');
    const { error } = await machine.launch('echo ran', { config: { network: undefined }, host });
    expect(error).toMatchObject({ exitCode: 3, message: expect.stringMatching(message) });
  },
);

test('a sandbox that cannot do what is asked says what to change', async (context) => {
  const machine = await owning(context, 'docker');
  const refusal = async (options) => (await machine.choose(options)).error;
  expect(await refusal({ host: { env: noDocker(machine) } })).toMatchObject({
    exitCode: 3,
    message: expect.stringMatching(/^docker does not answer.*Start Docker/),
  });
  expect((await refusal({ config: { agents: {} } })).message).toContain('Set agents.mine.image');
  expect((await refusal({ agent: { program: 'absent' } })).message).toContain('has no program "absent"');
  expect((await refusal({ config: { network: 'absent-net' } })).message).toContain('absent-net');
  expect((await refusal({ config: { sandbox: 'bubblewrap', network: 'db' } })).message).toContain('cannot join');
  expect((await refusal({ config: { sandbox: 'none' }, agent: { program: 'absent' } })).message).toContain('not found');
});

test.for(ENGINES)(
  '%s pulls a missing image, but never in a dry run and never one of localhost/',
  async (kind, context) => {
    const machine = await owning(context, kind);
    let connections = 0;
    const registry = createServer((_, response) => response.writeHead(404).end()).on('connection', () => connections++);
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => registry.close());
    const image = `127.0.0.1:${registry.address().port}/agent:1`;
    const choose = (image, request) => machine.choose({ config: { agents: { mine: { image } } }, request });

    expect(await choose('localhost/absent')).toMatchObject({
      notices: [],
      error: { message: expect.stringContaining('Build it') },
    });
    expect(await choose(image, { dryRun: true })).toMatchObject({
      kind,
      notices: [`Would pull ${image} with ${kind}.`],
    });
    expect(connections).toBe(0);
    expect((await choose(image)).error.message).toContain(`could not pull ${image}`);
    expect(connections).toBeGreaterThan(0);
  },
);

test.for(ENGINES)(
  '%s builds an overlay once per content, whatever its path and however many ask',
  async (kind, context) => {
    const machine = await owning(context, kind);
    function checkout(name, word, folder = '.vibepod/overlay') {
      machine.write(join(name, folder, 'word'), `${word} ${machine.root}\n`);
      machine.write(join(name, folder, 'Dockerfile'), '\uFEFFCOPY word /word\r\n');
      return { repositoryRoot: join(machine.root, name) };
    }
    const read = (request) => machine.launch('cat /word', { request });
    const [here, there] = [checkout('here', 'shared'), checkout('there', 'shared')];

    expect((await machine.choose({ request: { ...here, dryRun: true } })).notices).toEqual([
      expect.stringMatching(/^Would build/),
    ]);
    const both = await Promise.all([read(here), read(there)]);
    expect(both.map(({ stdout }) => stdout)).toEqual(Array(2).fill(`shared ${machine.root}\n`));
    expect(both.flatMap(({ notices }) => notices)).toEqual([expect.stringMatching(/^Building/)]);
    expect((await read(checkout('here', 'own', '.vibepod/overlay/mine'))).stdout).toMatch(/^own/);

    const dockerfile = 'there/.vibepod/overlay/Dockerfile';
    machine.write(dockerfile, 'COPY absent /absent\n');
    expect((await read(there)).error.message).toMatch(/did not build[\s\S]*absent/);
    machine.write(dockerfile, 'FROM localhost/other\n');
    expect((await read(there)).error.message).toContain('has a FROM line');
    expect((await machine.choose({ request: { ...there, overlay: false, dryRun: true } })).description).not.toContain(
      'overlay',
    );
  },
);
