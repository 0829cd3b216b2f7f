import chalk from 'chalk';
import ora from 'ora';
import { formatDuration } from '../../../text/duration.ts';
import { oneLine } from '../../../text/plain.ts';
import type { Step } from '../../../worker/events.ts';
import type { Display } from './reporter.ts';

const STEPS: Record<Step, string> = {
  preparing_workspace: 'preparing the worktree',
  agent_running: 'agent running',
  verifying: 'verifying',
  handing_over: 'handing over',
};

const TONES = { good: chalk.green, bad: chalk.red, warning: chalk.yellow, strong: chalk.bold, faint: chalk.dim };

/** A log with a spinner under it while a card is worked. Nothing ticks while the worker is idle. */
export function terminal(): Display {
  // Taking over stdin would turn Ctrl+C into a key press.
  const spinner = ora({ stream: process.stdout, discardStdin: false, isEnabled: true, hideCursor: false });
  let card: { task: string; since: number; step: Step; latest: string } | undefined;
  let ticker: NodeJS.Timeout | undefined;

  function status(): string {
    if (!card) return '';
    const { task, since, step, latest } = card;
    const head = `${task} · ${STEPS[step]} · ${formatDuration(Math.floor((Date.now() - since) / 1000) * 1000)}`;
    const room = (process.stdout.columns || 80) - head.length - 6;
    return latest && room > 8 ? `${head} · ${chalk.dim(oneLine(latest, room))}` : head;
  }

  function stop(): void {
    card = undefined;
    clearInterval(ticker);
    spinner.stop();
  }

  return {
    track(event) {
      if (event.type === 'claimed') {
        stop();
        card = { task: event.task, since: Date.now(), step: 'preparing_workspace', latest: '' };
        spinner.start(status());
        ticker = setInterval(() => {
          spinner.text = status();
        }, 200);
      } else if (event.type === 'ended') stop();
      else if (card && event.type === 'step') card = { ...card, step: event.step, latest: '' };
      else if (card && event.type === 'action') card.latest = oneLine(event.text.replace(/^> /, ''));
      else if (card && event.type === 'output') {
        card.latest = oneLine(event.text.slice(-1000).trimEnd().split('\n').at(-1) ?? '') || card.latest;
      }
    },
    write({ text, tone }) {
      spinner.clear();
      process.stdout.write(`${tone ? TONES[tone](text) : text}\n`);
    },
    close: stop,
  };
}
