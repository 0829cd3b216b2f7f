import { homedir } from 'node:os';
import { join } from 'node:path';
import { shellWord } from '../../sandbox/entry.ts';
import { ask, order } from './control.ts';
import type { Manager, Service } from './service.ts';

type Value = string | number | boolean | Value[] | { [key: string]: Value };

const domain = (): string => `gui/${process.getuid?.()}`;
const print = (service: string): ReturnType<typeof ask> => ask('launchctl', ['print', `${domain()}/${service}`]);

export const launchd: Manager = {
  name: 'launchd',
  folder: () => join(homedir(), 'Library/LaunchAgents'),
  fileName: (service) => `${service}.plist`,
  render,
  async start(service, file) {
    await stop(service);
    await order('launchctl', ['bootstrap', domain(), file]);
  },
  stop,
  isRunning: async (service) => /^\s*state = running$/m.test((await print(service)).said),
  logCommand: ({ log }) => `tail -f ${shellWord(log)}`,
  rebootAdvice: () => 'After a reboot, launchd starts it when you log in.',
};

async function stop(service: string): Promise<void> {
  if ((await print(service)).ok) await order('launchctl', ['bootout', `${domain()}/${service}`]);
}

function render({ name, command, directory, env, log }: Service): string {
  const agent = {
    Label: name,
    ProgramArguments: command,
    WorkingDirectory: directory,
    EnvironmentVariables: env,
    RunAtLoad: true,
    KeepAlive: { SuccessfulExit: false },
    ThrottleInterval: 30,
    // Time to stop the runs and save their work.
    ExitTimeOut: 90,
    StandardOutPath: log,
    StandardErrorPath: log,
  };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">',
    '<plist version="1.0">',
    ...lines(agent),
    '</plist>\n',
  ].join('\n');
}

function lines(value: Value): string[] {
  const within = (tag: string, inner: string[]): string[] => [
    `<${tag}>`,
    ...inner.map((line) => `  ${line}`),
    `</${tag}>`,
  ];
  if (typeof value === 'string') return [`<string>${escaped(value)}</string>`];
  if (typeof value === 'number') return [`<integer>${value}</integer>`];
  if (typeof value === 'boolean') return [`<${value}/>`];
  if (Array.isArray(value)) return within('array', value.flatMap(lines));
  return within(
    'dict',
    Object.entries(value).flatMap(([key, inner]) => [`<key>${escaped(key)}</key>`, ...lines(inner)]),
  );
}

function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
