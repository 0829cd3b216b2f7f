import * as z from 'zod/mini';
import { readToken, readUrl, TOKEN_FIX, URL_FIX, withoutCredentials } from './board-address.ts';
import { SANDBOX_KINDS } from './config.ts';
import { MOUNT_FIX, readMount } from './mounts.ts';
import { PROFILE_NAME, PROFILE_NAME_FIX } from './profiles.ts';
import { REMOTE_FIX, readRemote } from './remotes.ts';
import { choice, list, matching, readBoolean, scalar, seconds, variables, wholeNumber, words } from './values.ts';

export interface About {
  description: string;
  /** A repository's file may set it. The rest would reach the host, the board or a login. */
  repository?: boolean;
  /** What an error may show of a wrong value. Default: all of it. */
  show?: 'nothing' | ((text: string) => string);
}

/** Holds exactly the settings: a schema that is not in it is a section. */
export const ABOUT = z.registry<About>();

const NAME = /^[a-z0-9][\w.-]*$/i;
// Not capitalised, or `Claude` would be taken for a new agent and its settings silently unused.
const AGENT_NAME = /^[a-z0-9][\w.-]*$/;
const AGENT_NAME_FIX = 'Use a name such as claude: letters, digits, ".", "_" and "-", starting in lower case.';
const url = scalar(URL_FIX, readUrl);
const mounts = list(scalar(MOUNT_FIX, readMount));
const model = matching(/^[^\s-].*$/, "Use the model's name.");
const shellCommand = matching(/\S/, 'Write one shell command, in quotes if it has ": " or starts with a bracket.');

const agent = section({
  command: optional(words(), {
    description: "The program and its arguments. Replaces a built-in agent's program, or defines a new agent.",
  }),
  image: optional(matching(/^\w\S*$/, 'Use an image name such as node:22.'), {
    description: 'The container image to run in.',
  }),
  overlay: setting(scalar('Use true or false.', readBoolean), true, {
    description: "Whether the repository's .vibepod/overlay is built on top of the image.",
    repository: true,
  }),
  model: optional(model, { description: 'The model that the agent uses.', repository: true }),
  env: setting(variables(), {}, { description: 'Variables for the agent and for verify.', show: 'nothing' }),
  mounts: setting(mounts, [], {
    description: "Host paths to show in the sandbox, as SOURCE[:TARGET][:ro]. ./ is the config file's folder.",
  }),
  volumes: setting(mounts, [], { description: 'The same as mounts, except that ./ is the repository.' }),
  init: setting(list(shellCommand, { whole: true }), [], {
    description: 'Shell commands run in the sandbox before the agent.',
  }),
});

const provider = section({
  baseUrl: url.register(ABOUT, { description: 'The address of the model endpoint.', show: withoutCredentials }),
  keyEnv: optional(matching(/^[a-z_]\w*$/i, 'Use the name of the variable that holds the key, not the key.'), {
    description: "The variable in vp's environment that holds the endpoint's key.",
    show: 'nothing',
  }),
  model: optional(model, { description: 'The model to ask this endpoint for.' }),
});

const secretSource = matching(
  /^(env: ?[a-zA-Z_]\w*|file: ?[/~].+)$/,
  'Say where the secret is, as env:NAME or file:~/PATH.',
);
const grant = (who: string) =>
  ({
    env: setting(variables(), {}, { description: `Variables for ${who}.`, show: 'nothing' }),
    mounts: setting(mounts, [], { description: `Host paths for ${who}, as SOURCE[:TARGET][:ro].` }),
    secrets: setting(
      variables(secretSource),
      {},
      { description: `Secret variables for ${who}, each from env:NAME or file:PATH.`, show: 'nothing' },
    ),
  }) as const;

const repository = section({
  ...grant('setup, the agent and verify'),
  setup: section(grant('setup alone')),
  agent: section(grant('the agent alone')),
  verify: section(grant('verify alone')),
});

