import type { InputHTMLAttributes, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Project } from '../../board/records.ts';
import { useAction } from '../data/action.ts';
import { api, type BoardCard, type BoardTask } from '../data/api.ts';
import { useDraft } from '../data/draft.ts';
import { Problem } from '../problem.tsx';
import { changesOf, FIELD_NAMES, type Field, type Fields, fieldsOf, repositoryOf } from './fields.ts';

interface Draft {
  typed: Partial<Fields>;
  /** What each typed field held when the typing began. */
  seen: Partial<Fields>;
  /** A new card takes three requests. With this, a second try does not add a second task. */
  createdId?: string;
}

interface Props {
  project: Project;
  cards: BoardCard[];
  /** Absent for a new card. */
  task?: BoardTask;
  onDone(): void;
}

type Reply = { item: BoardTask };

export function Editor({ project, cards, task, onDone }: Props): VNode {
  const [kept, setDraft] = useDraft<Draft>(`edit ${task?.id ?? project.id}`);
  const [isPlanned, setPlanned] = useState(true);
  const { submit, error } = useAction();
  const draft = kept ?? { typed: {}, seen: {} };
  const current = fieldsOf(task ?? repositoryOf(project, cards), cards);
  const clashes = (Object.keys(draft.typed) as Field[]).filter(
    (name) => task && current[name] !== draft.seen[name] && current[name] !== draft.typed[name],
  );

  async function save(): Promise<void> {
    if (clashes.length > 0) throw new Error('Choose which version to keep first.');
    if (task) {
      const changes = changesOf(draft.typed, current, project.key);
      await api('PATCH', `ideas/${task.id}`, { ...changes, expectedUpdatedAt: task.updatedAt });
    } else await add();
    finish();
  }

  async function add(): Promise<void> {
    // The board fills in a project's own repository, unless the card names another.
    const inherited = project.repositoryLocalPath ? {} : repositoryOf(project, cards);
    const fields = changesOf({ ...inherited, ...draft.typed }, current, project.key);
    const id = draft.createdId ?? (await api<Reply>('POST', 'ideas', { ...fields, projectId: project.id })).item.id;
    setDraft({ ...draft, createdId: id });
    await api('PATCH', `ideas/${id}`, { ...fields, status: 'ready' });
    if (isPlanned) await api('PATCH', `board/${id}`, { column: 'planned' });
  }

  function finish(): void {
    setDraft(undefined);
    onDone();
  }

  function type(name: Field, text: string, seen = draft.seen[name] ?? current[name]): void {
    setDraft({ ...draft, typed: { ...draft.typed, [name]: text }, seen: { ...draft.seen, [name]: seen } });
  }

  function field(
    name: Field,
    hint?: string,
    input?: Pick<InputHTMLAttributes, 'required' | 'autofocus' | 'pattern' | 'inputMode'>,
  ): VNode {
    const bound = {
      id: `field-${name}`,
      value: draft.typed[name] ?? current[name],
      onInput: (event: Event) => type(name, (event.currentTarget as HTMLInputElement).value),
    };
    return (
      <div>
        <label for={`field-${name}`}>
          {FIELD_NAMES[name]} {hint && <small>{hint}</small>}
          {name === 'details' || name === 'acceptanceCriteria' ? (
            <textarea {...bound} />
          ) : (
            <input {...bound} {...input} />
          )}
        </label>
        {clashes.includes(name) && (
          <div class="notice warn" role="alert">
            <p class="prose">
              <b>Changed elsewhere while you were typing, to: </b>
              {current[name] || '(nothing)'}
            </p>
            <div class="row">
              <button type="button" onClick={() => type(name, bound.value, current[name])}>
                Keep mine
              </button>
              <button type="button" onClick={() => type(name, current[name], current[name])}>
                Take theirs
              </button>
            </div>
          </div>
        )}
      </div>
    );
  }

  return (
    <form class="pane" onSubmit={submit(save)}>
      {field('title', undefined, { required: true, autofocus: true })}
      {field('details', 'What the agent needs to know')}
      {field('acceptanceCriteria', 'One on each line')}
      <div class="pair">
        {field('labels', 'With commas between')}
        {field('dependsOn', `Such as ${project.key}-1, ${project.key}-2`)}
        {field('score', '1 to 10', { pattern: '[1-9]|10', inputMode: 'numeric' })}
        {field('reason')}
        {field('repositoryLocalPath', "On the worker's machine")}
        {field('repositoryRemoteUrl')}
      </div>
      {!task && (
        <label class="row">
          <input type="checkbox" checked={isPlanned} onChange={() => setPlanned(!isPlanned)} />
          Plan it now <small>Otherwise it waits in Ready</small>
        </label>
      )}
      <Problem error={error} />
      <div class="row">
        <button type="submit" class="primary">
          {task ? 'Save' : 'Add card'}
        </button>
        <button type="button" onClick={finish}>
          Discard
        </button>
        {kept && <small>Not saved yet. This browser keeps your draft.</small>}
      </div>
    </form>
  );
}
