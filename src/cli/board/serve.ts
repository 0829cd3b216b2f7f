import { spawn } from 'node:child_process';
import { type Command, InvalidArgumentError } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { findPaths } from '../../config/paths.ts';
import { messageOf } from '../../errors.ts';
import { serveBoard } from '../../host/serve.ts';
import { wakeDaemon } from '../../runs/daemon/wake.ts';
import { print, warn } from '../output.ts';
import { nonBlank, repeated, wholeNumber } from '../values.ts';
import { withStore } from './with-store.ts';

interface Flags {
  host: string;
  port: number;
  allowHost?: string[];
  open?: boolean;
}

export function define(command: Command): void {
  command
    .option('--open', 'open the board in the browser, signed in')
    .option('--host <address>', 'where to listen; 0.0.0.0 lets other machines in', nonBlank, '127.0.0.1')
    .option('--port <number>', 'the port, or 0 for any free one', wholeNumber(0, 65_535), 3000)
    .option('--allow-host <name>', 'a name that the board is reached by (repeatable)', hostNames)
    .action((flags: Flags) =>
      withStore(async (store) => {
        const stopped = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
        const { url, link, close } = await serveBoard(store, {
          ...flags,
          allowedHosts: flags.allowHost ?? [],
          password: process.env.VP_ADMIN_PASSWORD,
          logs: loadConfig(findPaths(), undefined).config.logs,
          wakeDaemon: () => wakeDaemon(findPaths(), store),
          onLink: (next) => print(`Signed in. The link for the next time: ${next}`),
          onError: (error) => warn(`error: ${messageOf(error)}`),
        });
        print(`Serving the embedded board at ${url}\nSign in with this link, which works once: ${link}`);
        if (!/^(127\.|::1$|localhost$)/.test(flags.host)) {
          warn('Other machines can reach this board, over plain HTTP. Use a private network, or a proxy with TLS.');
        }
        if (flags.open) openInBrowser(link);
        await stopped;
        await close();
      }),
    );
}

function hostNames(text: string, earlier?: string[]): string[] {
  const name = URL.parse(text.includes('://') ? text : `http://${text.trim()}`)?.hostname;
  if (name && /^[\w.:[\]-]+$/.test(name)) return repeated(name, earlier);
  throw new InvalidArgumentError('Use one whole name, such as board.example.com.');
}

function openInBrowser(link: string): void {
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  const env = { ...process.env, VP_ADMIN_PASSWORD: undefined };
  spawn(opener, [link], { env, stdio: 'ignore', detached: true })
    .on('error', () => warn(`Could not run ${opener}. Open the link yourself.`))
    .unref();
}