export const SETTINGS = section({
  board: section({
    url: optional(url, {
      description: 'The address of a vibepod-board. Without it, vp uses its embedded board.',
      show: withoutCredentials,
    }),
    token: optional(scalar(TOKEN_FIX, readToken), { description: "The board's API token.", show: 'nothing' }),
  }),
  profile: setting(matching(PROFILE_NAME, PROFILE_NAME_FIX), 'default', {
    description: 'The set of saved logins to use.',
  }),
  default_agent: setting(matching(NAME, AGENT_NAME_FIX), 'claude', {
    description: 'The agent to start when none is named.',
    repository: true,
  }),
  sandbox: setting(choice(['auto', ...SANDBOX_KINDS]), 'auto', {
    description: 'What confines a run: auto, bubblewrap, podman, docker, or none.',
  }),
  network: optional(
    scalar("Use none, host, or a container network's name.", (text) =>
      /^(none|host)$/i.test(text) ? text.toLowerCase() : NAME.exec(text)?.[0],
    ),
    { description: "none, host, or a container network's name. Without it: outbound only, with a private loopback." },
  ),
  hostPorts: setting(list(wholeNumber(1, 65_535)), [], {
    description: "Ports on this machine's loopback that runs may reach.",
  }),
  allowedRemotes: setting(list(scalar(REMOTE_FIX, readRemote)), [], {
    description: 'Git remotes that a worker may clone and push to, for cards that have no checkout here.',
    show: withoutCredentials,
  }),
  limits: section({
    memory: setting(scalar('Use a size with its unit, such as 512m or 8g.', readSize), '8g', {
      description: 'The most memory that a container may use.',
    }),
    processes: setting(wholeNumber(1, 4_194_304), 4096, { description: 'The most processes in a container.' }),
  }),
  setup: optional(shellCommand, {
    description: 'A shell command that installs dependencies. Its result is cached until a lock file changes.',
    repository: true,
  }),
  copy: setting(
    list(
      matching(/^(?![/~:]|(.*\/)?\.\.(\/|$)).+$/, 'Use a path or pattern inside the repository, such as apps/*/.env.'),
    ),
    [],
    {
      description:
        'Untracked files of the checkout, such as .env, that each worktree gets too. They are never committed.',
      repository: true,
    },
  ),
  verify: optional(shellCommand, {
    description: 'A shell command that must pass before a task moves to Review.',
    repository: true,
  }),
  verifyOn: setting(choice(['sandbox', 'host']), 'sandbox', {
    description: "Where verify runs: sandbox, or host, which runs the agent's code with your permissions.",
  }),
  sessionExitSeconds: setting(seconds(3600), 2, {
    description: 'How long an agent may linger after its turn before SIGTERM, and again before SIGKILL.',
    repository: true,
  }),
  idleSeconds: setting(seconds(604_800), 1200, {
    description: 'How long an agent may be silent before a note says so. 0 turns the note off.',
    repository: true,
  }),
  permissions: setting(choice(['auto', 'ask']), 'auto', {
    description:
      "Who approves an agent's tool calls: auto allows what stays in the sandbox, and ask asks you in the inbox.",
  }),
  answerSeconds: setting(seconds(604_800), 600, {
    description: 'How long an agent waits for your answer. Then its work is parked, or the permission denied.',
  }),
  delegation: section({
    depth: setting(wholeNumber(0, 20), 3, { description: 'How long a chain of agents that start agents may be.' }),
    fanOut: setting(wholeNumber(1, 1000), 8, { description: 'How many unfinished runs one agent may have started.' }),
  }),
  daemon: section({
    jobs: setting(wholeNumber(1, 256), 8, { description: 'How many agents the daemon runs at once.' }),
  }),
  notify: section({
    command: optional(shellCommand, {
      description:
        'A shell command to run on a hand-over, block, question or pause. It gets the event as JSON on stdin.',
      show: 'nothing',
    }),
    webhook: optional(scalar('Use the whole address, starting with https:// or http://.', readWebhook), {
      description: 'An address to post the same events to, such as a Slack or Discord webhook.',
      show: 'nothing',
    }),
  }),
  logs: section({
    keepDays: setting(wholeNumber(1, 36_500), 30, { description: 'How many days transcripts are kept.' }),
    totalMegabytes: setting(wholeNumber(1, 10_000_000), 2048, { description: 'The size of all transcripts together.' }),
    runMegabytes: setting(wholeNumber(1, 100_000), 32, { description: "The size of one run's transcript." }),
  }),
  agents: named(agent, AGENT_NAME, AGENT_NAME_FIX),
  repositories: named(repository, /^(\/|~\/)/, 'Name a repository by its path, starting with / or ~/.'),
  providers: named(provider, NAME, 'Use a name made of letters, digits, ".", "_" and "-".'),
});

export type Settings = z.output<typeof SETTINGS>;

function optional<Result>(value: z.ZodMiniType<Result>, about: About): z.ZodMiniOptional<z.ZodMiniType<Result>> {
  const schema = z.optional(value);
  ABOUT.add(schema, about);
  return schema;
}

function setting<Result>(value: z.ZodMiniType<Result>, fallback: NoInfer<Result>, about: About): z.ZodMiniType<Result> {
  const schema = z._default(value, fallback as z.core.util.NoUndefined<Result>);
  ABOUT.add(schema, about);
  return schema;
}

function section<Shape extends z.core.$ZodShape>(shape: Shape): z.ZodMiniPrefault<z.ZodMiniObject<Shape>> {
  return z.prefault(z.object(shape) as z.ZodMiniObject<Shape>, {} as never);
}

function named<Entry>(entry: z.ZodMiniType<Entry>, name: RegExp, fix: string): z.ZodMiniType<Record<string, Entry>> {
  return z.prefault(z.record(z.string().check(z.regex(name)), entry, fix), {});
}

function readWebhook(text: string): string | undefined {
  return /^https?:\/\/\S+$/i.test(text.trim()) && URL.canParse(text.trim()) ? text.trim() : undefined;
}

function readSize(text: string): string | undefined {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([kmg])(?:i?b?)$/.exec(text.trim().toLowerCase()) ?? [];
  return Number(amount) > 0 ? `${amount}${unit}` : undefined;
}
