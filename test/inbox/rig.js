// Runs that ask: a card's agent through `vp tool`, or a desk held in this process.
import { EventEmitter, once } from 'node:events';
import { onTestFinished } from 'vitest';
import { openDesk } from '../../src/runs/requests/desk.ts';
import { becomeOwner } from '../../src/store/owners.ts';
import { Store } from '../../src/store/store.ts';
import { COMMIT } from '../support/workshop.js';

export const SCOPE = { board: 'embedded', project: 'VP', repository: '/app' };

export const tool = (name, input = {}) => `vp tool ${name} '${JSON.stringify(input)}'`;

export const ASK = tool('ask', { text: 'Which colour?', choices: ['Teal', 'Red'] });

/** Writes a draft and asks. It commits the answer, whether that came at once or in a later attempt's prompt. */
export const ASKS = `cat > "$SHARED/prompt"
if grep -q 'The answer' "$SHARED/prompt"; then test -e draft.txt && grep -A1 'The answer' "$SHARED/prompt" | tail -1 > answer.txt
else echo draft > draft.txt; ${ASK} > answer.txt; fi && ${COMMIT}`;

/** The id of the request that a worker announces after `skipped` others. */
export async function asked(worker, skipped = 0) {
  const line = 'Run: vp inbox \\w+ (\\w{10})';
  return (await worker.until(new RegExp(`(?:${line}[^]*?){${skipped + 1}}`)))[1];
}

export function storeOf(machine) {
  const store = new Store(machine.stateDir);
  onTestFinished(() => store.close());
  return store;
}

/** `next()` resolves to the next request that waits for a person. */
export async function deskOn(machine, options) {
  const store = storeOf(machine);
  const owner = await becomeOwner(store);
  const [events, requests] = [new EventEmitter(), []];
  const desk = openDesk({
    ...{ store, owner, runId: 'run', scope: SCOPE, permissions: 'ask', waitMs: 600_000 },
    onWaiting() {},
    onAsked: (request) => events.emit('asked', requests.push(request)),
    onUnanswered: (request) => events.emit('unanswered', request),
    ...options,
  });
  onTestFinished(() => desk.close().then(owner.close));
  async function next() {
    while (requests.length === 0) await once(events, 'asked');
    return requests.shift();
  }
  return { ...desk, store, owner, events, requests, next, bash: (detail) => desk.permit({ tool: 'Bash', detail }) };
}
