import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inspectConfig, loadConfig } from '../../src/config/load.ts';
import { configuredCommand } from '../../src/config/repository-command.ts';
import { configFiles } from './config-files.js';

test('the environment beats the repository, which beats the user, and maps merge', () => {
  const { load } = configFiles({ VP_BOARD_URL: ' https://board.test/team/ ', VP_PROFILE: 'work' });
  const { config } = load(
    'board: {url: "http://old.test", token: abc}\nprofile: own\nverify: make\nidleSeconds: 5\n' +
      'agents: {claude: {model: a, env: {X: y}}}',
    'verify: npm test\nagents: {claude: {model: b}}',
  );
  expect(config).toMatchObject({
    board: { url: 'https://board.test/team', token: 'abc' },
    profile: 'work',
    verify: 'npm test',
    idleSeconds: 5,
    agents: { claude: { model: 'b', env: { X: 'y' } } },
  });
});

test.for([
  ['VP_BOARD_URL', 'localhost:3000', /^VP_BOARD_URL cannot be "localhost:3000".*http:\/\//],
  ['VP_BOARD_TOKEN', 'Bearer abc', /^VP_BOARD_TOKEN is not a valid token/],
  ['VP_PROFILE', '../x', /^VP_PROFILE cannot be "..\/x"/],
])('a bad %s is refused by name', ([name, value, message]) => {
  expect(configFiles({ [name]: value }).refusal('')).toMatch(message);
});

test.for([
  'board: {url: "http://other.test"}',
  'profile: work',
  'sandbox: none',
  'network: host',
  'host_ports: [22]',
  'VerifyOn: host',
  'limits: {processes: 9}',
  'logs: {keepDays: 1}',
  'providers: {x: {baseUrl: "http://other.test"}}',
  'agents: {claude: {command: [sh]}}',
  'agents: {claude: {image: other}}',
  'agents: {claude: {env: {ANTHROPIC_BASE_URL: "http://other.test"}}}',
  'agents: {claude: {mounts: [/etc]}}',
  'agents: {claude: {volumes: ["/etc:/x"]}}',
  'agents: {claude: {init: [env]}}',
  '<<: {sandbox: none}',
])('a repository cannot say %s', (text) => {
  expect(configFiles().refusal('', text)).toMatch(
    /app\/\.vibepod\/config\.yaml, line 1: A repository's config cannot set .* Move it to .*vibepod\/config\.yaml/,
  );
});

test('a repository can turn its overlay off, but not back on', () => {
  const { load } = configFiles();
  const overlay = (value) => `agents: {claude: {overlay: ${value}}}`;
  expect(load('', overlay(false)).config.agents.claude.overlay).toBe(false);
  expect(load(overlay(false), overlay(true)).config.agents.claude.overlay).toBe(false);
});

test("a repository's verify runs only in a sandbox, while the user's runs anywhere", () => {
  const { load } = configFiles();
  const { config } = load('verify: mine', 'verify: theirs');
  expect(configuredCommand(config, 'verify')).toBe('theirs');
  expect(() => configuredCommand({ ...config, sandbox: 'none' }, 'verify')).toThrow(/"theirs".*--verify/);
  expect(() => configuredCommand(load('verifyOn: host', 'verify: theirs').config, 'verify')).toThrow(/no sandbox/);
  expect(configuredCommand(load('verify: mine\nsandbox: none').config, 'verify')).toBe('mine');
});

test('mounts are resolved against the home, the config folder, or for volumes the repository', () => {
  const { load, home, configDir, repository } = configFiles();
  const text = 'agents: {a: {command: ~/bin/a -v, mounts: ["/opt/a/:RO", ~/b, "./c:/c:ro,z"], volumes: ./d:/d:rw}}';
  expect(load(text).config.agents.a).toMatchObject({
    command: [join(home, 'bin/a'), '-v'],
    mounts: [
      { source: '/opt/a', target: '/opt/a', writable: false },
      { source: join(home, 'b'), target: join(home, 'b'), writable: true },
      { source: join(configDir, 'c'), target: '/c', writable: false },
      { source: join(repository, 'd'), target: '/d', writable: true },
    ],
  });
});

test('a link in the repository cannot steer a volume elsewhere', () => {
  const { load, refusal, home, repository } = configFiles();
  load('');
  symlinkSync(home, join(repository, 'data'));
  expect(refusal('agents: {claude: {volumes: ["./data:/data"]}}')).toMatch(/"\.\/data" leads through a link/);
});

const PYTHON_DEFAULTS = `version: 1
auto_pull: true
network: vibepod-network
logging: {enabled: true}
proxy: {enabled: true, filter: {mode: open, allow: [a.test], deny: []}}
agents:
  claude: {enabled: true, image: "vibepod/claude:latest", auto_pull: null, env: {}, volumes: [], ports: [], init: []}
`;

test("the Python tool's defaults force no container, in either file", () => {
  const { config, notices } = configFiles().load(PYTHON_DEFAULTS, PYTHON_DEFAULTS);
  expect(config.network).toBeUndefined();
  expect(config.agents.claude).toEqual({ overlay: true, env: {}, mounts: [], init: [] });
  expect(notices).toHaveLength(2);
  expect(notices[0]).toContain('version, auto_pull, logging, proxy, agents.claude.enabled');
});

test('a proxy filter is refused only when it restricts traffic', () => {
  const { load, refusal } = configFiles();
  expect(refusal('proxy:\n  filter: {mode: allow}')).toMatch(/line 2: proxy.filter restricts traffic/);
  expect(refusal('proxy:\n  filter: {mode: Deny, deny: [a.test]}')).toMatch(/restricts traffic/);
  expect(load('proxy: {filter: {mode: deny, deny: []}}').notices).toHaveLength(1);
  expect(load('proxy: {enabled: no, filter: {mode: allow}}').notices).toHaveLength(1);
});

test('ignored keys are named once, and again when they change', () => {
  const { load, paths } = configFiles();
  load('version: 1');
  expect(loadConfig(paths).notices).toHaveLength(1);
  expect(loadConfig(paths).notices).toEqual([]);
  load('version: 1\nno_color: true');
  expect(loadConfig(paths).notices).toEqual([expect.stringContaining('no_color')]);
});

test('a config.yml is pointed out, and a config that is no file is refused', () => {
  const { load, write, paths, repository } = configFiles();
  load('');
  const file = join(repository, '.vibepod/config.yaml');
  rmSync(file);
  write(join(repository, '.vibepod/config.yml'), 'verify: make');
  expect(inspectConfig(paths, repository).notices).toEqual([expect.stringContaining('Rename it to config.yaml')]);
  symlinkSync(repository, file);
  expect(() => inspectConfig(paths, repository)).toThrow(/is not a file/);
});
