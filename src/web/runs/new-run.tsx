import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Project } from '../../board/records.ts';
import type { Machine, MachineRun } from '../../board/runners/records.ts';
import { useAction } from '../data/action.ts';
import { readDraft, useDraft, writeDraft } from '../data/draft.ts';
import { useOrders } from '../data/runners.ts';
import { NoMachine } from '../machines/no-machine.tsx';
import { Problem } from '../problem.tsx';
import { MessageBox } from './message-box.tsx';

interface Props {
  project: Project;
  machines: Machine[];
  notice: ComponentChildren;
}

/** Opens the form with an earlier run's prompt and branch. */
export function startAgain(project: Project, { prompt, branch = '', agent }: MachineRun): void {
  const name = `run ${project.id}`;
  const typed = readDraft<{ prompt?: string }>(name)?.prompt;
  if (typed && typed !== prompt && !confirm('Replace the prompt that you began for a new run?')) return;
  writeDraft(name, { prompt, branch });
  writeDraft('agent', agent);
  location.replace(`#${project.key}/runs/new`);
}

export function NewRun({ project, machines, notice }: Props): VNode {
  const [draft = {}, setDraft] = useDraft<Record<string, string>>(`run ${project.id}`);
  const [lastAgent = '', keepAgent] = useDraft<string>('agent');
  const [place, setPlace] = useState('{}');
  const { submit, isBusy, error } = useAction();
  const order = useOrders();
  const able = machines.filter(({ workspaces }) => workspaces.length > 0);
  const where: { machine?: string; workspace?: string } = JSON.parse(place);
  const chosen = able.filter(({ name }) => name === (where.machine ?? name));
  const agents = [...new Set(chosen.flatMap((machine) => machine.agents))];
  const agent = agents.includes(lastAgent) ? lastAgent : agents[0];
  const field = (name: string): VNode => (
    <input
      value={draft[name] ?? ''}
      autocapitalize="off"
      spellcheck={false}
      onInput={(event) => setDraft({ ...draft, [name]: event.currentTarget.value })}
    />
  );

  async function start({ allowDirty }: Record<string, string>): Promise<void> {
    const refs = { branch: draft.branch?.trim() || undefined, base: draft.base?.trim() || undefined };
    const fields = { ...where, ...refs, agent, prompt: draft.prompt, allowDirty: allowDirty === 'on' };
    const { id } = await order<MachineRun>('runs', { projectId: project.id, ...fields });
    setDraft(undefined);
    location.replace(`#${project.key}/runs/${id}`);
  }

  if (able.length === 0) {
    return (
      <div class="pane">
        <NoMachine project={project} />
      </div>
    );
  }
  return (
    <form class="pane" onSubmit={submit(start)}>
      {notice}
      <MessageBox
        label="Prompt"
        isMain
        machines={chosen}
        text={draft.prompt ?? ''}
        onText={(prompt) => setDraft({ ...draft, prompt })}
      />
      <div class="pair">
        <label>
          Agent
          <select value={agent} onChange={(event) => keepAgent(event.currentTarget.value)}>
            {agents.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <label>
          Where
          <select value={place} onChange={(event) => setPlace(event.currentTarget.value)}>
            <option value="{}">The first free workspace</option>
            {able.map(({ id, name: machine, status, workspaces }) => (
              <optgroup key={id} label={status === 'offline' ? `${machine} (offline)` : machine}>
                <option value={JSON.stringify({ machine })}>Any on {machine}</option>
                {workspaces.map(({ name: workspace }) => (
                  <option key={workspace} value={JSON.stringify({ machine, workspace })}>
                    {workspace} on {machine}
                  </option>
                ))}
              </optgroup>
            ))}
          </select>
        </label>
        {/* biome-ignore lint/a11y/noLabelWithoutControl: the field is its input */}
        <label>
          Branch <small>Optional. It is made if it is new.</small>
          {field('branch')}
        </label>
        {/* biome-ignore lint/a11y/noLabelWithoutControl: the field is its input */}
        <label>
          Base <small>Optional. Where a new branch starts.</small>
          {field('base')}
        </label>
      </div>
      <label class="tick">
        <input type="checkbox" name="allowDirty" /> Work on top of uncommitted changes
        <small>Otherwise a checkout that has some is refused.</small>
      </label>
      <Problem error={error} />
      <button type="submit" class="primary" disabled={isBusy}>
        Start run
      </button>
    </form>
  );
}
