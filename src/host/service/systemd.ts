import { existsSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { EXIT } from '../../errors.ts';
import { ask, order } from './control.ts';
import type { Manager, Service } from './service.ts';

const systemctl = (...args: string[]): Promise<void> => order('systemctl', ['--user', ...args]);

export const systemd: Manager = {
  name: 'systemd',
  folder: () => join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user'),
  fileName: (service) => `${service}.service`,
  render,
  async start(service) {
    await systemctl('daemon-reload');
    await systemctl('enable', service);
    await systemctl('restart', service);
  },
  async stop(service) {
    await systemctl('disable', service);
    await systemctl('stop', service);
  },
  isRunning: async (service) => (await ask('systemctl', ['--user', 'is-active', service])).said === 'active',
  logCommand: ({ name }) => `journalctl --user -u ${name} -f`,
  rebootAdvice() {
    if (existsSync(join('/var/lib/systemd/linger', userInfo().username))) return undefined;
    return 'Services run only while you are logged in. To run them from boot, and after you log out: loginctl enable-linger';
  },
};

function render({ name, description, command, directory, env }: Service): string {
  const [program, ...args] = command;
  const variables = Object.entries(env).map(([variable, value]) => `Environment=${quoted(`${variable}=${value}`)}`);
  // A leading ":" turns $ substitution off. A final "/" keeps a last space or backslash in the folder's name.
  return `# Written by \`vp service install\`, which replaces it when run again.
[Unit]
Description=${description}
StartLimitIntervalSec=0

[Service]
Type=exec
WorkingDirectory=${literal(directory).replace(/[\s\\]$/, '$&/')}
ExecStart=${[`:${program}`, ...args].map(quoted).join(' ')}
${variables.join('\n')}
SyslogIdentifier=${name}
Restart=on-failure
RestartSec=30
RestartPreventExitStatus=${EXIT.usage}
SuccessExitStatus=${EXIT.interrupted}
# Only vp gets the SIGTERM, so that it can stop its runs and save their work.
KillMode=mixed
# A test that runs out of memory must not take vp with it.
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

function literal(text: string): string {
  return text.replaceAll('%', '%%');
}

function quoted(text: string): string {
  return `"${literal(text).replace(/["\\]/g, '\\$&')}"`;
}
