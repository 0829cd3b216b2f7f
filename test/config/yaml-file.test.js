import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { UserError } from '../../src/errors.ts';
import { configFiles } from './config-files.js';

const CLEAN = `board:
  url: http://board.test/team
sandbox: podman
hostPorts: [5432]
sessionExitSeconds: 0.5
limits:
  memory: 4g
agents:
  claude:
    overlay: false
    init: [echo café]
`;

test.for([
  ['a BOM', `\ufeff${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['a no-break space in a comment', `# note\u00a0: a\n${CLEAN}`],
  ['trailing spaces and tabs', CLEAN.replaceAll('\n', ' \t\n')],
  ['a tab after the colon', CLEAN.replaceAll(': ', ':\t')],
  ['document marks', `---\n${CLEAN}...\n`],
  ['snake_case', CLEAN.replace('hostPorts', 'host_ports').replace('ExitSeconds', '_exit_seconds')],
  ['other letter case', CLEAN.replace('sandbox: podman', 'Sandbox: Podman')],
  ['No for false', CLEAN.replace('false', 'No')],
  ['quoted numbers and no brackets', CLEAN.replace('[5432]', '"5432"').replace('0.5', "'.5'")],
  ['a duration for seconds', CLEAN.replace('0.5', '0m 0.5s')],
  ['a trailing slash', CLEAN.replace('/team', '/team/')],
  ['a longer unit', CLEAN.replace('4g', '4 GB')],
  ['empty sections', `${CLEAN}logs:\nproviders: ~\nverify:\nnetwork: null\n`],
  ['a merge key', CLEAN.replace('overlay: false', '<<: &base {overlay: false}')],
])('a file with %s means the same', ([, text]) => {
  const { load } = configFiles();
  expect(load(text)).toEqual(load(CLEAN));
});

test('an empty file, or one of comments, means the defaults', () => {
  const { load } = configFiles();
  expect(load('').config).toMatchObject({ board: {}, defaultAgent: 'claude', sandbox: 'auto', idleSeconds: 1200 });
  expect(load('---\n# nothing\n')).toEqual(load(''));
});

test('commas part a list that has no brackets, but not a pattern or a command', () => {
  const text = 'hostPorts: 5432, 6379\ncopy: .env, conf/{a,b}.json\nagents: {a: {init: "echo one, two"}}';
  expect(configFiles().load(text).config).toMatchObject({
    hostPorts: [5432, 6379],
    copy: ['.env', 'conf/{a,b}.json'],
    agents: { a: { init: ['echo one, two'] } },
  });
});

test('variables keep their spelling', () => {
  const { config } = configFiles().load('agents: {a: {env: {V: 1.10, N: 007, H: 0x1F, B: Yes, T: True, E: ""}}}');
  expect(config.agents.a.env).toEqual({ V: '1.10', N: '007', H: '0x1F', B: 'Yes', T: 'True', E: '' });
});

test.for([
  ['board:\n\turl: http://a.test', /line 2: .*tab/],
  ['board:\n\u00a0\u00a0url: http://a.test', /line 2: .*no-break space/],
  ['\nverify: npm\u00a0test', /line 2: .*no-break space/],
  ['```yaml\nverify: make\n```', /line 1: .*Markdown fence/],
  ['verify: a\nverify: b', /line 2: This key was already set/],
  ['hostPorts: [1]\nhost_ports: [2]', /line 2: "host_ports" and "hostPorts" are the same/],
  ['agents:\n  Claude: {}', /line 2: agents.Claude is not a valid name.*lower case/],
  ['verify: ! grep -r TODO .', /line 1: .*in quotes/],
  ['verify: *.sh', /line 1: .*in quotes/],
  ['verify: “npm test”', /line 1: .*straight quotes/],
  ['\nsandbox: dokcer', /line 2: sandbox cannot be "dokcer". Use one of: auto, bubblewrap/],
  ['host_ports:\n  - 80\n  - 70000', /line 3: hostPorts cannot be "70000". .*65535/],
  ['sessionExitSeconds: 1h30m', /cannot be "1h30m".* to 1h\./],
  ['idleSeconds: 1,200', /idleSeconds cannot be "1,200"/],
  ['limits: {memory: 512}', /limits.memory cannot be "512". .*unit/],
  ['verfiy: make', /no setting "verfiy". Did you mean "verify"\?/],
  ['agents:\n  claude:\n    mount: [/a]', /line 3: .*Did you mean "mounts"\?/],
  ['agents:\n  claude:\n    environment: {A: b}', /Did you mean "env"\?/],
  ['board:\nurl: http://a.test', /line 2: .*indented under board/],
  ['board.url: http://a.test', /indented under board/],
  ['board:\n  verify: make', /belongs at the top level/],
  ['agents:\n  a:\n    volumes: ["cache:/cache"]', /line 3: .*"cache:\/cache".*named volumes/],
  ['agents:\n  a:\n    mounts: ["/a:readonly"]', /"\/a:readonly"/],
  ['agents:\n  a:\n    command: sh -c "a b"', /line 3: .*as a list/],
  ['agents:\n  a:\n    env:\n      A:', /line 4: agents.a.env.A needs a value/],
  ['agents:\n  - claude', /line 1: agents must hold "key: value" lines/],
  ['providers:\n  local:\n    model: a', /line 2: providers.local.baseUrl needs a value/],
])('%j is refused with its line and fix', ([text, message]) => {
  const refusal = configFiles().refusal(text);
  expect(refusal).toMatch(/^\/.*config\.yaml, line \d+: /);
  expect(refusal).toMatch(message);
});

test('a file that is too large or not UTF-8 is refused', () => {
  const { refusal } = configFiles();
  expect(refusal('#'.repeat(200_000))).toMatch(/larger than 128 KB/);
  expect(refusal(Buffer.from(CLEAN, 'latin1'))).toMatch(/Save it as UTF-8/);
  expect(refusal(Buffer.from(`\ufeff${CLEAN}`, 'utf16le'))).toMatch(/Save it as UTF-8/);
});

test.for([
  'board:\n  token: Bearer s3cret',
  'board:\n  token: "s3cret',
  'board:\n  token: *s3cret',
  'board:\n  token:s3cret',
  'board:\n  tokn: s3cret',
  'board:\n  url: http://a.test\n    token:s3cret',
  'board:\n  url: http://me:s3cret@a.test',
  'board:\n  url: http://a.test?token=s3cret',
  'board:\n  url: vbp_s3cret',
  'board: {token:s3cret}',
  'agents: {a: {env: [KEY=s3cret]}}',
  'agents: {a: {env: {KEY=s3cret}}}',
  'agents: {a: {env: {KEY:s3cret}}}',
  'providers: {a: {baseUrl: "http://a.test", keyEnv: sk-s3cret}}',
])('the error for %j leaves the secret out', (text) => {
  expect(configFiles().refusal(text)).not.toContain('s3cret');
});

test('any text is a variable that arrives unchanged', () => {
  const { load } = configFiles();
  fc.assert(
    fc.property(
      fc.string({ unit: fc.oneof(fc.string({ maxLength: 1 }), fc.constantFrom('\n', 'é', '\u00a0', '“', '”')) }),
      (value) => {
        expect(
          load(
            stringify(
              { agents: { a: { env: { V: value } } } },
              { defaultStringType: 'QUOTE_DOUBLE', doubleQuotedAsJSON: true },
            ),
          ).config.agents.a.env.V,
        ).toBe(value);
      },
    ),
  );
});

test('a damaged file loads, or is refused with a message that names it', () => {
  const { load } = configFiles();
  const junk = fc.oneof(fc.string({ maxLength: 3 }), fc.constantFrom('\n', '- ', '? ', '<<: ', '__proto__: ', '&a '));
  fc.assert(
    fc.property(fc.nat(CLEAN.length), fc.nat(12), junk, (at, cut, text) => {
      try {
        load(CLEAN.slice(0, at) + text + CLEAN.slice(at + cut));
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        expect(error.message).toContain('config.yaml');
      }
    }),
    { numRuns: 300 },
  );
});
