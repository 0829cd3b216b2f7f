import type { VNode } from 'preact';
import { useDraft } from '../data/draft.ts';
import type { Deciding } from './request.tsx';

export function Question({ request, decide, isBusy }: Deciding): VNode {
  const [text = '', setText] = useDraft<string>(`request ${request.id}`);
  const send = (answer: string): void => decide({ status: 'answered', answer }, () => setText(undefined));
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    send(text);
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey))
      (event.target as HTMLTextAreaElement).form?.requestSubmit();
  }
  return (
    <>
      {request.choices.length > 0 && (
        <fieldset class="row choices" aria-label="Choices">
          {request.choices.map((choice) => (
            <button type="button" key={choice} dir="auto" disabled={isBusy} onClick={() => send(choice)}>
              {choice}
            </button>
          ))}
        </fieldset>
      )}
      <form class="reply" onSubmit={onSubmit}>
        <textarea
          required
          rows={1}
          dir="auto"
          aria-label="Your reply"
          placeholder={request.choices.length > 0 ? 'Or in your own words' : 'Your reply'}
          value={text}
          onInput={(event) => setText(event.currentTarget.value || undefined)}
          onKeyDown={onKeyDown}
        />
        <button type="submit" class="primary" title="Ctrl+Enter" disabled={isBusy}>
          Reply
        </button>
      </form>
    </>
  );
}
