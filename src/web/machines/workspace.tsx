import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Project } from '../../board/records.ts';
import type { Checkout, Machine, WorkspaceAction } from '../../board/runners/records.ts';
import { count } from '../../text/plain.ts';
import { useAction } from '../data/action.ts';
import { useOrders } from '../data/runners.ts';
import { Problem } from '../problem.tsx';
import { Handoffs } from './handoffs.tsx';
import { Outcome } from './outcome.tsx';

type Name = WorkspaceAction['action'];

const LABELS: Record<Name, string> = {
  show: 'Show',
  stash: 'Stash',
  commit: 'Commit',
  handoff: 'Hand off',
  receive: 'Receive',
  reset: 'Reset',
};

interface Props {
  project: Project;
  machine: Machine;
  checkout: Checkout;
}

export function Workspace({ project, machine, checkout }: Props): VNode {
  const { name, path, branch, busy, problem } = checkout;
  const [open, setOpen] = useState<Name>();
  const [latest, setLatest] = useState<string>();
  const { run, submit, isBusy, error } = useAction();
  const order = useOrders();

  async function act(action: Name, fields?: object): Promise<void> {
    const what = { projectId: project.id, machine: machine.id, workspace: name, action, ...fields };
    setLatest((await order<WorkspaceAction>('workspace-actions', what)).id);
    setOpen(undefined);
  }

  function press(action: Name): void {
    const question = questionBefore(action, `${name} on ${machine.name}`, checkout);
    if (action === 'commit' || action === 'receive') setOpen(open === action ? undefined : action);
    else if (!isBusy && (!question || confirm(question))) void run(() => act(action));
  }

  return (
    <li class="workspace" aria-label={name}>
      <div>
        <p class="row">
          <b>{name}</b>
          <State checkout={checkout} />
          {branch && <code>{branch}</code>}
        </p>
        <small>{path}</small>
      </div>
      <fieldset class="row" aria-label={`Act on ${name}`} disabled={machine.status === 'offline' || busy}>
        {(Object.keys(LABELS) as Name[]).map((action) => (
          <button
            type="button"
            key={action}
            class={action === 'reset' ? 'danger' : ''}
            aria-expanded={action === 'commit' || action === 'receive' ? open === action : undefined}
            onClick={() => press(action)}
          >
            {LABELS[action]}
          </button>
        ))}
      </fieldset>
      {problem && <p class="notice bad prose">{problem}</p>}
      {open === 'commit' && (
        <form onSubmit={submit((fields) => act('commit', fields))}>
          <label>
            Commit message
            <textarea name="message" required />
          </label>
          <button type="submit" class="primary">
            Commit all changes
          </button>
        </form>
      )}
      {open === 'receive' && (
        <Handoffs project={project} onChosen={(handoff) => run(() => act('receive', { handoff }))} />
      )}
      <Problem error={error} />
      {latest && <Outcome key={latest} id={latest} labels={LABELS} onClose={() => setLatest(undefined)} />}
    </li>
  );
}

function State({ checkout: { busy, changed, problem } }: { checkout: Checkout }): VNode {
  if (busy) return <span class="pill busy">In use</span>;
  if (problem) return <span class="pill bad">Unreadable</span>;
  return changed ? (
    <span class="pill warn">{count(changed, 'changed file')}</span>
  ) : (
    <span class="pill good">Clean</span>
  );
}

function questionBefore(action: Name, where: string, { branch = 'its branch' }: Checkout): string | undefined {
  if (action === 'reset') {
    return `Reset ${where}? Its uncommitted changes, and the commits of ${branch} that were not pushed, leave the checkout. They are saved under a git ref first.`;
  }
  if (action !== 'handoff') return undefined;
  return `Hand off ${where}? This pushes ${branch}, stores the uncommitted changes on the board, and then resets the checkout.`;
}
