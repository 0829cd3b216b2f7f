import chalk from 'chalk';
import truncate from 'cli-truncate';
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

interface Live {
  since: number;
  step: Step;
  latest: string;
  /** The ids of the requests that it waits on. */
  requests: Set<string>;
}

/** A log with a live line under it for each card being worked. Nothing ticks while the worker is idle. */
export function terminal(): Display {
  // Taking over stdin would turn Ctrl+C into a key press.
  // A terminal that nobody has sized reports no columns, and ora would clear lines for ever.
  process.stdout.columns ||= 80;
  const spinner = ora({ stream: process.stdout, discardStdin: false, isEnabled: true, hideCursor: false });
  const cards = new Map<string, Live>();
  let ticker: NodeJS.Timeout | undefined;

  function refresh(): void {
    spinner.text = status(cards);
    if (cards.size === 0) stop();
    else if (!ticker) {
      spinner.start();
      ticker = setInterval(refresh, 200);
    }
  }

  function stop(): void {
    clearInterval(ticker);
    ticker = undefined;
    spinner.stop();
  }

  return {
    track(event) {
      if (!('task' in event)) return;
      const card = cards.get(event.task);
      if (event.type === 'claimed')
        cards.set(event.task, { since: Date.now(), step: 'preparing_workspace', latest: '', requests: new Set() });
      else if (event.type === 'ended') cards.delete(event.task);
      else if (card && event.type === 'step') Object.assign(card, { step: event.step, latest: '' });
      else if (event.type === 'asked') card?.requests.add(event.request);
      else if (event.type === 'settled') card?.requests.delete(event.request);
      else if (card && event.type === 'action') card.latest = oneLine(event.text.replace(/^> /, ''));
      else if (card && event.type === 'output') {
        card.latest = oneLine(event.text.slice(-1000).trimEnd().split('\n').at(-1) ?? '') || card.latest;
      }
      if (event.type === 'claimed' || event.type === 'ended') refresh();
    },
    write({ text, tone }) {
      spinner.clear();
      process.stdout.write(`${tone ? TONES[tone](text) : text}\n`);
    },
    close: stop,
  };
}

// It fits the screen, since a line that has scrolled away cannot be redrawn.
function status(cards: Map<string, Live>): string {
  const width = Math.max(1, (process.stdout.columns || 80) - 3);
  const height = Math.max(2, (process.stdout.rows || 24) - 2);
  const lines = [...cards].map(([task, { since, step, latest, requests }]) => {
    const doing = requests.size > 0 ? chalk.yellow('waiting for you in vp inbox') : STEPS[step];
    const time = formatDuration(Math.floor((Date.now() - since) / 1000) * 1000);
    return truncate([task, doing, time, ...(latest ? [chalk.dim(latest)] : [])].join(' · '), width);
  });
  if (lines.length > height) lines.splice(height - 1, lines.length, `and ${lines.length - height + 1} more`);
  return lines.join('\n  ');
}
